"""Split output by the command line that wrote it. Where a boundary is unsure, no line counts as a log's."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from itertools import groupby

from sift_cli.core.origin import BY_PRODUCT, PRODUCT, Step
from sift_cli.core.patterns import ANSI, lazy
from sift_cli.formats.mixed.split import Part, split
from sift_cli.formats.shared.paths import suffix

# Lines that test runners and build tools write, and that source code, a diff or a listing doesn't.
_RUNNER = lazy(
    r"=+ test session starts|\S+::\S.* (?:PASSED|FAILED|SKIPPED)\b|(?:\S+ )?[.FEsx]+ +\[ *\d+%\]$"
    r"|\w.* \.\.\. (?:ok|FAIL|FAILED|ERROR)$|=== RUN |--- (?:PASS|FAIL): |(?:ok  |FAIL|\?   )\t"
    r"|(?:not )?ok \d| ?(?:PASS|FAIL) +\S| RUN +v\d| +[✓✔] |> [\w@/.-]+@\d\S* \w|TAP version "
    r"|running \d+ tests?$"
    r"| +(?:Compiling|Checking|Downloaded) \S+ v\d|\[ *\d+(?:%|/\d+)\] \w|\[INFO\] |make(?:\[\d+\])?: "
    r"|(?:cc|gcc|g\+\+|clang) .*-c |Collecting \w|Requirement already satisfied|npm (?:warn|http|error) "
    r"|=* ?\d+ (?:passed|failed)\b|Ran \d+ tests? in |test result: | *Tests:? +\d+ (?:passed|failed)"
)
_HIT = r"[^\s:]*[./][^\s:]*([-:])\d+\1"
# Lines that give a product away. Between two of them it might quote a runner's line.
_NUMBERED = lazy(rf"{_HIT}|\d+[:-]")
_DIFF = lazy(r"diff --git |@@ -")
_OF_GIT = lazy(
    r"commit [0-9a-f]{7}|[0-9a-f]{7,40} |On branch |HEAD detached|## \S| \S.*\| +(?:\d|Bin)"
    r"|(?:[MADRCU][ MADRCU]| [MADRCU]|\?\?) \S|diff --git |@@ -|\S+:\d+: (?:trailing|space|new blank|left)"
)
_SOURCE = lazy(
    r"(?:def|class|func|fn|function|import|from|export|package|pub|const|impl) |[}\])`];?$|EOF$| *\d+\t"
    r"""|.*(?:"{3}|'{3}|`|"#)[;,)]*(?:\.\w+\(\))?$"""
)
_SHOWS_NO_LOG = frozenset("git ls find tree wc pwd which stat du date whoami uname".split())
_MAY_BE_A_LOG = frozenset(["", *".log .out .txt .md .rst .tap .snap .view .golden .stdout .stderr".split()])
_HIT_LINE = lazy(rf"{_HIT}|--$")
_PATH_LINE = lazy(r"[^\s:;,(){}\"']*/[^\s:;,(){}\"']*$")
_HOST_LINES = 8  # that a host may have put before the output; it puts fewer after it
_SHORTEST_RUN = 5
_LOOK_AHEAD = 40
_END_LINES = 10_000


def split_by_steps(lines: list[str], steps: Sequence[Step]) -> list[Part]:
    """Parts that cover the lines, each with the steps that may have written it."""
    parts: list[Part] = []
    start = 0
    pending: list[Step] = []
    places = _echoes(lines, steps)
    for step in steps:
        if (at := places.get(step)) is None:
            pending.append(step)
            continue
        parts += [*_stretch(lines, start, at, pending), Part(at, at + 1, head=True)]
        start, pending = at + 1, []
    return parts + _stretch(lines, start, len(lines), pending)


