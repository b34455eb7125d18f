"""From input bytes to a view. The promises are enforced here, whatever a format does."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from itertools import chain

from sift_cli.core import envelope, exposure, tokens
from sift_cli.core.detect import SAMPLE, Format, Formats
from sift_cli.core.errors import MalformedError, SiftError, StashError
from sift_cli.core.faults import tolerate
from sift_cli.core.fit import Fitter, View
from sift_cli.core.footer import claims_to_be_view, footer, keys_in
from sift_cli.core.intake import MIN_BYTES, Intake
from sift_cli.core.options import NOTHING, Options
from sift_cli.core.plan import SMALL_TOKENS, Job, Plan
from sift_cli.core.planning import Planner, read_aside
from sift_cli.core.source import Source, decode, decoded, encode, in_utf8, is_binary
from sift_cli.core.storage import Stash

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sift_cli.core.aside import Aside

MIN_SAVED_TOKENS = 100
MIN_SAVED_SHARE = 0.15
_MOST_REWRITTEN = 3  # times the budget; no rewrite without loss makes more than that fit
_LEAST_REWRITTEN = 0.04  # of its bytes, that a rewrite without loss must save
_FLOOD_BYTES = 100  # for each token of the budget
_HEADER_BYTES, _REHEARSED_BYTES = 2048, 4096
OWN_OUTPUT = "it is sift's own output"
# Views are fitted with this costly key, so that the real one can't change what is chosen.
_ANY_KEY = "0a1b2c3d4e5f"
_BINARY = "it is binary"
_NOTHING_LOSSLESS = "no rewrite without loss is shorter"


class Outcome:
    """Without a `view` the input passes through, for `reason`. If something failed, that is a `problem`."""

    def __init__(self, type: str, tokens_in: int, view: View | None = None, key: str | None = None) -> None:
        self.type = type
        self.view = view
        self.stash_key = key
        self.changed = view is not None
        self.lossy = key is not None
        self.tokens_in = tokens_in
        self.tokens_out = view.tokens if view else tokens_in
        self.tokens_saved = self.tokens_in - self.tokens_out
        self.reason = ""
        self.problem: str | None = None


class _PassThroughError(Exception):
    """Its text is the reason."""


class Pipeline:
    """One input on its way to a view. Its first `skip` bytes are whole lines, already printed."""

    def __init__(self, intake: Intake, options: Options, formats: Formats, stash: Stash, skip: int = 0):
        if options.type and options.type != "binary" and options.type not in formats.by_name:
            raise SiftError(f"unknown type {options.type!r}; choose from {', '.join(formats.by_name)}")
        self.intake = intake
        self.options = options
        self.formats = formats
        self.stash = stash
        self.skip = skip
        self.size = intake.size - skip
        self.count = tokens.exact(options.tokenizer) if options.tokenizer else self._estimate
        self.type = "binary"
        self.tokens_in = self.size // 2
        self._skimmed = self._recounted = False
        self._aside: Aside | None = None

    def run(self) -> Outcome:
        try:
            return self._shorten(self._load())
        except UnicodeDecodeError:  # a UTF-16 mark, and then something else
            self.type, reason, problem = "binary", _BINARY, None
        except (_PassThroughError, StashError) as error:
            reason, problem = str(error), str(error) if isinstance(error, StashError) else None
        except Exception as error:
            tolerate(error)
            reason = problem = f"internal error: {error!r}"
        finally:
            self.intake.stop_ahead()
            if self._aside:
                self._aside.close()
        outcome = Outcome(self.type, self.tokens_in)
        outcome.reason, outcome.problem = reason, problem
        return outcome

    def skim_ahead(self) -> None:
        """If the input so far is one to skim, start on it. Only sift's own process may."""
        from sift_cli.core.ahead import Ahead
        from sift_cli.core.aside import has_another_core

        intake = self.intake
        if intake.spool is None or not has_another_core():
            return
        try:
            if self._start() is None and self.tokens_in > self.options.ceiling:
                intake.ahead = Ahead(intake.spool, self._skim)
                intake.ahead.earlier = self._read_earlier()
        except (_PassThroughError, UnicodeDecodeError, OSError):
            pass  # `run` will find that again

    def _start(self) -> Iterator[str] | None:
        """Find the type. Returns the text, unless it is to be skimmed."""
        options = self.options
        texts = decoded(self.intake.chunks(self.skip))
        head = next(texts, "")
        # What is already printed may hold the header that tells the type.
        start = next(decoded(self.intake.chunks()), "") if 0 < self.skip <= _HEADER_BYTES else head
        sample = (envelope.inside(start) if options.careful else start)[: SAMPLE + 1]
        self.type = options.type or self.formats.detect_output(sample, options.path, options.steps)
        if self.type == "binary" or (options.type and is_binary(head)):
            raise _PassThroughError(_BINARY)
        self._skimmed = self.formats.is_skimmed(self.type, head, self.size, self._is_unasked_flood())
        if not self._skimmed:
            return chain([head], texts)
        self.tokens_in = self._measure(head) * self.size // len(head.encode("utf-8", "replace"))
        return None

    def _skim(self, chunks: Iterator[bytes]) -> Source:
        job = Job(self.options, self.tokens_in, self._fits())
        return self.formats.skim(in_utf8(chunks), job, self._skipped_lines())

    def _load(self) -> Source:
        options = self.options
        source = None
        if texts := self._start():
            source = Source.of("".join(texts), self._skipped_lines())
            self.tokens_in = self._measure(source.text)
        if self.size < MIN_BYTES:
            raise _PassThroughError(f"it is under {MIN_BYTES} bytes")
        if source and options.is_read:
            self._recount(source)
        if options.may_go == NOTHING and self._fits() and not options.since:
            raise _PassThroughError("it is a deliberate read, and fits the budget")
        if source and self._under_cap() and self._is_own_view(source.text):
            raise _PassThroughError(OWN_OUTPUT)
        if options.lossless and not source:
            raise _PassThroughError(_NOTHING_LOSSLESS)
        ahead = None if self.skip else self.intake.ahead
        self._aside = ahead.earlier if ahead else self._read_earlier()
        return source or (
            ahead.source(self._rehearse) if ahead else self._skim(self.intake.chunks(self.skip))
        )

    def _rehearse(self) -> None:
        """While the skim ends, plan the input's last lines, which loads the code that the real plan needs."""
        if self.type == self.formats.default:
            ending = b"".join(self.intake.chunks(max(0, self.size - _REHEARSED_BYTES)))
            try:
                self.formats.by_name[self.type].plan(Source.of(decode(ending)), self._job())
            except Exception as error:
                tolerate(error)

    def _read_earlier(self) -> Aside | None:
        """Only past the budget, where the job won't change."""
        if self.options.since and not (self.options.lossless or self._fits()):
            return read_aside(self.formats, self.type, self._job(), self.options.since)
        return None

    def _is_unasked_flood(self) -> bool:
        options = self.options
        is_asked = not options.careful or options.query or options.since
        return not is_asked and self.size > _FLOOD_BYTES * options.ceiling

    def _is_own_view(self, text: str) -> bool:
        """Anyone can print a footer, so past the budget the stash must hold a longer original."""
        if not claims_to_be_view(text):
            return False
        if self._fits():
            return True
        left = self.size
        for key in set(keys_in(text)):
            for chunk in self.stash.read(key) or ():
                if (left := left - len(chunk)) < 0:
                    return True
        return False

    def _skipped_lines(self) -> int:
        lines, left = self.options.part_of[1] if self.options.part_of else 0, self.skip
        for chunk in self.intake.chunks() if left else ():
            lines += chunk.count(b"\n", 0, left)
            left -= len(chunk)
            if left <= 0:
                break
        return lines

    def _measure(self, text: str) -> int:
        return self.count(text) if self.options.tokenizer else tokens.rough(text)

    def _recount(self, source: Source) -> bool:
        """Correct the input's estimate by its language, once. Returns whether it no longer fits."""
        if self._recounted or self.options.tokenizer or not self._fits():
            return False
        self._recounted = True
        self.tokens_in = tokens.corrected(source.text, self.tokens_in, self.options.ceiling)
        return not self._fits()

    def _estimate(self, text: str) -> int:
        return tokens.corrected(text, tokens.estimate(text), self.options.ceiling)

    def _under_cap(self) -> bool:
        return not self.options.max_bytes or self.size <= self.options.max_bytes

    def _fits(self) -> bool:
        return self.tokens_in <= self.options.ceiling and self._under_cap()

    def _shorten(self, source: Source) -> Outcome:
        format = self.formats.by_name[self.type]
        # Of the formats, only logs can be read from a skim.
        if self._skimmed and self.type != self.formats.default:
            format = self.formats.fallback
        job = self._job()
        unseen = self._unseen(source, job)
        try:
            view = self._view(format, source, job, unseen)
        except StashError:
            raise
        except Exception as error:
            if not isinstance(error, MalformedError | RecursionError):
                tolerate(error)
            view = self._view(self.formats.fallback, source, job, unseen)
        _guard(view, source, unseen)
        # Most views are far within the budget, and are spared this.
        if (view.tokens > job.budget or not self._worth_it(view)) and self._recount(source):
            return self._shorten(source)
        if not self._worth_it(view):
            raise _PassThroughError(
                _NOTHING_LOSSLESS
                if self.options.lossless
                else "a view would save under 15% or under 100 tokens"
            )
        if not view.lossy:
            return Outcome(self.type, self.tokens_in, view)
        key = self.options.part_of[0] if self.options.part_of else self.stash.put(self.intake)
        ending = self._footer([choice.plan for choice in view.choices], source, key)
        if self.options.file_hints:
            view = View(view.choices, ending, self._hint_file(key), self.count)
            _guard(view, source, unseen)
        view.sign(ending)
        return Outcome(self.type, self.tokens_in, view, key)

    def _job(self) -> Job:
        options = self.options
        if options.is_read and self._fits():
            options = options.replace(query=None)
        if self._fits() and self.type != self.formats.default:
            options = options.replace(guessed_query=None)  # nothing has to go, so there is nothing to order
        job = Job(options, self.tokens_in, self._fits())
        if options.since and self.skip:
            job.printed = decode(next(self.intake.chunks())[: self.skip])
        return job

    def _view(self, format: Format, source: Source, job: Job, unseen: exposure.Unseen | None) -> View:
        may_be_log = self.type in (self.formats.default, self.formats.compound)
        is_small = self.tokens_in < SMALL_TOKENS if may_be_log else job.is_small
        is_short = is_small and self._fits()
        planner = Planner(self.formats, format, job, self.options, is_short, unseen, self._aside)
        plans = planner.plans(source)
        if self._may_fit_when_rewritten() and any(plan.loses_content for plan in plans):
            view = self._fit(planner.lossless(source), source)
            if view.pieces and not view.lossy:
                return view
        return self._fit(plans, source)

    def _may_fit_when_rewritten(self) -> bool:
        options = self.options
        is_near = not self._fits() and self.tokens_in < _MOST_REWRITTEN * options.ceiling
        return is_near and options.careful and not (options.query or options.since)

    def _unseen(self, source: Source, job: Job) -> exposure.Unseen | None:
        """Past the budget or the host's own cut, the reader might never have seen the middle."""
        host_keeps = self.options.host_keeps
        if job.lossless or (self._fits() and (host_keeps is None or self.size <= host_keeps)):
            return None
        return exposure.Unseen(source, job)

    def _fit(self, plans: list[Plan], source: Source) -> View:
        ending, hint_file = self._footer(plans, source, _ANY_KEY), self._hint_file(_ANY_KEY)
        make = partial(View, footer=ending, hint_file=hint_file, count=self.count)
        return Fitter(plans, self.options, self._tokens_per_char(plans), make, self._fits()).fit()

    def _footer(self, plans: list[Plan], source: Source, key: str) -> str:
        selector = "] [".join(dict.fromkeys(plan.selector for plan in plans))
        lines = self.options.part_of[2] if self.options.part_of else source.starts[-1]
        return footer(key, lines, self.stash.option(), selector)

    def _hint_file(self, key: str) -> str | None:
        return self.stash.location(key) if self.options.file_hints else None

    def _tokens_per_char(self, plans: list[Plan]) -> float:
        # An odd step, since in prose every other row is blank.
        rows = [row[:400] for plan in plans for row in plan.rows[:: len(plan.rows) // 100 | 1]]
        sample = "\n".join(rows) + "\n"
        return min(1.0, max(0.15, tokens.estimate(sample, 2048) / len(sample)))

    def _worth_it(self, view: View) -> bool:
        saved = self.tokens_in - view.tokens
        if not view.pieces:
            return False
        if not self._fits():
            return saved > 0
        if view.lossy:
            return saved >= max(MIN_SAVED_TOKENS, self.tokens_in * MIN_SAVED_SHARE)
        # So small a saving is within the estimate's error, so bytes decide.
        return saved >= 0 and self.size - len(encode(view.text)) >= max(40, self.size * _LEAST_REWRITTEN)


def _guard(view: View, source: Source, unseen: exposure.Unseen | None) -> None:
    clipped = unseen is not None and unseen.clip(view.pieces)
    if exposure.defuse(view.pieces, source) or clipped:
        view.write()
