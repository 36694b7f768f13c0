"""The app. It never imports torch: networks train and answer in a worker process."""

MIN_SIZE = (80, 24)
DEFAULT_EXPERIMENT = "identity"
