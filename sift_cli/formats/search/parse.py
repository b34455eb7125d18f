"""Read search results into files and their hits."""

from __future__ import annotations

from itertools import compress, islice, pairwise

from sift_cli.core.patterns import ANSI, lazy, positions
from sift_cli.formats.shared.paths import looks_like_path

# git grep may put a revision before the path.
_NUMBERED_HIT = lazy(
    r"((?:[A-Za-z]:(?=[\\/])|[\w./^~@-]{1,80}:(?=[\w.]*[A-Za-z]))??[^:\t]{1,400}):(\d{1,9}):"
)
_SIMPLE_HIT = lazy(r"([^:\t]{1,400}+):\d{1,9}+:")
_PLAIN_HIT = lazy(r"((?:[A-Za-z]:(?=[\\/]))?[^:\t]{1,400}):(?!:|//[^ /])")
_NUMBER = lazy(r"([1-9]\d{0,8})([-:=])")
_CONTEXT_NUMBER = lazy(r"[-=](?=\d{1,9}[-=])")
_PLACE_AFTER_PATH = lazy(r"([-:])\d{1,9}\1")
_FIRST_HIT = lazy(r"[^\s:<]+:(?:\d+:|\S|  )")
_DASH = lazy("-")
# Compilers and linters leave one space after the place. A file's own lines hardly ever start so.
# Others leave one after a column's number, pad the line's number, or end with a rule in brackets.
_MESSAGE = lazy(r"(?:\d+:)? [^\s*]|\d{1,3} \S|\d+(?:  |\t)|  \S.{0,400}  \[\w+[/-][\w/+-]+\](?: \[\d\])?$")
_MOST_AROUND = 12  # lines that a host or a pager may put before or after the results
_NOTICE = ("grep: ", "rg: ", "Binary file ")

HIT, CONTEXT, OTHER = ":", "-", "."


class File:
    """Lines `start` up to `end`. Either the first is a heading, or each starts with the path."""

    __slots__ = ("end", "headed", "hits", "path", "start")

    def __init__(self, path: str, start: int, headed: bool, end: int = 0, hits: int = 0) -> None:
        self.path = path
        self.start = start
        self.end = end
        self.headed = headed
        self.hits = hits


