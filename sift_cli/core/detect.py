"""Name the content type of some input."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Iterable, Sequence
from types import ModuleType

from sift_cli.core.earlier import Earlier
from sift_cli.core.faults import tolerate
from sift_cli.core.origin import BY_PRODUCT, Step, role_of
from sift_cli.core.plan import Job, Plan
from sift_cli.core.source import Source, is_binary

SAMPLE = 1 << 16
PARSE_LIMIT = 64 << 20
_MOST_LOG_LINES = 100_000  # a log with more is skimmed, whatever its size
_COPIES = (".sample", ".example", ".dist", ".default", ".orig", ".bak")  # of `app.conf.sample`


class Sample:
    """The start of an input, with LF line ends. `suffix` is its file name's, in lower case."""

    def __init__(self, text: str, path: str | None = None) -> None:
        self.complete = len(text) <= SAMPLE
        self.text = text[:SAMPLE].replace("\r\n", "\n")
        self.lines = self.text.split("\n")
        if len(self.lines) > 1 and not (self.complete and self.lines[-1]):
            self.lines.pop()
        self.name = os.path.basename(path or "")
        stem, suffix = os.path.splitext(self.name.lower())
        self.suffix = os.path.splitext(stem)[1] if suffix in _COPIES else suffix


class Format:
    """A content type. Its module has `recognise(sample)` and `plan(source, job)`, and loads on use.

    Input of more than `limit` bytes is skimmed, not loaded. So is input over `unasked_limit` where nobody
    asked for a view or gave a query: a format sets that if its layout would then show only the start.
    """

    def __init__(self, name: str, module: str, limit: int = PARSE_LIMIT, unasked_limit: int = 0) -> None:
        self.name = name
        self.module = module
        self.limit = limit
        self.unasked_limit = unasked_limit or limit

    def _loaded(self) -> ModuleType:
        __import__(self.module)  # `importlib` would cost two imports more
        return sys.modules[self.module]

    def recognise(self, sample: Sample) -> bool:
        return bool(self._loaded().recognise(sample))

    def plan(self, source: Source, job: Job) -> list[Plan]:
        """Under `job.whole`, a layout that leaves out more than noise is made again, without loss."""
        plans: list[Plan] = self._loaded().plan(source, job)
        if not job.whole or job.lossless or not any(plan.loses_content for plan in plans):
            return plans
        plans = self.plan(source, job.without_loss())
        return [Plan(source)] if any(plan.omits for plan in plans) else plans


class Formats:
    """The formats in the order that they are tried, and what takes the input that none of them can."""

    def __init__(
        self,
        ordered: Sequence[Format],
        *,
        default: str,
        compound: str,
        like_logs: Sequence[str],
        fallback: Format,
        skim: Callable[[Iterable[bytes | str], Job, int], Source],
        changes: Callable[[str, Source, Earlier, float], Plan | None],
    ) -> None:
        self.by_name = {format.name: format for format in ordered}
        self.default = default
        self.compound = compound  # it splits the output of several commands
        self.fallback = fallback
        self.like_logs = like_logs  # the types that a log may be mistaken for
        self.skim = skim
        self.changes = changes  # the view for `--since` of a type that is no log

    def is_skimmed(self, type: str, head: str, size: int, unasked: bool = False) -> bool:
        """For an input of `size` bytes that starts with `head`."""
        is_dense = size > 2 * _MOST_LOG_LINES and head.count("\n") * size > _MOST_LOG_LINES * len(head)
        limit = self.by_name[type].unasked_limit if unasked else self.by_name[type].limit
        return size > limit or (type == self.default and is_dense)

    def detect(self, text: str, path: str | None = None, skip: Sequence[str] = ()) -> str:
        if is_binary(text):
            return "binary"
        sample = Sample(text, path)
        for name, format in self.by_name.items():
            try:
                if name not in skip and format.recognise(sample):
                    return name
            except Exception as error:
                tolerate(error)
        return self.default

    def detect_output(self, text: str, path: str | None, steps: Sequence[Step]) -> str:
        """Like `detect`, with what the command line says."""
        if len(steps) > 1 and role_of(steps) != BY_PRODUCT and not is_binary(text):
            return self.compound
        name = self.detect(text, path, self.like_logs if role_of(steps) == BY_PRODUCT else ())
        told = steps[0].type if len(steps) == 1 else None
        return told if name == self.default and told in self.by_name else name
