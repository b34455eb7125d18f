"""LLM request bodies: shorten their tool results, and keep the prompt cache."""
