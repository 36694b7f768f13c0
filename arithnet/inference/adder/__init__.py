"""The GPT that adds: its text, its answers from saved weights, and its proof."""
