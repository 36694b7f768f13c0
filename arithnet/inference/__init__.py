"""Answers from saved weights, with numpy alone."""
