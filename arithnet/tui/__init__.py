"""The app. It never imports torch: networks train and answer in a trainer process."""

SMALLEST_SIZE = (80, 24)
OPENING_EXPERIMENT = "identity"
