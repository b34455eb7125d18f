"""Options that several commands share, each defined once."""

from typing import Annotated

import typer

from sift_cli.core.options import DEFAULT_BUDGET
from sift_cli.formats import FORMATS

TYPES = [*FORMATS.by_name, "binary"]

Query = Annotated[
    str | None,
    typer.Option(
        "--query", "-q", metavar="TEXT", help="What the reader is trying to do; ranks what is kept."
    ),
]
Type = Annotated[
    str | None,
    typer.Option("--type", "-t", metavar="TYPE", help=f"Skip detection: {', '.join(TYPES)}."),
]
Path = Annotated[
    str | None,
    typer.Option("--path", metavar="NAME", help="The file name of stdin, as a hint for type and grammar."),
]
Budget = Annotated[
    int | None,
    typer.Option(
        "--budget",
        "-b",
        metavar="TOKENS",
        min=0,
        help=f"Ceiling on the output. Default {DEFAULT_BUDGET}; 0 for none.",
    ),
]
Keep = Annotated[
    list[str] | None, typer.Option("--keep", metavar="REGEX", help="Pin matching lines. May be repeated.")
]
Since = Annotated[
    str | None,
    typer.Option(
        "--since", metavar="KEY|FILE|last", help="The reader knows this earlier output; show what differs."
    ),
]
Lossless = Annotated[
    bool, typer.Option("--lossless", help="Only rewrites that omit nothing; no budget, no stash.")
]
FileHints = Annotated[
    bool, typer.Option("--file-hints", help="Each gap names the stash file and its first line.")
]
Follow = Annotated[
    bool, typer.Option("--follow", help="For streams that don't end: print a view of each burst.")
]
StashDir = Annotated[
    str | None,
    typer.Option(
        "--stash-dir",
        metavar="DIR",
        help="A folder or s3://bucket/prefix for originals. Default SIFT_STASH_DIR, else ~/.sift/stash.",
    ),
]
Stats = Annotated[bool, typer.Option("--stats", help="Print one line of savings on stderr.")]
Tokenizer = Annotated[
    str | None,
    typer.Option(
        "--tokenizer", metavar="NAME", help="Exact tiktoken counts, such as o200k_base. May download once."
    ),
]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Explain = Annotated[
    bool, typer.Option("--explain", help="Show the whole input, with what is kept, what is dropped and why.")
]
Files = Annotated[
    list[str] | None, typer.Argument(metavar="[FILE...]", help="Files to read; none, or -, is stdin.")
]
Key = Annotated[str, typer.Argument(metavar="KEY", help="A key, its start, the whole marker, or `last`.")]