def _echoes(lines: list[str], steps: Sequence[Step]) -> dict[Step, int]:
    """Where headings such as `echo ---` stand. One that is there too often or too seldom tells nothing."""
    texts = {
        step: step.text.strip("\n").rpartition("\n")[2] for step in steps if step.text and step.text.strip()
    }
    expected = Counter(texts.values())
    found = [at for at, line in enumerate(lines) if line in expected] if texts else []
    counts = Counter(lines[at] for at in found)
    sure = [step for step, text in texts.items() if counts[text] == expected[text]]
    places = [at for at in found if counts[lines[at]] == expected[lines[at]]]
    in_order = [texts[step] for step in sure] == [lines[at] for at in places]
    return dict(zip(sure, places, strict=True)) if in_order else {}


def _stretch(lines: list[str], start: int, end: int, steps: list[Step]) -> list[Part]:
    """The parts of what these steps wrote with no heading between them."""
    speaking = [step for step in steps if step.text is None]
    products = [step for step in speaking if step.role == PRODUCT]
    work = [step for step in speaking if step.role != PRODUCT]
    if work and not products:
        return [Part(start, end, steps=work)] if start < end else []
    logs = _logs(_ends(lines[start:end]), speaking) if work else []
    parts = []
    at = start
    for log in logs:
        parts += _products(lines, at, start + log.start, products)
        parts.append(Part(start + log.start, start + log.stop, steps=work))
        at = start + log.stop
    # With no log found, the lines of the other steps are among these.
    return parts + _products(lines, at, end, products if logs else speaking)


def _ends(lines: list[str]) -> list[str]:
    """The lines without colour. In the middle of huge output they are blank, and so tell nothing."""
    middle = range(_END_LINES, len(lines) - _END_LINES)
    ends = [
        ANSI.sub("", line[:300]) for line in lines[: middle.start] + lines[max(middle.start, middle.stop) :]
    ]
    return ends[: middle.start] + [""] * len(middle) + ends[middle.start :]


def _logs(lines: list[str], steps: list[Step]) -> list[range]:
    """The lines that surely come from the steps that aren't products."""
    work = [index for index, step in enumerate(steps) if step.role != PRODUCT]
    before, between, after = steps[: work[0]], steps[work[0] : work[-1]], steps[work[-1] + 1 :]
    if any(step.role == PRODUCT for step in between):
        # A source file may quote a whole log, and nothing shows where it lies among these lines.
        is_safe = all(_shows_no_log(step) and not step.path for step in _only_products(steps))
        return _runs_of_runners(lines) if is_safe else []
    start = _log_start(lines, before) if before else 0
    end = start + _log_end(lines[start:], after) if after else len(lines)
    # An unknown command may print anything, so beside a product only a runner's lines make it a log.
    is_log = all(steps[index].role == BY_PRODUCT for index in work) or any(
        map(_RUNNER.match, lines[start:end])
    )
    return [range(start, end)] if start < end and is_log else []


def _only_products(steps: list[Step]) -> list[Step]:
    return [step for step in steps if step.role == PRODUCT]


def _shows_no_log(step: Step) -> bool:
    """Whether no line of the step's output could be taken for a runner's."""
    if step.path:
        return suffix(step.path) not in _MAY_BE_A_LOG
    if "--version" in step.argv:
        return True
    # `git show REV:FILE` prints a file.
    return bool(step.type) or (step.argv[0] in _SHOWS_NO_LOG and not any(":" in word for word in step.argv))


def _most_lines(steps: list[Step]) -> int | None:
    counts = [step.most_lines for step in steps if step.most_lines]
    return sum(counts) if len(counts) == len(steps) else None


