"""What a shell line does: its words, wrappers, reads, test runs and statuses."""
