"""Every type as a whole process."""

import documents
import interfaces
from lab import KB, MB, SIFT
from tables import Table, duration, faster_than, lead_over, linear, peak_of, size_of
from words import NEEDLE, QUERY

_BULK_TYPES = ("json", "table", "diff", "search")


def _pipe(lab, path, query):
    shows, options = (NEEDLE, ["-q", QUERY]) if query else ("shortened by sift", [])
    return interfaces.direct(lab, path, shows, *options)["pipe"]


def queried(lab):
    """Each type at 50 and 500 KB, with a query."""
    table = Table("Each type, with a query", "Input", "Detected as", "Time", "Peak memory", "Headroom")
    for kind in ["test log", *documents.KINDS]:
        tenth = None
        for size in (50 * KB, 500 * KB):
            path = lab.input(kind, size)
            detected = lab.run(SIFT, "detect", path).strip()
            timing = lab.time(_pipe(lab, path, query=True), min(lab.rounds, 3 if tenth else 5))
            rival = lab.time(lab.headroom(QUERY, stdin=path, timeout=5))
            targets = {"< 0.35 s": None if tenth else timing.seconds < 0.35}
            targets |= faster_than(rival, timing, 3 if tenth else 2) | linear(tenth, timing)
            cells = duration(timing.seconds), peak_of(timing), lead_over(rival, timing)
            table.row(f"{size_of(path)} {kind}", detected, *cells, targets=targets, timing=timing)
            tenth = timing


def bulk(lab):
    """Each type at 1 and 10 MB."""
    columns = ("Input", "Query", "Time", "MB/s", "Peak memory", "Headroom")
    table = Table("Each type, large", *columns, judged=lab.scale == 1)
    for kind in documents.KINDS:
        for query in (False, True) if kind in _BULK_TYPES else (False,):
            tenth = None
            for size in (MB, 10 * MB):
                path = lab.input(kind, size)
                timing = lab.time(_pipe(lab, path, query))
                compared = tenth and kind in _BULK_TYPES and not query
                rival = lab.time(lab.headroom(stdin=path, timeout=6)) if compared else None
                rate = path.stat().st_size / MB / timing.seconds
                targets = faster_than(rival, timing, 2) | linear(tenth, timing)
                if tenth and kind in _BULK_TYPES:
                    targets |= {"≥ 10 MB/s": rate >= 10, "< 12× its size": timing.peak < 12 * size}
                elif tenth and kind in ("text", "html"):
                    targets |= {"≥ 8 MB/s": rate >= 8}
                cells = duration(timing.seconds), f"{rate:.1f}", peak_of(timing), lead_over(rival, timing)
                name = f"{size_of(path)} {kind}"
                table.row(name, "yes" if query else "no", *cells, targets=targets, timing=timing)
                tenth = timing
