"""The commands that a log echoes, and in a CI log the steps that failed."""

from __future__ import annotations

from bisect import bisect_right
from itertools import pairwise, takewhile

from sift_cli.core.patterns import positions, with_line_numbers
from sift_cli.core.source import Source
from sift_cli.formats.log import kinds as k
from sift_cli.formats.log import layouts, runners
from sift_cli.formats.log.classify import reports_failure
from sift_cli.formats.log.reading import Reading

_LONGEST_SCRIPT, _LONGEST_MESSAGE = 400, 60
_MOST_OTHER_STEPS, _TERSE_STEP = 2, 5
_FEW_SCRIPTS, _LONGEST_HUNK = 5, 20
_EARLY = 20_000  # characters


def rows_with(text: str, marks: tuple[str, ...]) -> list[int]:
    offsets = sorted([at for mark in marks for at in positions(text, mark)])
    return list(dict(with_line_numbers(text, offsets)))


def echoes(bodies: list[str]) -> list[range]:
    """The rows of each command echo, with its continuation lines."""
    found: list[range] = []
    for row in [row for row, body in enumerate(bodies) if body.startswith(runners.ECHO_STARTS)]:
        if found and row < found[-1].stop:
            continue
        body = bodies[row]
        is_script = row and body[0] == ">" and runners.SCRIPT_NAME.match(bodies[row - 1])
        is_powershell = body[0] == "P" and runners.POWERSHELL.match(body)
        if is_script or is_powershell or body.startswith(runners.PROMPT) or _is_trace(bodies, row):
            mark = runners.POWERSHELL_GOES_ON if is_powershell else runners.GOES_ON
            end = row + 1
            while end < len(bodies) and bodies[end - 1].rstrip().endswith(mark):
                end += 1
            found.append(range(row - 1 if is_script else row, end))
    return found


def _is_trace(bodies: list[str], row: int) -> bool:
    """The shell's `+ cmd`, and not a line that a diff adds."""
    if bodies[row][0] != "+" or not runners.TRACE.match(bodies[row]):
        return False
    above = reversed(bodies[max(0, row - _LONGEST_HUNK) : row + 1])
    hunk = takewhile(lambda line: line[:1] in runners.IN_HUNK, above)
    return not any(line.startswith(runners.ABOVE_ADDED_LINES) for line in hunk)


def step_starts(source: Source) -> list[int]:
    """The first row of each step. Empty if no CI runner wrote this log."""
    # One runner wrote it, so where its mark comes early, the others needn't be looked for.
    early = tuple(filter(source.text[:_EARLY].__contains__, runners.STEP_STARTS))
    starts = rows_with(source.text, early or runners.STEP_STARTS)
    return sorted({0, *starts}) if starts else []


def failed_steps(log: Reading, starts: list[int]) -> list[range]:
    """The rows of each step that the runner reports as failed."""
    steps = [range(start, end) for start, end in pairwise([*starts, len(log.rows)])]
    verdicts = {}
    likely = [row for row, body in enumerate(log.bodies) if body.startswith(runners.STEP_FAILED_STARTS)]
    for row in sorted(likely + rows_with(log.text, (runners.STEP_EXITED,))):
        if runners.STEP_FAILED.match(log.bodies[row]):
            verdicts[bisect_right(starts, row) - 1] = row
    failed = [_up_to_verdict(log, steps[index], row) for index, row in verdicts.items()]
    errors = (row for step in failed for row in step[1:-1] if _is_own_error(log, row))
    if failed and not any(errors):
        # The step that failed only reported what an earlier one found, or a later one shows its log.
        others = [step for index, step in enumerate(steps) if index not in verdicts]
        red = [step for step in others if _has_red_result(log, step)][-_MOST_OTHER_STEPS:]
        failed += red or {cause for step in failed for cause in _cause_above(log, others, step)}
    return sorted(failed, key=lambda step: step.start)


def _cause_above(log: Reading, others: list[range], failed: range) -> list[range]:
    """A step that fails with next to no output may only test the outcome of one just before it."""
    said = [row for row in failed if log.kinds[row] not in (k.BLANK, k.BOILERPLATE)]
    if len(said) > _TERSE_STEP or not log.bodies[said[-1] if said else 0].startswith(runners.ANNOTATION):
        return []
    near = [step for step in others if 0 < step.start < failed.start][-_MOST_OTHER_STEPS:]
    return [step for step in near if any(_is_own_error(log, row) for row in step)][-1:]


def _is_own_error(log: Reading, row: int) -> bool:
    """An annotation with no place may only sum up another step."""
    body = log.bodies[row]
    is_summary = body.startswith(runners.ANNOTATION) and not layouts.FRAME_PLACE.search(body[:400])
    return log.kinds[row] in (k.ERROR, k.TITLE) and not is_summary


def _up_to_verdict(log: Reading, step: range, verdict: int) -> range:
    """An action's own message may go on for many lines."""
    end = verdict + 1
    if (
        not log.bodies[verdict].startswith(runners.LAST_WORDS)
        and runners.STEP_EXITED not in log.bodies[verdict]
    ):
        rest = range(end, min(step.stop, end + _LONGEST_MESSAGE))
        end = next((row for row in rest if log.bodies[row].startswith(runners.CHATTER)), rest.stop)
    return range(step.start, end)


def _has_red_result(log: Reading, step: range) -> bool:
    results = [log.bodies[row] for row in step if log.kinds[row] in (k.SUMMARY, k.ERROR)]
    has_title = k.TITLE in log.kinds[step.start : step.stop]
    return has_title or any(runners.RESULT.match(body) and reports_failure(body) for body in results)


def quoted_scripts(log: Reading) -> dict[int, str]:
    """Runners quote a step's script and settings, and error words in there are not errors."""
    bodies, found = log.bodies, {}
    for opening, closing in runners.QUOTED_SCRIPTS.items():
        likely = rows_with(log.text, (opening,))
        for row in [row for row in likely if bodies[row].partition(opening)[0][-1:] in "\t"]:
            rows = range(row, min(row + _LONGEST_SCRIPT, len(bodies)))
            end = next((at for at in rows if closing in bodies[at]), row)
            if runners.QUOTED_VERDICT not in bodies[row]:
                found.update(dict.fromkeys(range(row + 1, end), k.BOILERPLATE))
    return found


def script_banners(log: Reading, found: list[range]) -> list[range]:
    """A package manager's echoes, where it runs so many scripts that they are its routine."""
    banners = [rows for rows in found if log.bodies[rows.start].startswith(runners.SCRIPT)]
    return banners[1:] if len(banners) > _FEW_SCRIPTS else []


def job_name(log: Reading) -> list[int]:
    return [row for row, body in enumerate(log.bodies[:400]) if body.startswith(runners.JOB_NAME)]
