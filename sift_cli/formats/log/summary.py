"""What a test runner or a build said about its own result."""

from __future__ import annotations

from sift_cli.core.footer import is_footer
from sift_cli.core.patterns import lazy
from sift_cli.core.source import Source
from sift_cli.formats.log.clean import Cleaned
from sift_cli.formats.log.kinds import reports_failure

# The starts of lines in which runners and builds give their result.
_RESULTS = (
    r"(?:Tests?|Test Suites|Test Files):? +\d",
    r"(?:Found |Summary \[.*\] )?\d+ (?:(?:pass|fail)(?:ed|ing)|(?:error|problem|example|run|test)s?)\b",
    r"(?:pass|fail) \d+$",
    r"test result: |Tests run: \d|\d+% tests passed|Result: (?:PASS|FAIL)|(?:Passed|Failed)! ",
    r"Ran \d+ tests? in \S+\nOK|OK \(\d+ tests?|FAILED(?: \(|$)|ok  ?\t|FAIL(?:\t|$)",
    r"error: (?:test failed|\d+ targets? failed)",
    r"BUILD FAIL|g?make(?:\[\d+\])?: \*\*\* |error: could not compile|ninja: build stopped",
)
_RESULT = lazy(rf"(?m)^[ \t=ℹ#✖!]*(?:\[\w+\] )?(?:{'|'.join(_RESULTS)}).*")
_NOTHING_RAN = ("Ran 0 tests", "no tests ran", "[no tests to run]", "! KeyboardInterrupt !")
_FAILED_COUNT = lazy(r"\b(\d{1,9}) (?:failed|errors?|failures?)\b|[( ](?:failures|errors)=(\d{1,9})")
# Lines that name a failing test.
_FAILURES = (
    r"(?:FAILED|ERROR) (\S+\.py(?:::\S.*?)?)(?: - .*)?",
    r"(\S+::\S+) (?:FAILED|ERROR)\b.*",
    r"(?:FAIL|ERROR): (\S+ \(\S+\)).*",
    r"--- FAIL: (\S+).*",
    r"test (.+) \.\.\. FAILED",
    r"● (?!Console)(.+)",
    r"FAIL  (\S+ > .+)",
    r"not ok \d+ -? ?(.+)",
    r"\d+ - (\S+) \((?:Failed|SEGFAULT|Timeout)\)",
    r"(\S+ > .+) FAILED",
    r"\[ERROR\] +(\S+) .*<<< (?:FAILURE|ERROR)!",
    r"rspec (\S+) #.*",
)
_FAILING = lazy(rf"(?m)^[ \t]*(?:{'|'.join(_FAILURES)})$")
_TAIL = 1 << 18


class Summary:
    def __init__(self, failed: bool, line: str, failing: list[str]) -> None:
        self.failed = failed
        self.line = line
        self.failing = failing

    @property
    def all_named(self) -> bool:
        """Whether `failing` has as many tests as the line counts."""
        return (
            0 < sum(int("".join(groups)) for groups in _FAILED_COUNT.findall(self.line)) <= len(self.failing)
        )


def summarise(text: str) -> Summary | None:
    """From raw output or a view of it. One failed suite makes it failed, and no tests is no result."""
    rows = Cleaned(Source.of(text[-_TAIL:])).rows
    clean = "\n".join([row[:500] for row in rows if row.strip() and not is_footer(row)])
    results = [line.strip("= \n").replace("\n", ": ") for line in _RESULT.findall(clean)]
    red = [line for line in results if reports_failure(line.replace("expected failures", ""))]
    if not results or (not red and any(map(clean.__contains__, _NOTHING_RAN))):
        return None
    counted = [line for line in red or results if any(map(str.isdigit, line)) and "***" not in line]
    failing = dict.fromkeys("".join(groups) for groups in _FAILING.findall(clean)) if red else {}
    return Summary(bool(red), (counted or red or results)[-1], list(failing))
