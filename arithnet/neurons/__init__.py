"""Networks neuron by neuron, in numpy: to draw them, follow an input, and try other weights."""
