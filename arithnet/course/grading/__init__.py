"""What a teacher gets back: hand-ins, matched to a roster and marked."""
