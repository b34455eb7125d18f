"""Where a log starts and ends among the output of other commands. An unsure line is not the log's."""

from __future__ import annotations

from itertools import groupby

from sift_cli.core.origin import BY_PRODUCT, PRODUCT, UNKNOWN, Step
from sift_cli.core.patterns import ANSI, lazy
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
# A runner's first and last lines. Beyond them, a line like a runner's may be a script's or a list's.
_OPENING = lazy(
    r"=+ test session starts|=== RUN | RUN +v\d|> [\w@/.-]+@\d\S* \w|TAP version |running \d+ tests?$"
    r"| +(?:Compiling|Checking|Downloaded) \S+ v\d"
)
_CLOSING = lazy(
    r"=* ?\d+ (?:passed|failed)\b|Ran \d+ tests? in |test result: | *Tests:? +\d+ (?:passed|failed)"
    r"|(?:ok  |FAIL|\?   )\t"
)
HIT = r"[^\s:]*[./][^\s:]*([-:])\d+\1"
# Lines that give a product away. Between two of them it might quote a runner's line.
_NUMBERED = lazy(rf"{HIT}|\d+[:-]")
_DIFF = lazy(r"diff --git |@@ -")
_OF_GIT = lazy(
    r"commit [0-9a-f]{7}|[0-9a-f]{7,40} |On branch |HEAD detached|## \S| \S.*\| +(?:\d|Bin)"
    r"|(?:[MADRCU][ MADRCU]| [MADRCU]|\?\?) \S|diff --git |@@ -|\S+:\d+: (?:trailing|space|new blank|left)"
)
_SOURCE = lazy(
    r"(?:def|class|func|fn|function|import|from|export|package|pub|const|impl) |[}\])`]{1,3};?$| *\d+\t"
    r"|(?!PASS|FAIL|OK)[A-Z_]{3,20};?$|</\w+>$|end$"
    r"""|.*(?:"{3}|'{3}|`|"#)[;,)]*(?:\.\w+\(\))?$"""
)
_SHOWS_NO_LOG = frozenset(
    "git ls find tree wc pwd which stat du df ps pip go coverage date whoami uname".split()
)
_BUILD_FILES = ("Makefile", "Dockerfile", "Gemfile", "requirements.txt", "CMakeLists.txt")
_MAY_BE_A_LOG = frozenset(
    ["", *".log .out .txt .md .rst .tap .snap .view .golden .expected .stdout .stderr".split()]
)
_HOST_LINES = 8  # that a host may have put before the output; it puts fewer after it
_SHORTEST_RUN = 10
_LOOK_AHEAD = 40
_MOST_DOUBTED = 500  # lines
_MOST_GUESSED = 800
_END_LINES = 10_000


def logs_in(lines: list[str], steps: list[Step], crowded: bool) -> list[range]:
    """The lines that surely come from the steps that aren't products.

    Of `crowded` output something must go, and then the likely border serves a product better than none.
    """
    if crowded:
        likely = _logs(lines, steps, guess=True)
        # Many lines that aren't a runner's are rather a log of some other tool.
        if likely and len(lines) - sum(map(len, likely)) <= _MOST_GUESSED:
            return likely
    return _logs(lines, steps, guess=False)


def _logs(lines: list[str], steps: list[Step], guess: bool) -> list[range]:
    work = [index for index, step in enumerate(steps) if step.role != PRODUCT]
    before, between, after = steps[: work[0]], steps[work[0] : work[-1]], steps[work[-1] + 1 :]
    if any(step.role == PRODUCT for step in between):
        # A source file may quote a whole log, and nothing shows where it lies among these lines.
        is_safe = all(_shows_no_log(step) and not step.path for step in steps if step.role == PRODUCT)
        return _sessions(lines) if guess else _runs_of_runners(_ends(lines)) if is_safe else []
    lines = _ends(lines)
    start = _log_start(lines, before, guess) if before else 0
    end = start + _log_end(lines[start:], after, guess) if after else len(lines)
    # An unknown command may print anything, so beside a product only a runner's lines make it a log.
    is_log = all(steps[index].role == BY_PRODUCT for index in work) or any(
        map(_RUNNER.match, lines[start:end])
    )
    return [range(start, end)] if start < end and is_log else []


def runners_own(lines: list[str], steps: list[Step]) -> range:
    """Where unknown commands stand before or after a test run, the lines from its opening to its summary."""
    start, end = 0, len(lines)
    if {step.role for step in steps} != {BY_PRODUCT, UNKNOWN}:
        return range(start, end)
    lines = _ends(lines)
    if steps[0].role == UNKNOWN:
        start = next((at for at, line in enumerate(lines) if line and _OPENING.match(line)), start)
    if steps[-1].role == UNKNOWN:
        end = next((at + 1 for at in reversed(range(start, end)) if _CLOSING.match(lines[at])), end)
    return range(start, end)


