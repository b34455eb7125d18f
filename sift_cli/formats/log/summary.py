"""What a test runner or a build said about its own result."""

from __future__ import annotations

from sift_cli.core.patterns import lazy
from sift_cli.core.render import FOOTER_START
from sift_cli.core.source import Source
from sift_cli.formats.log.clean import Cleaned
from sift_cli.formats.log.kinds import reports_failure

_RESULT = lazy(
    r"(?m)^[\s=ℹ#✖!]*(?:\[\w+\] )?(?:"
    r"(?:(?:Tests?|Test (?:Suites|Files)):? +|Found |Summary \[.*\] \d+ tests? run: )?\d+ (?:passed|failed|passing|failing|errors?|problems?|examples?|runs|tests?)\b"
    r"|(?:pass|fail) \d+$|test result: |Tests(?: run)?: \d|\d+% tests passed|OK(?: \(|$)|FAILED(?: \(|$)|ok  ?\t|FAIL(?:\t|$)|PASS$"
    r"|BUILD (?:SUCCESS|FAIL)|Result: (?:PASS|FAIL)|(?:Passed|Failed)! |g?make(?:\[\d+\])?: \*\*\* |error: could not compile"
    r"|ninja: build stopped|Success: no issues|congratulations :\)|evaluation failed :\().*"
)
_FAILING = lazy(
    r"(?m)^\s*(?:(?:FAILED|ERROR) (\S+\.py(?:::\S.*?)?)(?: - .*)?|(\S+::\S+) (?:FAILED|ERROR)\b.*|--- FAIL: (\S+).*"
    r"|(?:FAIL|ERROR): (\S+ \(\S+\)).*|test (.+) \.\.\. FAILED|● (?!Console)(.+)|not ok \d+ -? ?(.+)|FAIL  (\S+ > .+)"
    r"|\d+ - (\S+) \((?:Failed|SEGFAULT|Timeout)\)|(\S+ > .+) FAILED|\[ERROR\] +(\S+) .*<<< \w+!|rspec (\S+) #.*)$"
)
_TAIL = 1 << 18


class Summary:
    def __init__(self, failed: bool, line: str, failing: list[str]) -> None:
        self.failed = failed
        self.line = line
        self.failing = failing


def summarise(text: str) -> Summary | None:
    """From raw output or a view of it. If several runs or suites report, one failure makes it failed."""
    rows = Cleaned(Source.of(text[-_TAIL:])).rows
    clean = "\n".join([row[:500] for row in rows if row.strip() and not row.startswith(FOOTER_START)])
    results = [line.strip("= \n") for line in _RESULT.findall(clean)]
    if not results:
        return None
    red = [line for line in results if reports_failure(line)]
    counted = [line for line in red or results if any(map(str.isdigit, line)) and "***" not in line]
    failing = dict.fromkeys("".join(groups) for groups in _FAILING.findall(clean)) if red else {}
    return Summary(bool(red), (counted or red or results)[-1], list(failing))
