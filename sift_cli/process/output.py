"""Collect input as it arrives, and print views of it."""

from __future__ import annotations

import gc
import os

from sift_cli.core.errors import SiftError, StashError
from sift_cli.core.faults import tolerate
from sift_cli.core.intake import INPUT_LIMIT, MEMORY_LIMIT, MIN_BYTES, Intake, write_all
from sift_cli.core.source import encode
from sift_cli.core.storage import Stash
from sift_cli.process.progress import Progress

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

    from sift_cli.core.options import Options
    from sift_cli.core.pipeline import Outcome

    Prepare = Callable[[], Options | None]

PROMPT_BYTES = 2048
VIEW_QUIET = 10.0
_ENDING_BYTES = 1 << 16
_WORTH_SKIMMING_AHEAD = 2 * MEMORY_LIMIT


def emit(data: bytes) -> None:
    """Write to stdout, unbuffered, even if a child has made it non-blocking."""
    Progress.erase()
    view = memoryview(data)
    while view:
        try:
            view = view[os.write(1, view) :]
        except BlockingIOError:
            import select

            select.select([], [1], [])


def warn(message: str) -> None:
    """One line on stderr. A name in it may hold anything, so control characters become spaces."""
    Progress.erase()
    line = "".join([sign if sign.isprintable() else " " for sign in message])
    try:
        write_all(2, encode(f"sift: {line}\n"))
    except OSError:
        pass  # there is nowhere left to say it


