"""`sift request`."""

import json
from typing import Annotated

import typer

from sift_cli.cli.commands import options as opt
from sift_cli.core.source import decode, encode
from sift_cli.process.output import emit


def request(
    file: Annotated[
        str, typer.Argument(metavar="FILE", show_default=False, help="The body; none, or -, is stdin.")
    ] = "-",
    query: opt.Query = None,
    compact: Annotated[
        bool, typer.Option("--compact", help="Replace the history by a digest whenever that will pay.")
    ] = False,
    all_turns: Annotated[
        bool, typer.Option("--all-turns", help="Shorten old results before a cache breakpoint too.")
    ] = False,
    keep_recent: Annotated[
        int,
        typer.Option(
            "--keep-recent", metavar="N", min=0, help="Send the last N turns whole, now and from then on."
        ),
    ] = 0,
    budget: opt.Budget = None,
    keep: opt.Keep = None,
    stash_dir: opt.StashDir = None,
    tokenizer: opt.Tokenizer = None,
    as_json: opt.Json = False,
) -> None:
    """Shorten the tool results in an Anthropic, OpenAI, Gemini or Bedrock request body."""
    from sift_cli.api import Sift

    sift = Sift(stash_dir)
    with open(0 if file == "-" else file, "rb", closefd=file != "-") as source:
        body = source.read()
    result = sift.sift_request(
        body,
        query,
        compact=compact,
        all_turns=all_turns,
        keep_recent=keep_recent,
        budget=budget,
        keep=keep,
        tokenizer=tokenizer,
    )
    if as_json:
        counts = json.dumps({name: value for name, value in vars(result).items() if name != "body"})
        # The body goes in as text, so that its numbers stay as they were written.
        emit(encode(f'{{"body": {decode(result.body).strip()}, {counts[1:]}\n'))
    else:
        emit(result.body)


def register(app: typer.Typer) -> None:
    app.command()(request)
