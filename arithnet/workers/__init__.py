"""Training in other processes, so that the app's keys never wait for a step.

`client` and `pool` are the caller's side, and need no torch. `worker` is the other side.
"""
