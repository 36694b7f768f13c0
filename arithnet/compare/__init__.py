"""Many runs or many models, side by side."""
