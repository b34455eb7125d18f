"""The one way into the pipeline, for the command line, the API and the hooks."""

from __future__ import annotations

from sift_cli.core.intake import MIN_BYTES, Intake
from sift_cli.core.options import Options
from sift_cli.core.pipeline import OWN_OUTPUT, Outcome, Pipeline
from sift_cli.core.storage import Stash
from sift_cli.formats import FORMATS
from sift_cli.stats import record


def skim_ahead(intake: Intake, options: Options, stash: Stash) -> None:
    """For a large input that still grows, and that `shorten` will get with these options."""
    Pipeline(intake, options, FORMATS, stash).skim_ahead()


def shorten(intake: Intake, options: Options, stash: Stash, skip: int = 0, counted: bool = True) -> Outcome:
    """Unless `counted`, no model reads the result, so it stays out of `sift stats`."""
    outcome = Pipeline(intake, options, FORMATS, stash, skip).run()
    size = intake.size - skip
    candidate = size >= MIN_BYTES and outcome.type != "binary" and outcome.reason != OWN_OUTPUT
    if counted and candidate and not options.lossless:
        # What the host would have cut is no saving, and it still cuts what sift passes on.
        kept = size if options.host_keeps is None else min(size, max(0, options.host_keeps - skip))
        without_sift = outcome.tokens_in * kept // size
        record.add_view(
            stash,
            outcome.stash_key,
            options.program,
            outcome.type,
            tokens_in=outcome.tokens_in,
            host_cut=outcome.tokens_in - without_sift,
            tokens_out=outcome.tokens_out if outcome.changed else without_sift,
        )
    return outcome
