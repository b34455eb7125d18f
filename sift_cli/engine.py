"""The one way into the pipeline, for the command line, the API and the hooks."""

from __future__ import annotations

from sift_cli.core.intake import Intake
from sift_cli.core.options import Options
from sift_cli.core.pipeline import Outcome, Pipeline
from sift_cli.core.storage import Stash
from sift_cli.formats import FORMATS


def shorten(intake: Intake, options: Options, stash: Stash, skip: int = 0) -> Outcome:
    return Pipeline(intake, options, FORMATS, stash, skip).run()
