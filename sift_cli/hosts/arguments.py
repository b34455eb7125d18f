"""Find a flag among a host's arguments, without knowing its other flags."""


def flag_values(words: list[str], *flags: str) -> dict[int, str]:
    """Each value of a flag, by the place of the word that holds it. After `--` there are no flags."""
    found = {}
    for at, word in enumerate(words[: words.index("--")] if "--" in words else words):
        name, equals, value = word.partition("=")
        if name in flags and equals:
            found[at] = value
        elif word in flags and words[at + 1 :]:
            found[at + 1] = words[at + 1]
    return found


def flag_value(words: list[str], *flags: str) -> str | None:
    """The last one counts."""
    return next(reversed(flag_values(words, *flags).values()), None)
