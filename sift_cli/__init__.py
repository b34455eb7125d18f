"""Shorten tool output before an LLM reads it."""
