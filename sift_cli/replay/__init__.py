"""Try sift on saved conversations. Nothing here writes anything."""
