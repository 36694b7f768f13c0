"""Files: where they live, how they are written safely, and the JSON, text and CSV in them."""
