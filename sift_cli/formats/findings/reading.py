"""Find the findings among a log's rows, by the few shapes that tools give them."""

from __future__ import annotations

from collections.abc import Collection, Iterable

from sift_cli.core.patterns import lazy
from sift_cli.formats.findings.tables import Tables

ERROR, UNRATED, WARNING, REMARK = range(4)

_PATH = r"(?:[A-Z]:\\)?(?=[\d./_-]*+[^\W\d])[^\s:()\[\]\"'|]++"
_SPACED_PATH = rf"{_PATH}(?: [^\s:()\[\]\"'|]++){{0,3}}"
_POSITION = r":\d+(?:[:.]\d+)?(?:-\d+(?:[:.]\d+)?)?|\(\d+(?:,\d+){0,3}\)|:\[\d+,\d+\]"
_PLACED = lazy(rf"\s*(\[[A-Z]+\] |[ew]: (?:file://)?)?({_SPACED_PATH})({_POSITION})(?: ?: +| - | )(\S.*)")
_UNDER_A_FILE = lazy(r" +([✖⚠] +)?(\d+:\d+) +(\S.*)")
_FILE = lazy(rf" *({_PATH})(?::|:\d+:\d+)?$")
_BULLETED = lazy(rf" *(\w+ [•-] .*) [•-] ({_PATH})(:\d+:\d+)( [•-] \w+)$")
_ARROW = lazy(rf" *(?:-->|┌─) ({_PATH})(:\d+:\d+)$")
_SPELLED_OUT = lazy(rf"({_PATH}): line (\d+), col (\d+), (\S.*)")
_IN_FILE = lazy(r"In (.+) line (\d+):$")
_POINTED_AT = lazy(r"\s*\^(?:-*\^|-+) (\S.*)")
_TAP = lazy(r"( *)not ok (\d+)(.*)")

_CODE = r"[A-Z]{1,6}\d{2,5}"
_LEVEL = r"(?i:fatal error|fatal|error|warning|warn|note|info|information|hint|style|convention|refactor)"
# How a message starts or ends that is no line of source, as `grep -n` would print after the same place.
_RATED = lazy(rf"(?:{_LEVEL}[:\[]|(?:error|warning|info) +[\w'\"`]|{_CODE}\b|[CRWEFew]: |\[{_LEVEL}\]|[✖⚠] )")
_RULE_AT_END = lazy(r"(?<= )[\[(][A-Za-z-][\w=/.,+-]{2,}[\])](?: \[\d\])?$")
_SENTENCE = lazy(r"(?!in )[^\s*]\S*+ \S++ .*[^{;,:]")
_LEVEL_OF = lazy(rf"\W*(?:{_CODE} \()?({_LEVEL}|[CRWEFI](?=\d{{4}}:|: )|✖|⚠)")
_LEVELS = {"e": ERROR, "f": ERROR, "✖": ERROR, "w": WARNING, "⚠": WARNING}

_GUTTER = lazy(r"\s*(?:\d+ *)?[|│]|\s*\d+ +[-+~](?: |$)|\s+[-+](?: |$)|\s*\.\.\.$|\s*:::")
_UNDERLINE = lazy(r"\s*[\^~][\^~\s]*(?:\.\.\.)?$")
_LABEL = lazy(r"\s*+[|│][\s|│/_]*+(?:[\^~-][\^~\s|-]*+(?<= )(.+)|([a-z]\S*+ .*))")
_SCOPE = lazy(rf"{_PATH}: (?:note: )?(?:In|At) (?!instantiation|substitution).*:$")
_MODULE = lazy(r"\*+ Module \S+$")
_WAY_THERE = lazy(
    r"In file included from | +from \S+:\d|\S+: In (?:inst|subst)|\S+:\d+: +(?:rec\w+ )?required "
)
# Only the first finding of a rule has these, and it is the example.
_SAID_ONCE = lazy(r"on by default$|` implied by `|to override `-|is reported only once")
_TAP_NOISE = lazy(r"---$|\.\.\.$|duration_ms:|.*\bnode:[\w/]+:\d")
# What BuildKit, Turborepo, pnpm and Compose put before each line of a tool.
_PREFIX = lazy(r"#\d+ \d+\.\d+ ?|([@\w/.-]+(?::| )[a-z][a-z:-]*: |[A-Za-z][\w.-]* +\| )")
_DISTINCT = 0.8
_TAP_OTHER = ("# Subtest", "# Looks like", "# tests ", "ok ", "not ok ", "1..", "Bail out")
_MOST_WRAPPED = 6
_LONGEST = 2000


class Finding:
    """`message` is all that it says, a line for each of its rows that is no source excerpt.

    It owns the rows from `start` up to `end`. Those before `shown_from` only name its file or function.
    """

    def __init__(self, path: str, position: str, message: str, head: int) -> None:
        self.path = path
        self.position = position
        self.message = [message]
        self.start = self.shown_from = self.head = head
        self.end = head + 1
        self.is_under_a_file = False  # so that its row doesn't have its path
        self.is_sure = True  # it has a level, a rule or a column
        self.is_wanted = False  # by a pin or the query, and so never shortened
        self.title: str | None = None  # of a test
        level = _LEVEL_OF.match(message)
        self.level = _LEVELS.get(level[1][0].lower(), REMARK) if level else UNRATED


