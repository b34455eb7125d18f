"""Markdown tables whose rows say which targets hold."""

from sift_cli.process.progress import byte_size


class Table:
    """Prints each row as it is measured. `misses` collects the rows that fall short, over all tables."""

    misses = []

    def __init__(self, title, *columns, judged=True, targets=True):
        self._title = title
        self._judged = judged
        self._width = len(columns) + 2 * targets
        print(f"\n### {title}\n")
        _print([*columns, "Target", "Holds"][: self._width])
        _print(["---"] * self._width)

    def row(self, *cells, targets=None, timing=None):
        """`targets` maps each one's wording to whether it holds, or to None if that wasn't measured."""
        targets = {text: holds for text, holds in (targets or {}).items() if holds is not None}
        missed = [text for text, holds in targets.items() if not holds and self._judged]
        if timing and (timing.problem or timing.timed_out):
            missed.append(timing.problem or "timed out")
        if missed:
            Table.misses.append(f"{self._title}: {cells[0]}, {cells[1]}: {'; '.join(missed)}")
        verdict = f"**no**: {'; '.join(missed)}" if missed else "yes" if targets and self._judged else ""
        _print([*cells, "; ".join(targets), verdict][: self._width])


def _print(cells):
    print("| " + " | ".join(str(cell).replace("|", "\\|") for cell in cells) + " |", flush=True)


def duration(seconds):
    return f"{seconds:.2f} s" if seconds >= 1 else f"{seconds * 1000:.{int(seconds < 0.1)}f} ms"


def time_of(timing):
    if timing is None:
        return ""
    return (
        f"failed, {timing.problem}" if timing.problem else "> " * timing.timed_out + duration(timing.seconds)
    )


def peak_of(timing):
    return byte_size(timing.peak)


def size_of(path):
    return byte_size(path.stat().st_size)


def lead_over(rival, timing):
    """Headroom's time, and how many times as fast sift is."""
    if rival is None or rival.problem:
        return time_of(rival)
    return f"{time_of(rival)} ({'> ' * rival.timed_out}{rival.seconds / timing.seconds:.1f}×)"


def faster_than(rival, timing, times):
    """The target against Headroom. A timeout that proves too little leaves it open."""
    holds = None if rival is None or rival.problem else rival.seconds >= times * timing.seconds
    return {f"≥ {times}× Headroom": None if rival and rival.timed_out and not holds else holds}


def linear(smaller, timing):
    """The target for ten times the input."""
    return {"≤ 12× a tenth's time": smaller and timing.seconds <= 12 * smaller.seconds}