def _log_start(lines: list[str], before: list[Step]) -> int:
    """The first runner's line after all that may be a product's, or after the most that those print."""
    runners = [
        at for at, line in enumerate(lines) if line and _RUNNER.match(line) and not _NUMBERED.match(line)
    ]
    start = len(lines)
    if (most := _most_lines(before)) is not None:
        sure = most + _HOST_LINES
        start = min(start, next((at for at in runners if sure <= at < sure + _LOOK_AHEAD), sure))
    if runners and all(map(_shows_no_log, before)):
        # Every line of a search has its number, so it quotes none. And a log names places in the same way.
        before = [step for step in before if step.type != "search"]
        last = max(
            [at for at in range(runners[-1]) if lines[at] and _is_a_products(lines[at], before)], default=-1
        )
        while last >= 0 and last + 1 < len(lines) and lines[last + 1][:1] in (" ", "+", "-", "\\"):
            last += 1  # the rest of a hunk or a function
        start = min(start, next((at for at in runners if at > last), start))
    return start


def _is_a_products(line: str, steps: list[Step]) -> bool:
    """Whether a line looks like what one of these steps prints. A log's line may too, and then it stays."""
    for step in steps:
        if step.path or step.type in ("diff", "search"):
            pattern = _SOURCE if step.path else _DIFF if step.type == "diff" else _NUMBERED
        else:
            pattern = _OF_GIT
        if pattern.match(line):
            return True
    return False


def _log_end(lines: list[str], after: list[Step]) -> int:
    """The line after the last runner's line that comes before any product."""
    most = _most_lines(after)
    end = 0 if most is None else max(0, len(lines) - most - _HOST_LINES // 2)
    if not all(map(_shows_no_log, after)):
        return end
    first = next((at for at, line in enumerate(lines) if line and _is_a_products(line, after)), len(lines))
    if first < len(lines) and all(map(_has_known_start, after)):
        return max(end, first)
    return max(end, max([at + 1 for at in range(first) if lines[at] and _RUNNER.match(lines[at])], default=0))


def _has_known_start(step: Step) -> bool:
    of_git = step.argv[0] == "git" and {"status", "--stat", "--check"} & set(step.argv)
    return step.type in ("diff", "search") or bool(of_git)


def _runs_of_runners(lines: list[str]) -> list[range]:
    runs = []
    at = 0
    for is_runner, run in groupby(lines, lambda line: bool(_RUNNER.match(line))):
        size = len(list(run))
        if is_runner and size >= 2 * _SHORTEST_RUN:
            runs.append(range(at, at + size))
        at += size
    return runs


def _products(lines: list[str], start: int, end: int, steps: list[Step]) -> list[Part]:
    """Hits, paths, diffs and JSON show where they start and end. The rest is left as one."""
    if start == end:
        return []
    if len(steps) == 1 and steps[0].role == PRODUCT:
        return [Part(start, end, path=steps[0].path, steps=steps)]
    types = {step.type for step in steps}
    path = _typical_path(steps)
    parts = []
    for found in split(lines[start:end]):
        found.start, found.end = found.start + start, found.end + start
        for part in [found] if found.type or found.head else _runs(lines, found, types):
            own = [step for step in steps if part.type and step.type == part.type]
            part.steps, part.verbatim = own or _only_products(steps), not own
            part.path = part.path or (None if own else path)
            parts.append(part)
    return parts


def _typical_path(steps: list[Step]) -> str | None:
    """One of the files, if all that the steps print besides hits, paths and diffs is files of one kind."""
    paths = [step.path or "" for step in steps if not step.type]
    return paths[0] or None if len(set(map(suffix, paths))) == 1 else None


def _runs(lines: list[str], part: Part, types: set[str | None]) -> list[Part]:
    """The runs of hits and of paths in a part, if a step prints such, and what lies between them."""

    def type_of(line: str) -> str:
        if "search" in types and _HIT_LINE.match(line):
            return "search"
        return "listing" if "listing" in types and _PATH_LINE.match(line) else ""

    parts: list[Part] = []
    at = part.start
    for type, run in groupby(lines[part.start : part.end], type_of):
        end = at + len(list(run))
        if type and end - at >= _SHORTEST_RUN:
            parts.append(Part(at, end, type))
        elif parts and not parts[-1].type:
            parts[-1].end = end
        else:
            parts.append(Part(at, end, path=part.path))
        at = end
    return parts
