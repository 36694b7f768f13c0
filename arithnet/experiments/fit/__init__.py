"""Learning one column of a table from others, by a line, a power law and an MLP."""