def findings_in(rows: list[str], likely: Collection[int]) -> list[Finding]:
    """`likely` are the rows that have a place or a failed test, in order."""
    if sum([bool(_PREFIX.match(rows[row])) for row in likely]) * 2 > len(likely):
        found = _behind_prefixes(rows, likely)
    else:
        found = _Reader(rows).read(likely)
    # A program's own log lines start with a place too, but with the same few again and again.
    unsure = [(finding.path, finding.position) for finding in found if not finding.is_sure]
    if len(set(unsure)) < len(unsure) * _DISTINCT or len(unsure) * 2 < len(found):
        return [finding for finding in found if finding.is_sure]
    return found


def _behind_prefixes(rows: list[str], likely: Collection[int]) -> list[Finding]:
    """A task runner's prefix tells whose file it is, and so becomes part of the path."""
    prefixes = list(map(_PREFIX.match, rows))
    tasks = [prefix[1] or "" if prefix else "" for prefix in prefixes]
    bodies = [row[prefix.end() :] if prefix else row for row, prefix in zip(rows, prefixes, strict=True)]
    found = [
        finding
        for finding in _Reader(bodies).read(likely)
        if len({tasks[row] for row in range(finding.start, finding.end) if bodies[row].strip()}) == 1
    ]
    for finding in found:
        finding.path = tasks[finding.head] + finding.path if finding.path else ""
    return found


