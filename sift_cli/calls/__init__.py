"""A tool call, and the one policy on what may happen to its result."""
