"""Tables of numbers to learn from: shipped, read from a file, or made by a formula."""
