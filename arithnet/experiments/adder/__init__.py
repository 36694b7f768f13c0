"""A small GPT learns to write out sums."""
