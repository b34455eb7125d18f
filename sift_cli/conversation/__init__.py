"""What the model has seen, the state of its work, when to compact, and at what price."""
