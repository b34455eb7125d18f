"""The man page and shell completions, made from the command definitions."""
