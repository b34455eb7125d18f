"""When to compact a conversation, the state of its work, the notes and the cost."""
