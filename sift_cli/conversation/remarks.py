"""Choose which of the assistant's sentences a digest keeps: findings and decisions before the rest."""

from __future__ import annotations

from sift_cli.core.patterns import lazy

_SENTENCE_END = lazy(r"(?<=[^\d\s][.!?。]) +(?=[^a-z])")
_DECIDES = lazy(
    r"(?i)\b(?:because|decid|decision|chose|choos|instead|rather than|root cause|caused by|turns out|so that"
    r"|the (?:real )?(?:issue|problem|bug|fix|reason|cause) (?:is|was)|ruled? out|won['’]t|will not"
    r"|must|never"
    r"|(?:doesn|didn|can)['’]t work|going with|assum|unrelated|pre-existing|still need|remain)"
)
# The call that follows says as much.
_ANNOUNCES = lazy(
    r"(?i)(?:(?:thought|now|next|first|then|finally|so|ok(?:ay)?|good|great|perfect|excellent)\b[ ,.:!]*)*"
    r"(?:$|(?:let me|let['’]s|i(?:['’]ll| will| need to| should|['’]m going to)) (?:also |now |first |just )*"
    r"(?:check|look|read|see|run|search|find|verify|examine|inspect|try|start|view|explore|test|update|add|fix)\b"
    r"|let me (?:also |now )*(?:complete|move|mark|make|create|write|apply|implement|continue|build|get|do)\b"
    r"|i (?:now )?(?:have|understand) (?:a |the )(?:good|full|clear|complete))"
)
_LONGEST = 500


def sentences(text: str) -> list[str]:
    """Short lines stay as they are."""
    lines = text.strip().replace("\r\n", "\n").split("\n")
    return [part for line in lines for part in (_SENTENCE_END.split(line) if len(line) > 100 else [line])]


def code_in(lines: list[str]) -> set[int]:
    """The fences and what lies between them. A line of it means little alone."""
    found, inside = set(), False
    for at, line in enumerate(lines):
        fence = line.lstrip().startswith("```")
        if inside or fence:
            found.add(at)
        inside = inside != fence
    return found


def chosen(lines: list[str], room: float, recent: bool, only_decisions: bool) -> set[int]:
    """What was found is said first, and what to do about it last."""
    if recent and sum(map(len, lines)) <= room:
        return set(range(len(lines)))
    ranked, said, code = [], set(), code_in(lines)
    for at, line in enumerate(lines):
        text = line.strip()
        if at not in code and 0 < len(text) <= _LONGEST and text not in said:
            said.add(text)
            decides = bool(_DECIDES.search(text))
            if decides or recent or not (only_decisions or _ANNOUNCES.match(text)):
                ranked.append((not decides, min(at, len(lines) - at), at))
    found: set[int] = set()
    for minor, _, at in sorted(ranked):
        room -= len(lines[at])
        if room < 0 and (found or (minor and len(lines) > 1)):
            break
        found.add(at)
    return found
