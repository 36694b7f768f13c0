"""What a student does: their answers and progress, and the list of a served class."""
