"""Add the record up, by day, command and type."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from datetime import date

from sift_cli.core.storage import Stash
from sift_cli.stats import record
from sift_cli.stats.usage import Reported

NO_COMMAND = "(pipe or file)"
UNKNOWN = "(unknown)"  # a retrieval whose view isn't in the record


@dataclass
class Tally:
    outputs: int = 0
    outputs_retrieved: int = 0
    retrievals: int = 0
    tokens_in: int = 0
    tokens_host_cut: int = 0
    tokens_out: int = 0
    tokens_retrieved: int = 0

    @property
    def tokens_saved(self) -> int:
        return self.tokens_in - self.tokens_host_cut - self.tokens_out - self.tokens_retrieved

    @property
    def share_saved(self) -> float | None:
        """Of what the reader would have got without sift."""
        without_sift = self.tokens_in - self.tokens_host_cut
        return self.tokens_saved / without_sift if without_sift else None

    def as_dict(self) -> dict[str, int]:
        return asdict(self) | {"tokens_saved": self.tokens_saved}


class Summary:
    """A retrieval counts on its own day, against the command and type of the latest view of its key."""

    def __init__(self, stash: Stash, since: date = date.min) -> None:
        self.total = Tally()
        self.by_day: defaultdict[str, Tally] = defaultdict(Tally)
        self.by_command: defaultdict[str, Tally] = defaultdict(Tally)
        self.by_type: defaultdict[str, Tally] = defaultdict(Tally)
        self.reported = Reported()
        self.reported_by_model: defaultdict[str, Reported] = defaultdict(Reported)
        self._since = since
        self._origins: dict[str, tuple[str, str]] = {}
        self._unretrieved: set[str] = set()
        for line in sorted(_lines(stash), key=lambda line: line.partition("\t")[0]):
            try:
                self._add(line.split("\t"))
            except (ValueError, OverflowError, OSError):
                continue  # cut short by a full disk

    def _add(self, fields: list[str]) -> None:
        moment, event, key, *rest = fields
        day = date.fromtimestamp(int(moment))
        if event == record.VIEW:
            command, type, *counts = rest
            tokens_in, host_cut, tokens_out = map(int, counts)
            self._origins[key] = command or NO_COMMAND, type
            for tally in self._tallies(day, key):
                self._unretrieved.add(key)
                tally.outputs += 1
                tally.tokens_in += tokens_in
                tally.tokens_host_cut += host_cut
                tally.tokens_out += tokens_out
        elif event == record.RETRIEVAL:
            (tokens,) = map(int, rest)
            for tally in self._tallies(day, key):
                if key in self._unretrieved:
                    tally.outputs_retrieved += 1
                tally.retrievals += 1
                tally.tokens_retrieved += tokens
            self._unretrieved.discard(key)
        elif event == record.USAGE and day >= self._since:
            self.reported.add(rest)
            self.reported_by_model[key or UNKNOWN].add(rest)

    def _tallies(self, day: date, key: str) -> list[Tally]:
        if day < self._since:
            return []
        command, type = self._origins.get(key, (UNKNOWN, UNKNOWN))
        return [self.total, self.by_day[day.isoformat()], self.by_command[command], self.by_type[type]]

    def tables(self) -> dict[str, list[tuple[str, Tally]]]:
        retrieved = [row for row in self.by_command.items() if row[1].retrievals]
        return {
            "by_day": sorted(self.by_day.items()),
            "by_command": sorted(self.by_command.items(), key=lambda row: -row[1].tokens_saved),
            "by_type": sorted(self.by_type.items(), key=lambda row: -row[1].tokens_saved),
            "most_retrieved": sorted(retrieved, key=lambda row: -row[1].retrievals),
        }

    def as_dict(self) -> dict[str, object]:
        labels = {"by_day": "day", "by_type": "type"}
        tables = {
            table: [{labels.get(table, "command"): name} | tally.as_dict() for name, tally in rows]
            for table, rows in self.tables().items()
        }
        figures = {"estimate": True, "total": self.total.as_dict(), **tables}
        if self.reported.requests:
            models = [{"model": name} | each.as_dict() for name, each in self.reported_by_model.items()]
            figures["proxy"] = self.reported.as_dict() | {"by_model": models}
        return figures


def _lines(stash: Stash) -> Iterator[str]:
    for path in record.paths(stash):
        for name in (path + record.OLDER, path):
            try:
                with open(name, encoding="utf-8", errors="replace") as file:
                    yield from (line[:-1] for line in file if line.endswith("\n"))
            except FileNotFoundError:
                continue