class Output:
    """One input. `flush` prints what is new; its line numbers and key are those of the whole input.

    `prepare` gives the options when there is something to shorten, or None to pass it through.
    `observe` is told of each outcome; of those under 512 bytes only with `observe_small`.
    `present` prints in the view's place, given the outcome and the bytes that it covers.
    With `bursts`, each flush starts a new input. Unless `counted`, it stays out of `sift stats`.
    """

    def __init__(
        self,
        prepare: Prepare,
        stash: Stash,
        observe: Callable[[Outcome], None] | None = None,
        present: Callable[[Outcome, Iterator[bytes]], None] | None = None,
        *,
        bursts: bool = False,
        observe_small: bool = False,
        counted: bool = True,
    ) -> None:
        self._prepare = prepare
        self._stash = stash
        self._observe = observe
        self._present = present
        self._observe_small = observe_small
        self._counted = counted
        self.bursts = bursts
        self.intake = Intake(spooler=stash.spool)
        self.printed = 0  # bytes that are printed, or covered by a view
        self.overflow = 0  # bytes past the limit
        self._ending = b""  # the last of those
        self._passing = False
        self._in_printed_line = False
        self._line_start = 0  # of the last, unfinished line
        self._settled = 0  # where the next view starts
        self._early_options: Options | None = None
        self._skim_past = _WORTH_SKIMMING_AHEAD  # bytes; each type has its own limit

    def __enter__(self) -> Output:
        gc.enable()
        return self

    def __exit__(self, *_: object) -> None:
        self.intake.close()

    @property
    def pending(self) -> int:
        return self.intake.size - self.printed

    def view_due(self, first_unprinted: float, last_read: float) -> float:
        """When, on the monotonic clock, a stream that is past its prompt gets an interim view."""
        return last_read + VIEW_QUIET

    def add(self, chunk: bytes) -> None:
        if self.intake.size <= MEMORY_LIMIT < self.intake.size + len(chunk) and self._is_left_alone():
            self._pass_through()  # so it is neither written to disk nor cut at the limit
        if self._passing:
            return emit(chunk)
        room = INPUT_LIMIT - self.intake.size
        if len(chunk) > room:
            self.overflow += len(chunk) - room
            self._ending = (self._ending + chunk[room:])[-_ENDING_BYTES:]
            chunk = chunk[:room]
        if self._in_printed_line and (end := chunk.find(b"\n", 0, PROMPT_BYTES) + 1):
            # The rest of a line that was printed as a prompt.
            self._store(chunk[:end])
            self.print_as_is()
            return self.add(chunk[end:])
        self._store(chunk)
        return self._skim_ahead() if self.intake.size > self._skim_past else None

    def _skim_ahead(self) -> None:
        self._skim_past *= 2
        if self._early_options and not (self.printed or self.bursts or self.intake.ahead):
            from sift_cli.engine.shorten import skim_ahead

            try:
                skim_ahead(self.intake, self._early_options, self._stash)
            except SiftError:
                pass  # bad options, which the view will report
            except Exception as error:
                tolerate(error)

    def _store(self, chunk: bytes) -> None:
        if end := chunk.rfind(b"\n") + 1:
            self._line_start = self.intake.size + end
        self._in_printed_line = self._in_printed_line and self.pending < PROMPT_BYTES
        try:
            self.intake.add(chunk)
        except StashError as error:
            if not self._present:  # which must print one value, so then memory holds the rest
                warn(f"{error}; passing the input through")
                self._pass_through()

    def _is_left_alone(self) -> bool:
        if self._present or self._passing:
            return False
        self._early_options = self._prepared()
        return self._early_options is None

    def _prepared(self) -> Options | None:
        """Whatever goes wrong here must not cost a command its output."""
        try:
            return self._prepare()
        except StashError as error:
            warn(f"{error}; passing the input through")
        except SiftError:
            pass  # a bad config file, which `sift doctor` reports
        except Exception as error:
            tolerate(error)
        return None

    def _pass_through(self) -> None:
        self.print_as_is()
        self._passing = True

    def print_as_is(self) -> None:
        for chunk in self.intake.chunks(self.printed):
            emit(chunk)
        self._mark_printed()
        self._in_printed_line = self._line_start < self.printed

    def _mark_printed(self) -> None:
        self.printed, self._settled = self.intake.size, self._line_start

    def flush(self, status: int | None = None, final: bool = False) -> None:
        self.intake.finished = final or self.bursts
        if final:
            gc.disable()  # until the next input: a view makes many objects, and little garbage
        if self.pending or (self._present and final and not self.bursts):
            self._print_view(status)
        if self.overflow and final and self._present:
            warn(f"{self.overflow} bytes past the limit of 2 GiB are neither shown nor stored")
        elif self.overflow and final:
            ending = self._ending.partition(b"\n")[2].splitlines(keepends=True)[-40:] or [self._ending]
            shown = b"".join(ending)[-4096:]
            emit(f"[... {self.overflow - len(shown)} bytes past the limit, not stored]\n".encode() + shown)
        if self.bursts and not self._passing:
            self.intake.close()
            self.intake = Intake(spooler=self._stash.spool)
            self.printed = self._settled = self._line_start = 0

    def _print_view(self, status: int | None) -> None:
        # Most commands print little, and that needs none of the engine's imports.
        wanted = self.pending >= MIN_BYTES or self._observe_small or self._present
        options = self._prepared() if wanted else None
        if options is None and not self._present:
            return self.print_as_is()
        from sift_cli.core.options import NOTHING, Options
        from sift_cli.engine.shorten import shorten
        from sift_cli.stash import latest

        left_alone = options is None
        options = options.replace(status=status) if options else Options(may_go=NOTHING, budget=0)
        outcome = shorten(self.intake, options, self._stash, self._settled, self._counted and not left_alone)
        if left_alone:
            outcome.reason = "sift is switched off, or leaves this command's output alone"
        latest.note(self._stash, outcome.stash_key, options.program or outcome.type)
        if outcome.problem:
            warn(f"{outcome.problem}; passing the input through")
        if self._present:
            self._present(outcome, self.intake.chunks(self._settled))
            self._mark_printed()
        elif outcome.view:
            emit((b"\n" if self._in_printed_line else b"") + encode(outcome.view.text))
            self._mark_printed()
            self._in_printed_line = False
        else:
            self.print_as_is()
        return self._observe(outcome) if self._observe else None
