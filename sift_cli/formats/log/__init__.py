"""Build, test and server logs, and any other output that no format claims."""

from __future__ import annotations

from operator import methodcaller

from sift_cli.core.detect import Sample
from sift_cli.core.patterns import ANSI, lazy
from sift_cli.core.plan import Job, Plan
from sift_cli.core.source import Source
from sift_cli.formats.log.runners import is_work_banner

# Phrases that tools print and that documents, code and data rarely start a line with.
_RUNNER_LINES = (
    "travis_fold:", "travis_time:", "##[group]", "##[error]", "section_start:", "Traceback (most recent",
    "============================= test session", "=== RUN ", "--- FAIL: ", "--- PASS: ", "test result: ",
    "make: ", "make[", "npm ERR! ", "npm error ", "npm warn ", "npm WARN ", "npm http ", "Test Suites: ",
    "[INFO] ", "[ERROR] ", "> Task :", "   Compiling ", "Collecting ", "Requirement already satisfied",
    "Reading package lists", "Cloning into ", "error[E", "-- Detecting ", "TAP version ", "FAILED ",
    "Exception in thread ", "goroutine ", "Author: ", "Setting up ", "ok  \t", "PASS ", "FAIL ",
    "Terraform will perform", "Terraform used the", "OpenTofu will perform", "Fatal Python error",
    "Buildfile: ", "not ok ", "ok 1 ", "ok 2 ",
)  # fmt: skip
# One of these is enough.
_SURE_LINES = (
    "--- FAIL: ", "=== RUN   ", " RUN  v", " Test Files  ", "Test Suites: ", "test result: ",
    "FAILED (failures=", "FAILED (errors=", "⎯⎯⎯⎯", " ELIFECYCLE ", "ok  \t", "FAIL\t",
    "✘ [ERROR] ", "▲ [WARNING] ", "  × Formatter would have ", "error during build:",
    "     Failure/Error: ", "Run options: ",
)  # fmt: skip
_LEVELS = frozenset("TRACE DEBUG INFO NOTICE WARN WARNING ERROR FATAL PASSED FAILED".split())
_RUNNER_MARKS = (
    ": error",
    ": warning",
    " HTTP/1",
    " passed",
    " failed",
    "^^",
    " warning  ",
    " error  ",
    " error MD",
    ": undefined reference",
)
_DIAGNOSTIC = lazy(
    r'[\d)]: (?:error|warning)[: ]| HTTP/1\.1" \d|[|│] +\^\^|\d (?:passed|failed)(?:, \d| in \d)'
    r"|\d:\d+  +(?:error|warning)  |:\d+ error MD\d|(?:: error|\)): undefined reference to "
)
_TICKS = (" ✓ ", " ✔ ")
_FEWEST_DOTS, _FEWEST_NESTED_TICKS = 10, 8
_TIME_MARKS = "T.Z "
_EARLY_SIGNS = ("Z ##[group]", ": Refreshing state... [id=")
_TASK_STARTS = (": cache miss, executing ", ": cache hit, ", ": cache bypass, ")  # Turborepo
_DOCUMENTS = frozenset(".md .rst .csv .tsv .py .js .ts .go .rs .java .c .h .cpp .sh .yml .yaml .toml".split())


def recognise(sample: Sample) -> bool:
    """Only the sure signs. Whatever no later format wants is a log too."""
    if sample.suffix == ".log":
        return True
    if sample.suffix in _DOCUMENTS or ("`" in sample.text and "\n```" in sample.text):
        return False
    lines = sample.lines[:40] + sample.lines[40:][-20:]
    if "\x1b" in sample.text or "^[[" in sample.text:
        lines = ANSI.sub("", "\n".join(lines).replace("^[[", "\x1b[")).split("\n")
    if any(map(methodcaller("startswith", _SURE_LINES), lines)):
        return True
    signs = sum(map(methodcaller("startswith", _RUNNER_LINES), lines))
    if (
        signs >= 2
        or lines[0].startswith(_RUNNER_LINES)
        or any(map(sample.text[:4096].__contains__, _EARLY_SIGNS))
    ):
        return True
    if any(map(is_work_banner, lines[:4])) or any(map(sample.text[:4096].__contains__, _TASK_STARTS)):
        return True
    return _is_dotted(lines[0]) or _is_saved_job(lines[0]) or _has_levels(lines) or _has_results(lines, signs)


def _is_dotted(line: str) -> bool:
    """A runner's dot for each test, and a letter for some."""
    return len(line) >= _FEWEST_DOTS and "." in line and not line.strip(".FEsS*x")


def _is_saved_job(line: str) -> bool:
    """A job, a step, and then the runner's time with its seven decimals."""
    time = line.split("\t", 2)[-1].lstrip("\ufeff")
    return "\t" in line and time[10:11] + time[19:20] + time[27:29] == _TIME_MARKS


def _has_levels(lines: list[str]) -> bool:
    spread = [line[:120] for line in lines[:: len(lines) // 12 + 1] if "\t" not in line]
    words = [line.replace("[", " ").replace("]", " ").split()[:6] for line in spread]
    return sum([not _LEVELS.isdisjoint(first) for first in words]) > max(len(spread), 6) * 0.5


def _has_results(lines: list[str], signs: int) -> bool:
    text = "\n".join(lines)
    if sum(map(text.count, _TICKS)) * 2 > len(lines) > 20 and "| " not in text:
        return True
    if sum([text.count(f"   {tick}") for tick in _TICKS]) >= _FEWEST_NESTED_TICKS and "| " not in text:
        return True  # among their suites' headings
    return any(map(text.__contains__, _RUNNER_MARKS)) and signs + len(_DIAGNOSTIC.findall(text)) >= 2


def plan(source: Source, job: Job) -> list[Plan]:
    from sift_cli.formats.log.planner import plan_log

    return plan_log(source, job)
