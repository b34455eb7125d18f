"""man/sift.1."""

from __future__ import annotations

import textwrap
from collections.abc import Iterable, Iterator

from sift_cli.cli.catalogue import Page, Parameter

_DATE = "2027-01-01"  # of the release; the clock would make every day's page differ

_STATUSES = [
    ("0", "Done. A reader that leaves early, such as head, is no error."),
    ("1", "An unknown key, no match for --grep, or a fault that doctor found."),
    ("2", "Bad usage, failed I/O, or a limit."),
    ("126, 127, 128+N", "As in a shell. Under run, the status is the command's."),
]
_ENVIRONMENT = [
    ("SIFT_OFF", "When 1, the filter, run and every hook pass everything through."),
    ("SIFT_STASH_DIR", "The stash, unless --stash-dir is given."),
    ("SIFT_BUDGET", "The budget, unless --budget is given."),
    ("SIFT_STATS", "When 0, nothing is recorded for sift stats."),
    ("SIFT_EXCLUDE_COMMANDS", "Commands whose output run and the hooks leave alone, separated by commas."),
    ("SIFT_DEBUG", "When 1, a bug in sift shows its traceback."),
    ("PAGER", "The pager of --explain and stash list. Default less; empty for none."),
    ("NO_COLOR", "When set, nothing is coloured."),
]
_FILES = [
    ("~/.sift/config.toml", "Settings. The environment beats it, and flags beat both."),
    ("~/.sift/stash/", "The originals, one plain file for each key."),
    ("~/.sift/stats-v1.tsv", "The record behind sift stats. It holds no arguments and no output."),
]
_ESCAPES = str.maketrans({"\\": r"\e", "-": r"\-", "'": r"\(aq", "`": r"\(ga", "~": r"\(ti", "^": r"\(ha"})


def man_page(root: Page) -> str:
    commands = [page for page in root.walk() if page.name and not page.children]
    usages = [usage for page in [root, *commands] for usage in page.usages[:1]]
    lines = [
        r".\" Generated from the command definitions by: python -m sift_cli.cli.manual",
        f'.TH SIFT 1 {_DATE} sift "User Commands"',
        ".nh",
        ".ad l",
        ".SH NAME",
        rf"sift \- {root.summary[0].lower()}{root.summary[1:]}",
        ".SH SYNOPSIS",
        *_verbatim(usages),
        ".SH DESCRIPTION",
        *_paragraphs(root.paragraphs),
        ".SH OPTIONS",
        *_parameters(root, shared=[]),
        ".SH COMMANDS",
        *(line for page in commands for line in _command(page, root)),
        ".SH ENVIRONMENT",
        *_items(_ENVIRONMENT),
        ".SH FILES",
        *_items(_FILES),
        ".SH EXIT STATUS",
        *_items(_STATUSES),
        ".SH EXAMPLES",
        *_examples(root),
        ".SH SEE ALSO",
        *_paragraphs(["The topic pages in the man folder of sift's source."]),
    ]
    return "\n".join(lines) + "\n"


def _command(page: Page, root: Page) -> Iterator[str]:
    yield f'.SS "{_escaped(page.usages[0])}"'
    shared = [option for option in page.options if option in root.options and "--help" not in option.flags]
    also = [f"It takes {', '.join(option.flags[-1] for option in shared)}, as above."] if shared else []
    yield from _paragraphs(page.paragraphs + also)
    yield from _parameters(page, root.options)
    yield from [".PP", ".RS 4", *_examples(page), ".RE"]


def _parameters(page: Page, shared: list[Parameter]) -> Iterator[str]:
    own = [item for item in [page.operand, *page.options] if item and item.help and item not in shared]
    return _items((item.label, item.help) for item in own)


def _items(rows: Iterable[tuple[str, str]]) -> Iterator[str]:
    for label, text in rows:
        yield from [".TP", rf"\fB{_escaped(label)}\fR", *_filled(text)]


def _examples(page: Page) -> list[str]:
    return _verbatim(line for command, note in page.examples for line in (f"# {note}", command))


def _paragraphs(texts: list[str]) -> list[str]:
    return [line for text in texts for line in (".PP", *_filled(text))][1:]


def _verbatim(lines: Iterable[str]) -> list[str]:
    return [".nf", *(_as_text(_escaped(line)) for line in lines), ".fi"]


def _filled(text: str) -> list[str]:
    return list(map(_as_text, textwrap.wrap(_escaped(text), 76, break_on_hyphens=False)))


def _as_text(line: str) -> str:
    return rf"\&{line}" if line.startswith(".") else line


def _escaped(text: str) -> str:
    return "".join(sign if sign.isascii() else rf"\[u{ord(sign):04X}]" for sign in text.translate(_ESCAPES))
