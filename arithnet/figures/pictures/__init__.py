"""Figures as PNG, SVG or PDF. Importing a module here loads matplotlib, which takes a second."""
