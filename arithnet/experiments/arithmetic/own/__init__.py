"""A unit of the user's own: naming and loading it, what it imports, and running many at once."""
