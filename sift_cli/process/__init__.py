"""Running a child, and printing its output as it arrives."""
