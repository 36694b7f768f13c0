"""Pages for paper: handouts, and each student's feedback."""
