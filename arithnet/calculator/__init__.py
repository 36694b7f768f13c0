"""Long arithmetic over a model's answers for single digits."""
