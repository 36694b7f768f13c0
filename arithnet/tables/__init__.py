"""Tables: read from users' files, shipped, made by a formula, or written as CSV."""
