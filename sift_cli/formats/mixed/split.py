"""Find where one part of the output ends and the next begins."""

from __future__ import annotations

from collections.abc import Sequence

from sift_cli.core.detect import SAMPLE, Sample
from sift_cli.core.intake import MIN_BYTES
from sift_cli.core.origin import Step
from sift_cli.core.patterns import lazy
from sift_cli.formats import FORMATS, log
from sift_cli.formats.diff.headers import GIT_HEADERS
from sift_cli.formats.mixed.starts import HEAD_STARTS, JSON_STARTS

_FILE_HEAD = lazy(r"==> (.+) <==$")
# What people echo between files, and a command that prints one.
_ECHOED_HEAD = lazy(r"(={3,10}|-{3,10}) ([\w./@+-]*\w\.[A-Za-z]\w*|[\w./-]*file) \1$")
_COMMAND = lazy(r"\$ (?:(?:cat|head|tail|sed)\b[^|;&]* ([\w./@+-]+)$|\w)")
_VIEWERS = tuple(
    f"$ {command}"
    for command in ("cat ", "git diff", "git show", "git grep", "grep ", "rg ", "find ", "ls", "tree")
)
_IN_DIFF = (
    " ", "+", "-", "@@", "\\", "diff ", "index ", "new ", "old ", "deleted ", "similarity ", "dissimilarity ",
    "rename ", "copy ", "Binary files ", "commit ", "Author:", "Date:", "Merge:",
)  # fmt: skip
_COMMIT = lazy(r"commit [0-9a-f]{40}")
_TOTALS = lazy(r" \d+ files? changed")
_MOST_VALUES = 20


class Part:
    """Lines `start` up to `end`. `head` if they only announce the next part, whose file is `path`."""

    def __init__(
        self,
        start: int,
        end: int,
        type: str = "",
        path: str | None = None,
        head: bool = False,
        steps: Sequence[Step] | None = None,
    ) -> None:
        self.start = start
        self.end = end
        self.type = type
        self.path = path
        self.head = head
        self.steps = steps  # those that may have written it; with None, any of the command line's
        self.verbatim = False  # it may hold a file's lines, which are read as they are


def split(lines: list[str]) -> list[Part]:
    """Parts that cover the lines. Heads count if the first line is of their kind, or `tail` wrote them."""
    pattern = next((head for head in (_FILE_HEAD, _ECHOED_HEAD, _COMMAND) if head.match(lines[0])), None)
    if pattern is None and not _has_file_heads(lines):
        return _split_unlabelled(lines)
    pattern = pattern or _FILE_HEAD
    heads = [
        (at, match) for at, line in enumerate(lines)
        if line.startswith(HEAD_STARTS) and (match := pattern.match(line))
    ]  # fmt: skip
    parts = _split_unlabelled(lines[: heads[0][0]])
    for (at, match), end in zip(heads, [*(at for at, _ in heads[1:]), len(lines)], strict=True):
        parts.append(Part(at, at + 1, head=True))
        if at + 1 < end:
            parts.append(Part(at + 1, end, path=match[match.lastindex] if match.lastindex else None))
    return parts


def _has_file_heads(lines: list[str]) -> bool:
    """`head` and `tail` write them only for two files or more. In a fence, a document quotes them."""
    heads = [at for at, line in enumerate(lines) if line.startswith("==> ") and _FILE_HEAD.match(line)]
    return len(heads) > 1 and not any(line.startswith("```") for line in lines[: heads[0]])


def _split_unlabelled(lines: list[str]) -> list[Part]:
    """Diffs and JSON values show where they end. Whatever lies between two of them is one part."""
    parts: list[Part] = []
    done = values = 0
    has_diff = False
    for at, line in enumerate(lines):
        if at < done or line[:1] not in ("d", "c", "{", "["):
            continue
        found = None
        if at and lines[at - 1].startswith(("```", "~~~")):
            continue
        if not has_diff and (line.startswith(GIT_HEADERS) or _COMMIT.match(line)):
            has_diff = True
            found = _diff_from(lines, at)
            if at > 2 and _TOTALS.match(lines[at - 2]) and all(" | " in row for row in lines[: at - 2]):
                found.start = 0  # its own `--stat`
        elif values < _MOST_VALUES and "\n".join(lines[at : at + 2]).startswith(JSON_STARTS):
            values += 1
            found = _json_from(lines, at)
        if found:
            parts += [Part(done, found.start), found] if done < found.start else [found]
            done = found.end
    return [*parts, Part(done, len(lines))] if done < len(lines) else parts


