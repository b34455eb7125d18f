"""Build, test and server logs, and any other output that no format claims."""

from __future__ import annotations

from sift_cli.core.detect import Sample
from sift_cli.core.plan import Job, Plan
from sift_cli.core.source import Source

# Phrases that tools print and that documents, code and data rarely start a line with.
_RUNNER_LINES = (
    "travis_fold:", "travis_time:", "##[group]", "##[error]", "section_start:", "Traceback (most recent",
    "============================= test session", "=== RUN ", "--- FAIL: ", "--- PASS: ", "test result: ",
    "make: ", "make[", "npm ERR! ", "npm error ", "npm warn ", "npm WARN ", "npm http ", "Test Suites: ",
    "[INFO] ", "[ERROR] ", "> Task :", "   Compiling ", "Collecting ", "Requirement already satisfied",
    "Reading package lists", "Cloning into ", "error[E", "-- Detecting ", "TAP version ", "FAILED ",
    "Exception in thread ", "goroutine ", "Author: ", "Setting up ", "ok  \t", "PASS ", "FAIL ",
)  # fmt: skip
_LEVELS = frozenset("TRACE DEBUG INFO NOTICE WARN WARNING ERROR FATAL PASSED FAILED".split())
_BRACKETS = str.maketrans("[]", "  ")
_DOCUMENTS = frozenset(".md .rst .csv .tsv .py .js .ts .go .rs .java .c .h .cpp .sh .yml .yaml .toml".split())


def recognise(sample: Sample) -> bool:
    """Only the sure signs. Whatever no later format wants is a log too."""
    if sample.suffix == ".log":
        return True
    if sample.suffix in _DOCUMENTS or "\n```" in sample.text:
        return False
    lines = sample.lines[:60] + sample.lines[60:][-30:]
    signs = sum([line.startswith(_RUNNER_LINES) for line in lines])
    if signs >= 2 or (signs and lines[0].startswith(_RUNNER_LINES)) or "Z ##[group]" in sample.text[:4096]:
        return True
    levels = sum([not _LEVELS.isdisjoint(line[:200].translate(_BRACKETS).split()[:6]) for line in lines])
    return levels > len(lines) * 0.5


def plan(source: Source, job: Job) -> list[Plan]:
    from sift_cli.formats.log.planner import plan_log

    return [plan_log(source, job)]
