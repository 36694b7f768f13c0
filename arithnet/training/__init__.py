"""The one training loop, and what it needs. `device` imports without torch."""
