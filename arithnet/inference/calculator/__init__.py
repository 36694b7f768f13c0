"""A calculator whose arithmetic comes from a Q-Net. `calculator.Calculator` is the way in."""
