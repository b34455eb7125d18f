from sift_cli.core.plan import Span, Unit
from sift_cli.core.ranking import Query


def query_units(lines: list[str], query: Query) -> list[Unit]:
    return []


def error_rows(lines: list[str]) -> list[int]:
    return [i for i, line in enumerate(lines) if "error" in line.lower()]


def focus(line: str) -> list[Span] | None:
    return None
