"""What sift has saved: `record` writes it down, and `summary` adds it up."""
