"""What a test runner or a build said about its own result."""

from __future__ import annotations

from sift_cli.core.footer import is_footer
from sift_cli.core.source import Source
from sift_cli.formats.log import runners
from sift_cli.formats.log.classify import reports_failure
from sift_cli.formats.log.clean import Cleaned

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
            0
            < sum(int("".join(groups)) for groups in runners.FAILED_COUNT.findall(self.line))
            <= len(self.failing)
        )


def summarise(text: str) -> Summary | None:
    """From raw output or a view of it. One failed suite makes it failed, and no tests is no result."""
    rows = Cleaned(Source.of(text[-_TAIL:])).rows
    clean = "\n".join([row[:500] for row in rows if row.strip() and not is_footer(row)])
    results = [line.strip("= \n").replace("\n", ": ") for line in runners.RESULT.findall(clean)]
    red = [line for line in results if reports_failure(line.replace(runners.EXPECTED, ""))]
    if not results or (not red and any(map(clean.__contains__, runners.NOTHING_RAN))):
        return None
    counted = [
        line for line in red or results if any(map(str.isdigit, line)) and runners.MAKE_GAVE_UP not in line
    ]
    failing = dict.fromkeys("".join(groups) for groups in runners.FAILING.findall(clean)) if red else {}
    return Summary(bool(red), (counted or red or results)[-1], list(failing))
