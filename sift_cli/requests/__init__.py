"""LLM request bodies: shorten their tool results, and keep the prompt cache."""

from typing import Literal

RequestFormat = Literal["anthropic", "chat_completions", "responses", "gemini", "converse"]
