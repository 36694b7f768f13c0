"""A run as plain data, with no torch: its recipe, scores, snapshots and checkpoint."""