class Results:
    """`kinds` has a character for each line. `others` are the lines of no file, but for separators.

    `lines` are without `root`, a folder that only some of a file's lines had before its path.
    """

    def __init__(self, lines: list[str]) -> None:
        self.root = _root(lines)
        self.lines = lines = [line.removeprefix(self.root) for line in lines] if self.root else lines
        self.files: list[File] = []
        self.others: list[int] = []
        sample = [line[:500] for line in _from_first_hit(lines[:200]) if line not in ("", "--")]
        self.headed = self.numbered = sum([bool(_NUMBER.match(line)) for line in sample]) * 3 > len(sample)
        self.headed = self.headed or _has_bare_headings(lines[:200])
        if not self.headed:
            numbered = [_NUMBERED_HIT.match(line) or _CONTEXT_NUMBER.search(line) for line in sample]
            self.numbered = sum(map(bool, numbered)) * 3 > len(sample) * 2
        self._has_context = self.numbered or "--" in lines or not all(":" in line for line in sample)
        self._searched = 0  # up to this line, a look ahead has found no hit
        self.kinds = (self.numbered and not self.headed and self._read_hits()) or self._read()

    def _read_hits(self) -> str:
        """The quick way, for the usual results: nothing but numbered hits, and perhaps a complaint."""
        lines = self.lines
        paths = [hit[1] if hit else "" for hit in map(_SIMPLE_HIT.match, lines)]
        kinds = "".join([HIT if path else OTHER for path in paths])
        others = positions(kinds, OTHER)
        if not all(lines[at].startswith(_NOTICE) for at in others) or _CONTEXT_NUMBER.search(
            "\n".join(set(paths))
        ):
            return ""
        starts = [0, *compress(range(1, len(paths)), map(str.__ne__, paths, paths[1:])), len(paths)]
        self.files = [File(paths[a], a, False, b, b - a) for a, b in pairwise(starts) if paths[a]]
        self.others = others
        return kinds

    def _read(self) -> str:
        lines = self.lines
        kinds = []
        at = 0
        while at < len(lines):
            file = self._headed_file(at) if self.headed else self._prefixed_file(at)
            own = self._kinds(file) if file else ""
            if file and own:
                file.hits = own.count(HIT)
                at = file.end = at + len(own)
                self.files.append(file)
            else:
                own = OTHER
                if lines[at] not in ("", "--"):
                    self.others.append(at)
                at += 1
            kinds.append(own)
        return "".join(kinds)

    def tail(self, file: File, at: int) -> str:
        """A line without its path."""
        line = self.lines[at]
        return (
            line
            if file.headed or self.kinds[at] == OTHER
            else line[len(file.path) + (1 if self.numbered else 0) :]
        )

    def text(self, file: File, at: int) -> str:
        """A line as the searched file has it."""
        tail = self.tail(file, at)
        return tail if self.headed and not self.numbered else tail.lstrip("0123456789")[1:]

    def _headed_file(self, at: int) -> File | None:
        """Results from one file have no heading, and so no path."""
        lines = self.lines
        if not self.numbered:
            return File(lines[at], at, True) if lines[at] else None
        if _NUMBER.match(lines[at]):
            return File("", at, True)
        if lines[at] not in ("", "--") and at + 1 < len(lines) and _NUMBER.match(lines[at + 1]):
            return File(lines[at], at, True)
        return None

    def _prefixed_file(self, at: int) -> File | None:
        line = self.lines[at]
        path = self._context_path(at) if self._has_context else None
        if path is None:
            hit = (_NUMBERED_HIT if self.numbered else _PLAIN_HIT).match(line)
            path = hit[1] if hit and not line.startswith(_NOTICE) else None
        return File(path, at, False) if path else None

    def _context_path(self, start: int) -> str | None:
        """A dash may be part of a name, so only a hit further on tells where a context line's path ends."""
        if start < self._searched:
            return None
        searched = 0
        line = self.lines[start]
        hit = (_NUMBERED_HIT if self.numbered else _PLAIN_HIT).match(line)
        for mark in (_CONTEXT_NUMBER if self.numbered else _DASH).finditer(
            line, 1, hit.end() if hit else 400
        ):
            path = line[: mark.start()]
            for at in range(start + 1, len(self.lines)):
                later = self.lines[at]
                if later.startswith(path + ":") and (
                    not self.numbered or _NUMBER.match(later, len(path) + 1)
                ):
                    return path
                if not later.startswith((path + "-", path + "=")) or (
                    at == start + 1 and not _may_be_path(path)
                ):
                    break
                searched = max(searched, at)
        self._searched = searched
        return None

    def _kinds(self, file: File) -> str:
        """The kinds of the lines from the file's start for as long as they are its own."""
        lines, numbered = self.lines, self.numbered
        kinds = [OTHER] if file.headed and file.path else []
        hit, context = file.path + ":", (file.path + "-", file.path + "=")
        size = len(hit)
        for at in range(file.start + len(kinds), len(lines)):
            line = lines[at]
            if file.headed and not numbered and line:
                kinds.append(HIT)
            elif file.headed and (number := _NUMBER.match(line)):
                kinds.append(HIT if number[2] == ":" else CONTEXT)
            elif line == "--":
                kinds.append(OTHER)
            elif file.headed:
                break
            elif line.startswith(hit) and (not numbered or line[size : size + 1].isdigit()):
                kinds.append(HIT)
            elif self._has_context and line.startswith(context) and self._is_context(file, at):
                kinds.append(CONTEXT)
            else:
                break
        return "".join(kinds)

    def _is_context(self, file: File, at: int) -> bool:
        """`a.txt-old:3:x` is a hit in another file."""
        line = self.lines[at]
        if self.numbered:
            return bool(_CONTEXT_NUMBER.match(line, len(file.path)))
        return self.lines[at - 1] != "--" or self._context_path(at) == file.path


