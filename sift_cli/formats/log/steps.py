"""The commands that a log echoes, and in a CI log the steps that failed."""

from __future__ import annotations

from bisect import bisect_right

from sift_cli.core.source import Source
from sift_cli.formats.log import kinds as k
from sift_cli.formats.log import runners
from sift_cli.formats.log.reading import Reading

_LONGEST_SCRIPT = 400


def echoes(bodies: list[str]) -> list[range]:
    """The rows of each command echo, with its continuation lines."""
    found: list[range] = []
    for row in [row for row, body in enumerate(bodies) if body.startswith(runners.ECHO_STARTS)]:
        if found and row < found[-1].stop:
            continue
        is_script = (
            row and bodies[row].startswith(runners.SCRIPT) and runners.SCRIPT_NAME.match(bodies[row - 1])
        )
        marks = [mark for prompt, mark in runners.PROMPTS if prompt.match(bodies[row])]
        if marks or is_script or _is_trace(bodies, row):
            end = row + 1
            while end < len(bodies) and bodies[end - 1].rstrip().endswith(marks[0] if marks else "\\"):
                end += 1
            found.append(range(row - 1 if is_script else row, end))
    return found


def _is_trace(bodies: list[str], row: int) -> bool:
    """The shell's `+ cmd`, and not a line that a diff adds."""
    in_diff = any(line.startswith(runners.ABOVE_ADDED_LINES) for line in bodies[max(0, row - 3) : row])
    return not in_diff and bool(runners.TRACE.match(bodies[row]))


def failed_steps(source: Source, log: Reading) -> list[range] | None:
    """The rows of each step that a CI runner reports as failed. None if no runner wrote this log."""
    marks = [mark for mark in runners.STEP_STARTS if mark in source.text]
    if not marks:
        return None
    starts = sorted({0, *[row for mark in marks for row, line in enumerate(source.lines) if mark in line]})
    ends = {}
    for row, body in enumerate(log.bodies):
        if (
            body.startswith(runners.STEP_FAILED_STARTS) or runners.STEP_EXITED in body
        ) and runners.STEP_FAILED.match(body):
            ends[starts[bisect_right(starts, row) - 1]] = row + 1
    return [range(start, end) for start, end in ends.items()]


def quoted_scripts(log: Reading) -> dict[int, str]:
    """Runners quote a step's script and settings, and error words in there are not errors."""
    bodies, found = log.bodies, {}
    for opening, closing in runners.QUOTED_SCRIPTS.items():
        for row in [row for row, body in enumerate(bodies) if body.startswith(opening)]:
            rows = range(row, min(row + _LONGEST_SCRIPT, len(bodies)))
            end = next((at for at in rows if closing in bodies[at]), row)
            if runners.QUOTED_VERDICT not in bodies[row]:
                found.update(dict.fromkeys(range(row + 1, end), k.BOILERPLATE))
    return found


def job_name(log: Reading) -> list[int]:
    return [row for row, body in enumerate(log.bodies[:400]) if body.startswith(runners.JOB_NAME)]
