"""`--help`: examples first, and then the reference."""

from __future__ import annotations

import shutil
import textwrap

from sift_cli.cli.catalogue import Page, Parameter
from sift_cli.cli.screen import BOLD, Screen

_WIDEST_LABEL = 42

Rows = list[tuple[str, str]]


def help_text(page: Page, brief: bool = False) -> str:
    """`brief` is for `sift` alone on a terminal."""
    width = max(60, min(100, shutil.get_terminal_size().columns - 1))
    sections = {"Examples": _columns([(line, f"# {note}") for line, note in page.examples], width)}
    if not brief:
        described = [page.operand] if page.operand and page.operand.help else []
        sections |= {
            "Usage": [f"  {usage}" for usage in page.usages],
            "Commands": _columns([(child.word, child.summary) for child in page.children], width),
            "Options": _columns([(_label(item), item.help) for item in described + page.options], width),
        }
    blocks = [textwrap.fill(page.paragraphs[0], width)]
    for heading, lines in sections.items():
        if lines:
            blocks.append("\n".join([Screen().styled(f"{heading}:", BOLD), *lines]))
    if brief:
        return "\n\n".join([*blocks, "`sift --help` lists the commands and options."])
    blocks += [textwrap.fill(paragraph, width) for paragraph in page.paragraphs[1:]]
    if page.children:
        blocks.append(f"More: `{page.usages[-1]} --help`, or `man sift`.")
    return "\n\n".join(blocks)


def _label(parameter: Parameter) -> str:
    return f"    {parameter.label}" if len(parameter.flags) == 1 else parameter.label


def _columns(rows: Rows, width: int) -> list[str]:
    """A note that doesn't fit beside its example goes under it, whole."""
    margin = max((len(label) for label, _ in rows if len(label) <= _WIDEST_LABEL), default=0) + 4
    lines = []
    for label, text in rows:
        parts = textwrap.wrap(text, width - margin, break_on_hyphens=False)
        if len(label) + 4 > margin or (text.startswith("#") and parts[1:]):
            lines += [f"  {label}", f"      {text}"]
        else:
            lines += [f"  {label}".ljust(margin) + parts[0], *(" " * margin + part for part in parts[1:])]
    return lines
