"""The commands that a log echoes, and in a CI log the steps that failed."""

from __future__ import annotations

from bisect import bisect_right

from sift_cli.core.patterns import lazy
from sift_cli.core.source import Source
from sift_cli.formats.log import kinds as k
from sift_cli.formats.log import vocabulary as v
from sift_cli.formats.log.reading import Reading

_XTRACE = lazy(r"\++ (?:[\w./\[:~$'\"]\S*)(?: |$)")
_POWERSHELL = lazy(r"PS [^>\n]{1,260}> \S")
_NPM_SCRIPT = lazy(r"> \S+@\S*")


def echoes(bodies: list[str]) -> list[range]:
    """The rows of each command echo, with its continuation lines."""
    found: list[range] = []
    for row in [row for row, body in enumerate(bodies) if body.startswith(("$ ", "+ ", "++", "PS ", "> "))]:
        body, start = bodies[row], row
        if found and row < found[-1].stop:
            continue
        if body[0] == ">":
            if not (row and bodies[row - 1].startswith("> ") and _NPM_SCRIPT.match(bodies[row - 1])):
                continue
            start -= 1
        elif (body[0] == "P" and not _POWERSHELL.match(body)) or (
            body[0] == "+" and not _is_trace(bodies, row)
        ):
            continue
        end = row + 1
        while end < len(bodies) and bodies[end - 1].rstrip().endswith(" `" if body[0] == "P" else "\\"):
            end += 1
        found.append(range(start, end))
    return found


def _is_trace(bodies: list[str], row: int) -> bool:
    """The shell's `+ cmd`, and not a line that a diff adds."""
    nearby = bodies[max(0, row - 3) : row]
    in_diff = any(line.startswith(("@@ ", "- ", "? ", "+++ ")) for line in nearby)
    return not in_diff and bool(_XTRACE.match(bodies[row]))


def failed_steps(source: Source, log: Reading) -> list[range] | None:
    """The rows of each step that a CI runner reports as failed. None if no runner wrote this log."""
    marks = [mark for mark in v.STEP_STARTS if mark in source.text]
    if not marks:
        return None
    starts = sorted({0, *[row for mark in marks for row, line in enumerate(source.lines) if mark in line]})
    _mark_quoted_scripts(log)
    ends = {}
    for row, body in enumerate(log.bodies):
        if (body.startswith(v.STEP_FAILED_STARTS) or '" exited with ' in body) and v.STEP_FAILED.match(body):
            ends[starts[bisect_right(starts, row) - 1]] = row + 1
    return [range(start, end) for start, end in ends.items()]


def _mark_quoted_scripts(log: Reading) -> None:
    """Runners quote a step's script and settings, and error words in there are not errors."""
    bodies = log.bodies
    for row in [
        row for row, body in enumerate(bodies) if body.startswith(("##[group]Run ", 'The command "'))
    ]:
        closing = "##[endgroup]" if bodies[row][0] == "#" else " exited with "
        end = next((at for at in range(row, min(row + 400, len(bodies))) if closing in bodies[at]), row)
        if "failed" not in bodies[row]:
            log.kinds[row + 1 : end] = [k.PROGRESS] * (end - row - 1)


def job_name(log: Reading) -> list[int]:
    return [row for row, body in enumerate(log.bodies[:400]) if body.startswith("Complete job name: ")]
