"""Each experimental claim of the two sources, rerun and judged."""