def _root(lines: list[str]) -> str:
    """Some search tools give a file's path now in full and now from the working folder."""
    full = [line[:600] for line in lines[:1000] if line.startswith("/")]
    hits = map(_SIMPLE_HIT.match, lines[:1000] if full else ())
    for path in islice(dict.fromkeys(hit[1] for hit in hits if hit and hit[1][0] != "/"), 20):
        for line in full:
            folder, _, rest = line.partition(f"/{path}")
            if _PLACE_AFTER_PATH.match(rest) and ":" not in folder:
                return folder + "/"
    return ""


def _from_first_hit(lines: list[str]) -> list[str]:
    starts = (at for at, line in enumerate(lines[:_MOST_AROUND]) if _FIRST_HIT.match(line))
    return lines[next(starts, 0) :]


def _has_bare_headings(lines: list[str]) -> bool:
    """Without line numbers, a heading is known by its place: first, or after an empty line."""
    if " " in lines[0] or "--" in lines or not looks_like_path(lines[0]):
        return False
    later = [line for above, line in pairwise(lines) if not above]
    return bool(later) and all(map(looks_like_path, later))


def are_results(lines: list[str]) -> bool:
    lines = [line[:2000] for line in lines]
    if lines[0].startswith("\x1b["):
        lines = [ANSI.sub("", line) for line in lines]
    results = Results(lines)
    files = [file for file in results.files if _plausible(results, file)]
    hits = [(file, at) for file in files for at in range(file.start, file.end) if results.kinds[at] == HIT]
    if not hits or not _fill(files, results):
        return False
    return _are_lines_of_files([results.text(file, at) for file, at in hits], len(files), results.numbered)


def _fill(files: list[File], results: Results) -> bool:
    """Whether these files are nearly all that there is, but for a few lines before and after them."""
    start, end = files[0].start, files[-1].end
    own = sum([file.end - file.start for file in files])
    between = [at for at in results.others if start < at < end and not results.lines[at].startswith(_NOTICE)]
    doubtful = sum([file.end - file.start for file in results.files if start <= file.start < end]) - own
    around = sum([max(0, count - _MOST_AROUND) for count in (start, len(results.lines) - end)])
    return len(between) + doubtful + around <= len(results.lines) * 0.15 and own * 2 > len(results.lines)


def _are_lines_of_files(texts: list[str], files: int, numbered: bool) -> bool:
    if sum([bool(_MESSAGE.match(text)) for text in texts]) * 2 > len(texts):
        return False
    if not numbered and files == len(texts) and all(text[:1] == " " for text in texts):
        return False  # a remark on each file
    # Without numbers, `name:value` is a common shape. A search finds lines of several words.
    return numbered or sum([" " in text for text in texts]) * 2 > len(texts)


def _may_be_path(text: str) -> bool:
    return looks_like_path(text.rpartition(":")[2].replace(" ", "_"))


def _plausible(results: Results, file: File) -> bool:
    surely_path = looks_like_path(file.path.rpartition(":")[2])
    if not results.numbered:
        return surely_path
    own = [at for at in range(file.start, file.end) if results.kinds[at] != OTHER]
    found = [_NUMBER.match(results.tail(file, at)) for at in own]
    numbers = [int(number[1]) for number in found if number]
    if len(numbers) < len(own) or numbers != sorted(numbers):
        return False
    # Times of day and dates start with numbers too, but repeat them.
    return surely_path or (
        len(set(numbers)) == len(numbers) > 2 and (not file.path or _may_be_path(file.path))
    )
