"""Networks neuron by neuron, for the Inside pane. It needs no torch."""
