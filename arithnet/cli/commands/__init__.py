"""A module for each command, of the same name. It is imported only when that command runs."""
