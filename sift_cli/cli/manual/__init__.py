"""Help, the man page and shell completions, all made from the command definitions."""
