"""The one way to shorten, and the one way to get text back."""
