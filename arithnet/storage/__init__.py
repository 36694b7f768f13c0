"""Files: where they live, how they are written safely, and their JSON and text."""
