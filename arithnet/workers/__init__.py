"""Worker processes, which train so that the app's keys never wait. Users know them as trainers.

`client` and `pool` are the caller's side, and need no torch. `worker` is the other side.
"""
