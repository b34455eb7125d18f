"""Running a child, and understanding a command line."""