def _diff_from(lines: list[str], start: int) -> Part:
    """Up to the end of the last patch: the diff format keeps whatever lies between two.

    Commits without patches are a part too, of a type that detection will tell.
    """
    marks = (*GIT_HEADERS, "@@ -", "GIT binary patch")
    last = next((at for at in range(len(lines) - 1, start - 1, -1) if lines[at].startswith(marks)), None)
    end = (last or start) + 1
    while end < len(lines) and (not lines[end] or lines[end].startswith(_IN_DIFF)):
        end += 1
    if last is None:
        return Part(start, end)
    # Binary patches and word diffs have no signs that show where they end.
    signed = lines[last].startswith("diff") or any(line[:1] in ("+", "-") for line in lines[last:end])
    return Part(start, end if signed else len(lines), "diff")


def _json_from(lines: list[str], start: int) -> Part | None:
    import json

    end = start + 1
    if lines[start] in ("{", "["):
        while end < len(lines) and lines[end][:1] in (" ", "\t", ""):
            end += 1
        end += 1
    text = "\n".join(lines[start:end])
    if len(text) < MIN_BYTES or end > len(lines):
        return None
    try:
        json.loads(text, parse_int=str)
    except (ValueError, RecursionError):
        return None
    return Part(start, end, "json")


def type_of(part: Part, lines: list[str]) -> str:
    if not part.type:
        text = "\n".join(lines[part.start : min(part.end, part.start + SAMPLE // 8)]) + "\n"
        part.type = FORMATS.detect(text[: SAMPLE + 1], part.path, skip=["mixed"])
        if part.type == FORMATS.default and part.steps and len(part.steps) == 1:
            part.type = part.steps[0].type or part.type
    return part.type


def is_mixed(sample: Sample) -> bool:
    lines = sample.lines
    if _FILE_HEAD.match(lines[0]) or _ECHOED_HEAD.match(lines[0]):
        return True
    if lines[0].startswith("$ "):
        return _is_transcript(lines)
    if not sample.suffix and _has_file_heads(lines):
        # Nothing would show where the last file ends, and the log that printed it goes on.
        return not log.recognise(sample)
    if sample.suffix not in ("", ".txt", ".out", ".log") or lines[0].startswith(("From ", "# HG", "tag ")):
        return False
    return _has_unlabelled_parts(lines)


def _is_transcript(lines: list[str]) -> bool:
    """A log has command echoes too. In a transcript, commands that only show things fill much of it."""
    if not any(line.startswith(_VIEWERS) for line in lines):
        return False
    shown = [part for part in split(lines) if not part.head and lines[part.start - 1].startswith(_VIEWERS)]
    return sum([part.end - part.start for part in shown if type_of(part, lines) != "log"]) * 3 > len(lines)


def _has_unlabelled_parts(lines: list[str]) -> bool:
    parts = _split_unlabelled(lines)
    marked = [part for part in parts if part.type]
    rest = [part for part in parts if not part.type and _size(part, lines) >= MIN_BYTES]
    if not marked or not (rest or len({part.type for part in marked}) > 1):
        return False
    # What a log or a document quotes has more of that log or document after it.
    first, last = parts[0], parts[-1]
    if not (first.type or last.type):
        return type_of(last, lines) not in ("log", "text", type_of(first, lines))
    # Records with some text between them are one stream.
    return not any(line.startswith('{"') for part in rest for line in lines[part.start : part.end])


def _size(part: Part, lines: list[str]) -> int:
    return sum(map(len, lines[part.start : part.end]))
