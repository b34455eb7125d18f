"""Find the changed lines of a hunk that differ only in white space."""

from __future__ import annotations

from sift_cli.formats.diff.parse import Hunk
from sift_cli.formats.shared.paths import suffix

# In any other file, indentation is taken to have meaning.
_FREE_FORM = frozenset(
    """.c .h .cc .cpp .cxx .hh .hpp .cs .java .kt .kts .swift .m .mm .go .rs .zig .dart .js .jsx .mjs .cjs .ts
    .tsx .mts .cts .vue .svelte .php .rb .pl .lua .sql .css .scss .less .json .xml .html .htm .svg .proto .tf
    .gradle .groovy""".split()
)
_QUOTES = frozenset("\"'`/")
_MOST_EXAMINED = 30_000
_MOST_ALIGNED = 1500
_FEWEST_IN_A_REAL_HUNK = 6


def respaced(lines: list[str], signs: str, hunk: Hunk, path: str) -> set[int]:
    """The lines that a diff blind to white space would not show as changed."""
    body = range(hunk.start + 1, hunk.end)
    own = signs[body.start : body.stop]
    if not hunk.intact or len(own) > _MOST_EXAMINED or lines[hunk.start].startswith("@@@"):
        return set()
    free_form = suffix(path) in _FREE_FORM
    # Blank lines that merely come or go are noise in code, and structure in prose.
    if not free_form and not ("+" in own and "-" in own):
        return set()
    plain = _without_spacing if free_form else str.rstrip
    texts = {at: plain(lines[at][1:]) for at in body}
    compared = [at for at in body if texts[at] or not free_form]
    old, new = ([at for at in compared if signs[at] in side] for side in (" -", " +"))
    changed = {at for at in body if signs[at] in "+-"}
    real = _real_changes(old, new, texts, changed)
    # A context line that finds no partner means that lines moved past it.
    return changed - real if real <= changed else set()


def _real_changes(old: list[int], new: list[int], texts: dict[int, str], changed: set[int]) -> set[int]:
    before, after = [texts[at] for at in old], [texts[at] for at in new]
    if before == after:
        return set()
    removed = {texts[at] for at in old if at in changed}
    if sum([texts[at] in removed for at in new if at in changed]) < _FEWEST_IN_A_REAL_HUNK:
        return changed
    return {at for gone, come in _differences(before, after) for at in (*old[gone], *new[come])}


def _without_spacing(text: str) -> str:
    """Spaces within a line may be part of a string or a pattern."""
    return " ".join(text.split()) if _QUOTES.isdisjoint(text) else text.strip()


def _differences(before: list[str], after: list[str]) -> list[tuple[slice, slice]]:
    from difflib import SequenceMatcher

    shortest = min(len(before), len(after))
    head = next((at for at in range(shortest) if before[at] != after[at]), shortest)
    tail = next((at for at in range(shortest - head) if before[~at] != after[~at]), shortest - head)
    old, new = before[head : len(before) - tail], after[head : len(after) - tail]
    if len(old) + len(new) > 2 * _MOST_ALIGNED:
        return [(slice(head, head + len(old)), slice(head, head + len(new)))]
    return [
        (slice(head + old_start, head + old_end), slice(head + new_start, head + new_end))
        for kind, old_start, old_end, new_start, new_end in SequenceMatcher(None, old, new).get_opcodes()
        if kind != "equal"
    ]
