"""What every format shares. Nothing here imports from the rest of sift."""
