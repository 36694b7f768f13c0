"""A few workers for a whole class.

Each app has a channel to the `hub`, where each of its jobs gets one of the `viewers`. Viewers of
the same recipe watch one of the `recordings`, which the `dispatcher` has a worker make.
"""
