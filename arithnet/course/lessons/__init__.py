"""What a teacher writes: lessons, how they are read from Markdown, checked and printed."""
