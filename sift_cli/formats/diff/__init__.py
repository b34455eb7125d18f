"""Unified diffs: `git diff`, `git show`, `git log -p`, `diff -u` and patches."""

from __future__ import annotations

from sift_cli.core.detect import Sample
from sift_cli.core.patterns import ANSI, lazy
from sift_cli.core.plan import Job, Plan
from sift_cli.core.source import Source
from sift_cli.formats.diff.headers import starts_file

_OPENINGS = ("commit ", "From ", "tag ", "Only in ", "Index: ", "Binary files ", "diff ", "# HG changeset")
_ONE_LINE_COMMIT_OR_STAT = lazy(r"[0-9a-f]{7,40} | \S[^|]{0,300}\| +(?:\d|Bin)")
_OLDER_STYLE = lazy(r"(?:diff .*\n)?(?:\d+(?:,\d+)?[acd]\d+(?:,\d+)?\n[<>] |\*\*\* .*\n--- .*\n\*{15})")
_BODY_SIGNS = " +-@\\"


def recognise(sample: Sample) -> bool:
    text, lines = sample.text, sample.lines
    if "@@ -" not in text and "diff --git " not in text:
        return ("\n> " in text or "\n< " in text or text[:4] == "*** ") and bool(_OLDER_STYLE.match(text))
    if text.startswith("* ") and "| diff --git " in text:
        return True  # `git log -p --graph`. Like the older styles, it gets the line-based view.
    if text.startswith("\x1b["):
        lines = ANSI.sub("", text).splitlines()
    first = next((at for at, line in enumerate(lines) if line[:1] in "d-I" and starts_file(lines, at)), None)
    if first is None:
        return False
    if first == 0 or sample.suffix in (".diff", ".patch"):
        return True
    if lines[0].startswith(_OPENINGS) or _ONE_LINE_COMMIT_OR_STAT.match(lines[0]):
        return True
    # A log that quotes a diff goes on after it.
    others = sum([line[:1] not in _BODY_SIGNS for line in lines[first:]])
    return first <= 8 and lines[-1][:1] in _BODY_SIGNS and others * 2 < len(lines) - first


def plan(source: Source, job: Job) -> list[Plan]:
    from sift_cli.formats.diff.layout import lay_out

    return [lay_out(source, job)]
