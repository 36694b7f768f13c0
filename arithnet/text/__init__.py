"""Numbers, names and expressions, as people type them and as they are written out."""
