"""Whether a green summary in a line's output is the runner's last word on its whole run."""

from __future__ import annotations

from sift_cli.commandline.statuses import Step
from sift_cli.core.patterns import lazy

_PYTEST_SUMMARY = lazy(r"\d+ passed\b.* in \d")
# After `timeout -s INT`, a runner sums up the tests that it got to.
_INTERRUPTED = lazy(r"(?:-s ?|--signal[ =])(?:SIGINT|INT|2)\b")
_STDOUT = (">", ">>", ">|", "1>", "&>", "&>>")


def speaks_for_the_run(summary: str, runner: Step, steps: list[Step]) -> bool:
    readers = _readers(runner, steps)
    if readers is None or _INTERRUPTED.search(" ".join(runner.lead)):
        return False
    if runner.program in ("pytest", "py.test"):
        # One line tells of the whole run, so other lines may be missing.
        return bool(_PYTEST_SUMMARY.match(summary)) and all(map(_keeps_lines_whole, readers))
    # Others report suite by suite, and a failure may come after any of them.
    return all(map(_keeps_the_end, readers)) and "timeout" not in runner.lead


def _readers(runner: Step, steps: list[Step]) -> list[Step] | None:
    """The commands that the output went through, or None if it was never shown."""
    last = [runner, *runner.readers][-1]
    redirects = last.command.redirects if last.command else []
    files = [target for operator, target in redirects if operator in _STDOUT]
    if not files:
        return runner.readers
    showing = [step for step in steps[steps.index(last) + 1 :] if files[-1] in step.argv[1:]]
    later = [reader for step in showing if step.program != "rm" for reader in (step, *step.readers)]
    return runner.readers + later if later else None


def _keeps_the_end(step: Step) -> bool:
    return step.program in ("tail", "tee", "cat", "sift") and not _has_option(step, "c", "--bytes")


def _keeps_lines_whole(step: Step) -> bool:
    if step.program in ("grep", "egrep", "rg"):
        return not _has_option(step, "o", "--only-matching")
    return step.program == "head" or _keeps_the_end(step)


def _has_option(step: Step, letter: str, name: str) -> bool:
    return any(
        word.startswith(name) or (word[:1] == "-" and word[:2] != "--" and letter in word)
        for word in step.argv[1:]
    )
