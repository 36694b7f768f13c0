"""The benchmark of arithmetic units: hundreds of runs at a time, and their success rates."""
