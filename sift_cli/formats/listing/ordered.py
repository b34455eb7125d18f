"""Paths in an order that matters, such as by time: only neighbours share their folder."""

from __future__ import annotations

import os
from itertools import groupby

from sift_cli.core.plan import BODY, Plan, Unit
from sift_cli.core.source import Source
from sift_cli.formats.listing.parse import Listing
from sift_cli.formats.shared.folders import quoted


def in_order(source: Source, listing: Listing) -> Plan:
    separator, others = listing.outline.separator, set(listing.others)
    rows: list[str] = []
    for is_other, run in groupby(range(len(source.lines)), others.__contains__):
        lines = [source.lines[at] for at in run if source.lines[at]]
        rows += lines if is_other else _rows(lines, separator)
    plan = Plan(source, rows, free=True)
    plan.units = [Unit((row,), BODY, "files") for row in range(len(rows))]
    plan.extracted = True  # every name is in a row
    return plan


def _rows(paths: list[str], separator: str) -> list[str]:
    def folder_of(path: str) -> str:
        return path[: path.rfind(separator, 0, -1) + 1]

    top = folder_of(os.path.commonprefix(list(map(folder_of, paths))) + "x") if len(paths) > 1 else ""
    rows, indent = ([f"{quoted(top)}:"], "  ") if top else ([], "")
    for folder, run in groupby([path[len(top) :] for path in paths], folder_of):
        names = [path[len(folder) :] for path in run]
        if folder and len(names) > 1:
            rows.append(f"{indent}{quoted(folder)}: {' '.join(map(quoted, names))}")
        else:
            rows.append(indent + " ".join([quoted(folder + name) for name in names]))
    return rows
