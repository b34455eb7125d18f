"""Prose and Markdown in any language, manual pages and `--help` text."""

from __future__ import annotations

from itertools import pairwise

from sift_cli.core.detect import Sample
from sift_cli.core.patterns import lazy
from sift_cli.core.plan import BODY, Job, Plan, Unit
from sift_cli.core.source import Source
from sift_cli.formats.code.sniff import WRITTEN_SENTENCE
from sift_cli.formats.shared.error_words import ERROR_LABELS, LEVEL_STEMS
from sift_cli.formats.shared.stretches import stretches
from sift_cli.formats.text.styling import is_release, is_ruler, unstyled

_SUFFIXES = (".md", ".markdown", ".mdx", ".rst", ".adoc")
_NAMES = ("readme", "license", "licence", "copying", "changelog", "changes", "news", "contributing")
_BULLETS = ("- ", "* ")
_LOOKED_AT = 400
_OPENING_LINES = 6
_LONGER_UNDERLINE = 4  # a test runner's rulers are much longer than the line above them
_MARKED_UP = lazy(
    r"(?:[-*] |\d{1,3}\. )?\*\*\w[^*]{1,100}\*\*|(?:[-*]|\d{1,3}\.) (?:\[[ x]\] |[^`:]{0,80}`[^`']+`)"
)
_TECHNICAL = dict.fromkeys(map(ord, "0123456789/\\_=:[]{}<>|@$%+#^~\t"))
_LINK_OR_CODE = lazy(r"\]\([^()\s]{1,300}\)|`[^`\n]{1,80}`|https?://\S+")
_VERDICTS = (*LEVEL_STEMS, "npm ", "e: ", "w: ")
_SENTENCE_ENDS = (". ", ".\n", "? ", "?\n", "! ", "!\n", '." ', '."\n', ".”", "。", "？", "！", "।", "؟")


def recognise(sample: Sample) -> bool:
    if sample.suffix in _SUFFIXES or sample.name.lower().removesuffix(".txt") in _NAMES:
        return True
    if sample.suffix == ".log":
        return False
    # A log may open with a notice, so the end of the sample counts too.
    lines = sample.lines
    if len(lines) > _LOOKED_AT:
        lines = lines[: _LOOKED_AT // 2] + lines[-_LOOKED_AT // 2 :]
    plain = unstyled(lines, sample.text)
    if _is_manual(plain):
        return True
    lower = [text for line in plain if (text := line.strip(" \t│").lower())]
    if any(line.startswith("usage:") for line in lower[:4]) and any(map(_is_refusal, lower[:4] + lower[-4:])):
        return False  # a program that refused its arguments
    coloured = sum(map(str.__ne__, lines, plain)) > len(lines) / 20
    return _is_help(lower) or (not coloured and _is_prose(plain))


def _is_manual(lines: list[str]) -> bool:
    return "NAME" in lines[:8] and ("SYNOPSIS" in lines or "DESCRIPTION" in lines)


def _is_refusal(line: str) -> bool:
    return line.startswith(ERROR_LABELS) or ": error:" in line


def _is_help(lower: list[str]) -> bool:
    if not any(line.startswith("usage") or " usage:" in line for line in lower[:12]):
        return False
    if any(line.startswith("$ ") for line in lower[:4]) or any(map(_is_refusal, lower)):
        return False
    entries = sum(line.startswith("-") or "  " in line for line in lower)
    return entries >= max(3, len(lower) // 8)


def _is_prose(lines: list[str]) -> bool:
    """Most of it is sentences, which start in many ways. Markdown's own signs lower the bar."""
    written, marks = _outside_markup(lines)
    distinct = list(dict.fromkeys(written))
    comments = ("#", "//", ";", "/*", "* ") if "*/" in map(str.strip, lines) else ("#", "//", ";")
    worded = [line for line in distinct if _is_worded(line) and not line.startswith(comments)]
    size = sum(map(len, worded))
    share = size / (sum(map(len, distinct)) or 1)
    marks += _releases(written)
    if marks >= 3 and share >= (0.3 if marks < len(written) / 10 else 0.12):
        return True
    # A report or a request opens with its author's words, whatever is pasted below them.
    if share < (0.25 if any(map(WRITTEN_SENTENCE.match, written[:_OPENING_LINES])) else 0.65):
        return False
    text = "\n".join(worded) + "\n"
    sentences = sum(map(text.count, _SENTENCE_ENDS)) - text.count("... ") - text.count("...\n")
    if len(text.encode("utf-8", "replace")) > 2 * len(text):  # some scripts have no full stop
        sentences = max(sentences, 1 + size // 200)
    if sentences < size / 450:
        return False
    openings = {line[:5] for line in worded}
    return sentences > 1.5 * len(worded) or len(openings) >= len(worded) ** 0.7


def _outside_markup(lines: list[str]) -> tuple[list[str], int]:
    """The lines that aren't code, tables or headings, and a count of the signs of Markdown or reST."""
    written = []
    marks = 0
    fenced = False
    for previous, line in zip(["", *lines], lines, strict=False):
        text = line.strip()
        if text.startswith("```"):
            fenced = not fenced
            marks += 1 if fenced else 0
        elif fenced or not text or (marks and text.startswith(("|", "<"))):
            continue
        elif not previous and line.startswith(("# ", "## ", "### ", "#### ")):
            marks += 1 if line.startswith("##") or not marks else 0  # "# " starts a comment too
        elif is_ruler(line) and 3 < len(previous) <= len(line) < len(previous) + _LONGER_UNDERLINE:
            marks += 1 if previous[0].isalnum() and "   " not in previous else 0
        else:
            marks += 1 if _is_marked_up(text, marks) else 0
            written.append(_LINK_OR_CODE.sub("", text[:2000]))
    return written, marks


def _releases(written: list[str]) -> int:
    """How many lines name a version above a list, as in a changelog."""
    above = [line for line, below in pairwise(written) if below[:2] in _BULLETS and line[:2] not in _BULLETS]
    return sum(map(is_release, above))


def _is_marked_up(text: str, marks: int) -> bool:
    """Bold text, or a list's item with a name in backticks. A link alone may be a log's."""
    return bool(_MARKED_UP.match(text)) or (marks > 0 and ("](http" in text or "](#" in text))


def _is_worded(line: str) -> bool:
    if line[:6].lower().startswith(_VERDICTS) and (":" in line[:12] or line[:3].isupper()):
        return False
    if line.isascii() and line.count(" ") < max(2, len(line) // 14):
        return False
    technical = len(line) - len(line.translate(_TECHNICAL))
    return technical <= len(line) * (0.08 if line.isascii() else 0.16)


def plan(source: Source, job: Job) -> list[Plan]:
    from sift_cli.formats.text.choice import choose_passages

    view = Plan(source)
    if job.whole or job.lossless:
        view.units = [Unit(rows, BODY, "what was asked for") for rows in stretches(0, len(source.lines))]
    else:
        choose_passages(view, job)
    return [view]
