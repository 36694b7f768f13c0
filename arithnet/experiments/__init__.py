"""The experiments. Each is one folder, whose `settings` module declares an `EXPERIMENT`.

The modules beside the folders are what the experiments share.
"""
