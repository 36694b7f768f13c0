"""A few trainers for a whole class.

An app's `channel` leads to the `hub`, where each of its jobs has a viewer (`viewers`). Viewers of the
same settings and seed watch one recording (`recordings`), which a trainer on the `dispatcher` makes.
"""