def _ends(lines: list[str]) -> list[str]:
    """The lines without colour. In the middle of huge output they are blank, and so tell nothing."""
    middle = range(_END_LINES, len(lines) - _END_LINES)
    ends = [
        ANSI.sub("", line[:300]) for line in lines[: middle.start] + lines[max(middle.start, middle.stop) :]
    ]
    return ends[: middle.start] + [""] * len(middle) + ends[middle.start :]


def _shows_no_log(step: Step) -> bool:
    """Whether no line of the step's output could be taken for a runner's."""
    if step.path:
        return suffix(step.path) not in _MAY_BE_A_LOG or step.path.endswith(_BUILD_FILES)
    if "--version" in step.argv:
        return True
    if step.of_log:
        return False
    # `git show REV:FILE` prints a file.
    return bool(step.type) or (step.argv[0] in _SHOWS_NO_LOG and not any(":" in word for word in step.argv))


def _most_lines(steps: list[Step]) -> int | None:
    counts = [step.most_lines for step in steps if step.most_lines]
    return sum(counts) if len(counts) == len(steps) else None


def _log_start(lines: list[str], before: list[Step], guess: bool) -> int:
    """The first runner's line after all that may be a product's, or after the most that those print."""
    runners = [
        at for at, line in enumerate(lines) if line and _RUNNER.match(line) and not _NUMBERED.match(line)
    ]
    start = len(lines)
    if (most := _most_lines(before)) is not None:
        sure = most + _HOST_LINES
        start = min(start, next((at for at in runners if sure <= at < sure + _LOOK_AHEAD), sure))
    if runners and (guess or all(map(_shows_no_log, before))):
        last = _last_of_products(lines, runners[-1], before)
        later = [at for at in runners if at > last]
        openings = [at for at in later[:_MOST_DOUBTED] if _OPENING.match(lines[at])]
        start = min([start, *(openings or later)[:1]])
    return start


def _last_of_products(lines: list[str], end: int, steps: list[Step]) -> int:
    """The last line before `end` that one of these steps may have printed, or -1."""
    # Every line of a search has its number, so it quotes none. And a log names places in the same way.
    steps = [step for step in steps if step.type != "search"]
    last = max([at for at in range(end) if lines[at] and _is_a_products(lines[at], steps)], default=-1)
    while last >= 0 and last + 1 < len(lines) and lines[last + 1][:1] in (" ", "+", "-", "\\"):
        last += 1  # the rest of a hunk or a function
    return last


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


def _log_end(lines: list[str], after: list[Step], guess: bool) -> int:
    """The line after the last runner's line that comes before any product."""
    most = _most_lines(after)
    end = 0 if most is None else max(0, len(lines) - most - _HOST_LINES // 2)
    if not (guess or all(map(_shows_no_log, after))):
        return end
    first = next((at for at, line in enumerate(lines) if line and _is_a_products(line, after)), len(lines))
    if first < len(lines) and all(map(_has_known_start, after)):
        return max(end, first)
    runners = [at for at in range(first) if lines[at] and _RUNNER.match(lines[at])]
    closings = [at for at in runners[-_MOST_DOUBTED:] if _CLOSING.match(lines[at])]
    return max([end, *(at + 1 for at in (closings or runners)[-1:])])


def _has_known_start(step: Step) -> bool:
    of_git = step.argv[0] == "git" and {"status", "--stat", "--check"} & set(step.argv)
    return step.type in ("diff", "search") or bool(of_git)


def _sessions(lines: list[str]) -> list[range]:
    """Each run, from its first line of a runner to its summary."""
    sessions: list[range] = []
    start = None
    for at, line in enumerate(lines):
        line = ANSI.sub("", line[:300]) if "\x1b" in line else line
        if start is None and _RUNNER.match(line):
            start = at
        if start is not None and _CLOSING.match(line):
            if sessions and start - sessions[-1].stop < _SHORTEST_RUN:
                start = sessions.pop().start  # one run may have a summary for each package
            sessions.append(range(start, at + 1))
            start = None
    return sessions if start is None else [*sessions, range(start, len(lines))]


def _runs_of_runners(lines: list[str]) -> list[range]:
    runs = []
    at = 0
    for is_runner, run in groupby(lines, lambda line: bool(_RUNNER.match(line))):
        size = len(list(run))
        if is_runner and size >= _SHORTEST_RUN:
            runs.append(range(at, at + size))
        at += size
    return runs
