"""What a line's one exit status, and a runner's summary in its output, prove about each command."""

from __future__ import annotations

from sift_cli.commandline.files import STDOUT
from sift_cli.commandline.roles import has_option
from sift_cli.commandline.tree import Part, split, tree_of
from sift_cli.core.patterns import lazy

# When a line fails, these are not why.
_RELIABLE = frozenset(
    "cd pushd popd export unset set source . echo printf true : mkdir sleep tail tee cat".split()
)
_PYTEST_SUMMARY = lazy(r"\d+ passed\b.* in \d")
# After `timeout -s INT`, a runner sums up the tests that it got to.
_INTERRUPTED = lazy(r"(?:-s ?|--signal[ =])(?:SIGINT|INT|2)\b")


def judge(line: str, status: int | None, folder: str) -> list[Part]:
    """The line's simple commands, in order."""
    root, parts = tree_of(line, folder)
    deciders = _deciders(root, failed=bool(status)) if status is not None else []
    suspects = [part for part in deciders if part.argv and part.program not in _RELIABLE]
    for part in suspects if status else deciders:
        part.suspect = bool(status)
        part.passed = True if not status else False if len(suspects) == 1 else None
    return parts


def _deciders(part: Part, failed: bool) -> list[Part]:
    """The commands that must all have passed if `part` passed, and one of which failed if it failed."""
    if part.conditional or part.background:
        return []
    if part.command:
        return [part]
    chains = split(part.parts, (";", "&", ""))
    if len(chains) > 1 and [last.argv for last in chains[-1]] in ([["exit"]], [["exit", "$?"]]):
        chains.pop()
    found = []
    for chain in chains:
        pipelines = split(chain, ("&&", "||"))
        guarded = len(pipelines) > 1 and pipelines[-2][-1].then == "||" and _fails_the_line(chain[-1])
        if guarded:
            pipelines.pop()
        elif any(link.program == "exit" for link in chain):
            return []
        if guarded or chain is chains[-1]:
            deciding = _after_alternatives(pipelines, failed)
        else:
            deciding = pipelines if len(pipelines) == 1 and "errexit" in chain[0].options else []
        found += _in_pipelines(deciding, failed)
    return found


def _in_pipelines(pipelines: list[list[Part]], failed: bool) -> list[Part]:
    members = [
        member
        for pipeline in pipelines
        if not pipeline[0].conditional
        for member in (pipeline if "pipefail" in pipeline[0].options else pipeline[-1:])
    ]
    return [decider for member in members for decider in _deciders(member, failed)]


def _fails_the_line(part: Part) -> bool:
    if part.parts:
        return _fails_the_line(part.parts[-1]) and not part.conditional
    return part.program == "exit" and part.argv[1:] != ["0"]


def _after_alternatives(pipelines: list[list[Part]], failed: bool) -> list[list[Part]]:
    """In `a || b && c`, success proves only `c`, since `b` may not have run."""
    alternatives = [at + 1 for at, pipeline in enumerate(pipelines[:-1]) if pipeline[-1].then == "||"]
    return pipelines[alternatives[-1] + (0 if failed else 1) :] if alternatives else pipelines


def speaks_for_the_run(summary: str, runner: Part, parts: list[Part]) -> bool:
    """Whether a green summary is the runner's last word on its whole run."""
    readers = _readers(runner, parts)
    if readers is None or _INTERRUPTED.search(" ".join(runner.lead)):
        return False
    if runner.program in ("pytest", "py.test"):
        # One line tells of the whole run, so other lines may be missing.
        return bool(_PYTEST_SUMMARY.match(summary)) and all(map(_keeps_lines_whole, readers))
    # Others report suite by suite, and a failure may come after any of them.
    return all(map(_keeps_the_end, readers)) and "timeout" not in runner.lead


def _readers(runner: Part, parts: list[Part]) -> list[Part] | None:
    """The commands that the output went through, or None if it was never shown."""
    last = [runner, *runner.readers][-1]
    redirects = last.command.redirects if last.command else []
    files = [target for operator, target in redirects if operator in STDOUT]
    if not files:
        return runner.readers
    showing = [part for part in parts[parts.index(last) + 1 :] if files[-1] in part.argv[1:]]
    later = [reader for part in showing if part.program != "rm" for reader in (part, *part.readers)]
    return runner.readers + later if later else None


def _keeps_the_end(part: Part) -> bool:
    return part.program in ("tail", "tee", "cat", "sift") and not has_option(part.argv, "c", "--bytes")


def _keeps_lines_whole(part: Part) -> bool:
    if part.program in ("grep", "egrep", "rg"):
        return not has_option(part.argv, "o", "--only-matching")
    return part.program == "head" or _keeps_the_end(part)
