"""Find the changed lines of a hunk that differ only in white space which means nothing."""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter, defaultdict
from itertools import pairwise

from sift_cli.core.patterns import lazy
from sift_cli.formats.diff.parse import Hunk
from sift_cli.formats.shared.paths import suffix

# Languages that ignore indentation, and those that ignore only what ends a line. In any other file,
# such as Markdown, a table, a snapshot or a shell script, all white space may have meaning.
_FREE_FORM = frozenset(
    """.c .h .cc .cpp .cxx .hh .hpp .cs .java .kt .kts .swift .m .mm .go .rs .zig .dart .js .jsx .mjs .cjs .ts
    .tsx .mts .cts .php .rb .pl .lua .sql .css .scss .less .json .xml .html .htm .svg .proto .tf .gradle
    .groovy""".split()
)
_INDENTED = frozenset(".py .pyi .scala .hs .nim .vue .svelte .toml .rst".split())
_SPACING = lazy(r"[ \t]+")
_MAY_HOLD_TEXT = frozenset("\"'`/")
_COMMENTS = ("//", "/*", "* ", "# ", "-- ")
# Escapes, and the strings, patterns and comments that end on their own line.
_NO_DELIMITER = lazy(
    r"""\\.|"(?!"")(?:[^"\\]|\\.){0,500}"(?!")|'(?!'')(?:[^'\\]|\\.){0,500}'(?!')| // .*"""
    r"|[=(,:>!] ?/(?![/*])(?:[^/\\ ]|\\.){1,200}/"
)
# What opens or closes text that spans lines: quotes, a here-document, preformatted markup.
_DELIMITER = lazy(
    r"""`|"{3}|'{3}|"|(?:^|[=(,] ?)'|'[;,)]*$|<<[-~<]? ?[A-Z_]*(?:[A-Z_]\b|(?<=[-~<])$)|^[A-Z_]{2,}[;,)]*$"""
    r"|</?(?:pre|textarea)\b|<!\[CDATA\[|\]\]>|= ?\[\[$|^\]\]$"
)
_CLOSING = lazy(r"""(?:^|[^\s\w=(,])(?:`|"+|'+)[\s;,)}\]]*$|^[`"']|^[A-Z_]+[;,)]*$|</(?:pre|textarea)|\]\]""")
# Lines of the indented formats that programs embed.
_EMBEDDED = lazy(r"""- \w|(?!default|public|private|protected)[\w.-]+:(?: [\w."'/:-]+)?$|def \w+\(.*\):$""")
_MOST_EXAMINED = 30_000
_FEWEST_ALIKE = 3  # a change of white space that fewer lines share was made for a reason

Pair = tuple[int, int]  # an old line, and the new line that says the same


def respaced(lines: list[str], signs: str, hunk: Hunk, path: str) -> set[int]:
    """The changed lines that a formatter might have made. When in doubt, a line is not among them."""
    body = range(hunk.start + 1, hunk.end)
    free_form = suffix(path) in _FREE_FORM
    if not hunk.intact or lines[hunk.start].startswith("@@@") or not (free_form or suffix(path) in _INDENTED):
        return set()
    changed = {at for at in body if signs[at] in "+-"}
    if not 2 * _FEWEST_ALIKE <= len(changed) <= _MOST_EXAMINED:
        return set()
    texts = {at: _without_spacing(lines[at][1:], free_form) for at in body}
    old, new = ([at for at in body if signs[at] in side and texts[at]] for side in (" -", " +"))
    same = _same(old, new, texts, changed, lines)
    if len(same) < 2 * _FEWEST_ALIKE:
        return set()
    return (same | changed.difference(old, new)) - _in_text(old, lines) - _in_text(new, lines)


def _same(
    old: list[int], new: list[int], texts: dict[int, str], changed: set[int], lines: list[str]
) -> set[int]:
    pairs = [(old[a], new[b]) for a, b in _aligned([texts[at] for at in old], [texts[at] for at in new])]
    # A context line that finds no partner means that lines moved past it.
    if not set(old) - changed <= {at for pair in pairs for at in pair}:
        return set()
    return {at for pair in _usual(pairs, lines) for at in pair} & changed


def _without_spacing(text: str, free_form: bool) -> str:
    if not free_form:
        return text.rstrip(" \t")
    text = text.strip(" \t")
    # Spaces within a line may be part of a string or a pattern.
    return (
        _SPACING.sub(" ", text)
        if ("  " in text or "\t" in text) and _MAY_HOLD_TEXT.isdisjoint(text)
        else text
    )


def _aligned(before: list[str], after: list[str]) -> list[Pair]:
    """Equal lines, in order. After a difference, it goes on at the nearest two equal lines in a row."""
    places: dict[tuple[str, str], list[int]] = defaultdict(list)
    for at, two in enumerate(pairwise([*after, ""])):
        places[two].append(at)
    twos = list(pairwise([*before, ""]))
    pairs = []
    old = new = 0
    while old < len(before) and new < len(after):
        if before[old] != after[new]:
            skipped, best = len(before) + len(after), (len(before), len(after))
            for at in range(old, len(before)):
                if at - old >= skipped:
                    break
                found = places.get(twos[at], [])
                index = bisect_left(found, new)
                if index < len(found) and at - old + found[index] - new < skipped:
                    skipped, best = at - old + found[index] - new, (at, found[index])
            old, new = best
            continue
        pairs.append((old, new))
        old, new = old + 1, new + 1
    return pairs


def _usual(pairs: list[Pair], lines: list[str]) -> list[Pair]:
    """Without the lines that moved in a way of their own, as into or out of an `if` without braces."""
    moves = [(_indent(lines[old]), _indent(lines[new])) for old, new in pairs]
    counts = Counter(moves)
    most: Counter[str] = Counter()
    for (before, _), count in counts.items():
        most[before] = max(most[before], count)
    usual = []
    above = ""
    for pair, (before, after) in zip(pairs, moves, strict=True):
        text = lines[pair[1]][1:].strip()
        embedded = before != after and _EMBEDDED.match(text) and not above.endswith((",", "{", "("))
        if counts[before, after] >= min(_FEWEST_ALIKE, most[before]) and not embedded:
            usual.append(pair)
        above = text
    return usual


def _indent(line: str) -> str:
    return line[1 : len(line) - len(line[1:].lstrip(" \t"))]


def _in_text(side: list[int], lines: list[str]) -> set[int]:
    """The lines that may be inside a string or continue a line, with the blank ones among them."""
    found: set[int] = set()
    delimiters = []
    for at, following in pairwise([*side, side[-1] + 2] if side else []):
        text = lines[at][1:].strip()
        if text.endswith("\\"):
            found.update(range(at, following + 1))
        elif not text.startswith(_COMMENTS) and len(_DELIMITER.findall(_NO_DELIMITER.sub("", text))) % 2:
            delimiters.append(at)
    if len(delimiters) % 2 or (delimiters and _CLOSING.search(lines[delimiters[0]][1:].strip())):
        return set(range(side[0] - 1, side[-1] + 2))  # there is no telling inside from outside
    for start, end in zip(delimiters[::2], delimiters[1::2], strict=True):
        found.update(range(start, end + 1))
    return found