class _Reader:
    """Each shape's method gives the findings that start at a row, or none."""

    def __init__(self, rows: list[str]) -> None:
        self._rows = [row if len(row) <= _LONGEST else "…" for row in rows] + [""] * 3
        self._count = len(rows)
        self._free = 0  # the first row that no finding has
        self._file = ""
        self._tables = Tables(self._rows)

    def read(self, likely: Iterable[int]) -> list[Finding]:
        found: list[Finding] = []
        for row in likely:
            if row < self._free:
                continue
            here = self._placed(row) or self._arrowed(row) or self._under_a_file(row)
            here = here or self._bulleted(row) or self._pointed_at(row) or self._spelled_out(row)
            if here := here or self._in_a_table(row) or self._tap(row):
                self._take_headings(here[0])
                while here[-1].end < self._count and not self._rows[here[-1].end].strip():
                    here[-1].end += 1
                self._free = here[-1].end = min(here[-1].end, self._count)
                found += here
        return found

    def _take_headings(self, finding: Finding) -> None:
        while finding.start > self._free:
            line = self._rows[finding.start - 1]
            if _WAY_THERE.match(line):
                finding.shown_from = finding.start - 1
                if " required " in line:  # the place in the project's own code
                    finding.message.append(line)
            elif _SCOPE.match(line):
                finding.shown_from = finding.start - 1
            elif not (_MODULE.match(line) or ((file := _FILE.match(line)) and file[1] == finding.path)):
                break
            finding.start -= 1

    def _placed(self, row: int) -> list[Finding]:
        """`src/a.c:12:5: error: …`"""
        match = _PLACED.match(self._rows[row])
        if not match or not ("." in match[2] or "/" in match[2] or match[2].endswith("file")):
            return []
        tag, path, position, message = match.groups("")
        has_column = not position[1:].isdigit()
        is_sentence = f"{position}: {message}" in match.string and bool(_SENTENCE.fullmatch(message))
        rule = _RULE_AT_END.search(message)
        has_rule = rule and (has_column or rule[0][0] == "[" or not rule[0][1:-1].isalpha())
        is_sure = bool(has_rule or _RATED.match(tag + message) or (is_sentence and has_column))
        if " " in path and not (_RATED.match(message) and any(map(path.__contains__, "/\\"))):
            return []
        if not (is_sure or (is_sentence and match.start(2) == 0)):
            return []
        finding = Finding(path, position, tag + message, row)
        finding.is_sure = is_sure
        self._take_details(finding)
        return [finding]

    def _take_details(self, finding: Finding) -> None:
        rows, row = self._rows, finding.end
        indent = _indent(rows[finding.head])
        after_excerpt = False
        while row < self._count:
            line = rows[row]
            if excerpt := self._excerpt_at(row):
                row, after_excerpt = row + excerpt, True
                continue
            if note := self._note(finding, line, after_excerpt):
                finding.message += () if _SAID_ONCE.search(note) else (note,)
            elif _PLACED.match(line) or _WAY_THERE.match(line) or not line.strip():
                break
            elif _indent(line) > indent:
                finding.message.append(line)
            elif not after_excerpt and self._is_wrapped(row):
                finding.message[-1] = f"{finding.message[-1].rstrip()} {line}"
            else:
                break
            row += 1
        finding.end = row

    def _excerpt_at(self, row: int) -> int:
        """The number of rows of source and underlining that start here."""
        rows = self._rows
        if _UNDERLINE.match(rows[row]) or ("|" in rows[row][:12] and _GUTTER.match(rows[row])):
            return 1
        if _UNDERLINE.match(rows[row + 1]) and not _PLACED.match(rows[row]):
            return 2
        return 3 if not rows[row] and rows[row + 1][:1].isdigit() and _UNDERLINE.match(rows[row + 2]) else 0

    def _note(self, finding: Finding, line: str, after_excerpt: bool) -> str:
        match = _PLACED.match(line) if "note: " in line else None
        if not match or not match[4].startswith("note: ") or _RULE_AT_END.search(line):
            return ""
        if (match[2], match[3]) == (finding.path, finding.position):
            return match[4]
        return line if after_excerpt else ""

    def _is_wrapped(self, row: int) -> bool:
        """Only the excerpt that follows tells a message's second line from other output."""
        for later in range(row + 1, min(self._count, row + _MOST_WRAPPED)):
            if _PLACED.match(self._rows[later]) or not self._rows[later]:
                return False
            if self._excerpt_at(later) == 2:
                return self._rows[later].startswith("    ")
        return False

    def _arrowed(self, row: int) -> list[Finding]:
        """A message, then ` --> src/a.rs:12:5`, then an excerpt with labels and help."""
        rows = self._rows
        match = _ARROW.match(rows[row])
        if not match or row <= self._free or not _RATED.match(rows[row - 1]):
            return []
        finding = Finding(match[1], match[2], rows[row - 1], row - 1)
        finding.end = row + 1
        while line := rows[finding.end].rstrip():
            if not _GUTTER.match(line):
                if not line.startswith((" ", "help", "note", "info")):
                    break
                if not _SAID_ONCE.search(line):
                    finding.message.append(line)
            elif label := _LABEL.fullmatch(line):
                finding.message.append(label[1] or label[2])
            finding.end += 1
        return [finding]

    def _under_a_file(self, row: int) -> list[Finding]:
        """`  12:5  warning  …`, in a list under a file's name."""
        match = _UNDER_A_FILE.match(self._rows[row])
        if not match:
            return []
        if heading := row > self._free and _FILE.match(self._rows[row - 1]):
            self._file = heading[1]
        elif row != self._free:
            self._file = ""
        sign, position, message = match.groups("")
        if not (self._file and _RATED.match(sign + message)):
            return []
        finding = Finding(self._file, f":{position}", sign + message, row)
        finding.is_under_a_file = True
        return [finding]

    def _bulleted(self, row: int) -> list[Finding]:
        """`error • message • lib/a.dart:12:5 • rule`"""
        match = _BULLETED.match(self._rows[row])
        return [Finding(match[2], match[3], match[1] + match[4], row)] if match else []

    def _spelled_out(self, row: int) -> list[Finding]:
        """`a.js: line 12, col 5, …`"""
        match = _SPELLED_OUT.match(self._rows[row])
        return [Finding(match[1], f":{match[2]}:{match[3]}", match[4], row)] if match else []

    def _in_a_table(self, row: int) -> list[Finding]:
        if not (found := self._tables.finding_at(row)):
            return []
        finding = Finding(*found[:3], row)
        finding.end, finding.is_under_a_file = found[3], True
        if self._free and self._tables.only_frame(range(self._free, row)):
            finding.start = self._free
        return [finding]

    def _pointed_at(self, row: int) -> list[Finding]:
        """`In a.sh line 12:`, the line, and a message at each of its underlined parts."""
        rows = self._rows
        match = _IN_FILE.match(rows[row])
        found: list[Finding] = []
        end = row + 2
        while match and (pointer := _POINTED_AT.match(rows[end])):
            found.append(Finding(match[1], f":{match[2]}", pointer[1], end))
            found[-1].shown_from = row
            end += 1
        if found:
            found[0].start = row
            if not rows[end] and rows[end + 1].startswith("Did you mean"):
                found[-1].end = end + 3
        return found

    def _tap(self, row: int) -> list[Finding]:
        """`not ok 7 - name`, with comments or a YAML block."""
        rows = self._rows
        match = _TAP.match(rows[row])
        if not match or "# TODO" in match[3].upper():
            return []
        finding = Finding("", f"not ok {match[2]}", "", row)
        finding.title, finding.level = match[3], ERROR
        name = match[3].strip(" -")
        if row > self._free and rows[row - 1].strip() == f"# Subtest: {name}":
            finding.start -= 1
        is_yaml = rows[row + 1].strip() == "---"
        while finding.end < self._count:
            text = rows[finding.end].strip()
            is_inside = _indent(rows[finding.end]) > len(match[1]) or (
                not text if is_yaml else text[:1] == "#"
            )
            if not is_inside or text.startswith(_TAP_OTHER):
                break
            finding.end += 1
            if text == "...":
                break
            if not (_TAP_NOISE.match(text) or text.endswith(f"Failed test '{name}'")):
                finding.message.append(text)
        return [finding]


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
