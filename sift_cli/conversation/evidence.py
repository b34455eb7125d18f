"""What a finished shell line shows about the work: test results, commits and edits, in order."""

from __future__ import annotations

import os
from collections import namedtuple

from sift_cli.commandline.checks import TASK_RUNNERS, TEST, Check, check_of
from sift_cli.commandline.statuses import judge, speaks_for_the_run
from sift_cli.commandline.tree import Part, resolved

# `summary` is the runner's own last word, and `failing` the tests that it named, which may be `all_named`.
Result = namedtuple("Result", "check passed summary failing all_named")
# Only claims: git is asked whether they happened, where there is a repository to ask.
Commit = namedtuple("Commit", "folder succeeded")
Write = namedtuple("Write", "")
# A command that may have written anything. Only git can tell.
Opaque = namedtuple("Opaque", "")
Background = namedtuple("Background", "command")
Reaped = namedtuple("Reaped", "")
Finding = Result | Commit | Write | Opaque | Background | Reaped

SUMMARY_CHARS = 1 << 17

# Not found, not executable, interrupted, or cut off by `head`.
_NO_VERDICT = (126, 127, 130, 141)
_NO_TESTS = (
    "no tests ran",
    "/ 0 selected",
    "Ran 0 tests",
    "NO TESTS RAN",
    "No tests found",
    "No test files found",
)
_WRITERS = frozenset("rm mv cp touch tee patch apply_patch truncate ln black".split())
_GIT_WRITERS = frozenset("apply restore stash reset mv rm merge pull rebase clean checkout".split())
_FIXES = frozenset("--write --fix format fmt".split())
# These write only through a redirect or an option that `_writes` knows.
_READERS = frozenset(
    "echo printf cat head tail tee grep egrep rg sed awk cut sort uniq tr wc ls pwd date diff jq sift gh cd "
    "pushd popd export set true false : exit test [ [[ sleep mkdir ruff mypy pyright flake8 eslint".split()
)
_GIT_READERS = frozenset("status log diff show add commit push fetch tag branch rev-parse ls-files".split())


def findings(line: str, status: int | None, output: str, folder: str) -> list[Finding]:
    output = output[-SUMMARY_CHARS:]
    if status in _NO_VERDICT or (status and " cd: " in output.rstrip().rpartition("\n")[2]):
        status = None
    steps = judge(line, status, folder)
    checks = {
        step: check
        for step in steps
        if not step.background and (check := check_of(step.argv, step.folder, step.assignments))
    }
    results = _results(checks, steps, output) if checks else {}
    found: list[Finding] = []
    for step in steps:
        if step.background:
            found.append(Background(" ".join(step.argv)))
        elif step in results:
            found.append(results[step])
        elif step.program in ("wait", "kill", "pkill"):
            found.append(Reaped())
        elif commit := _commit(step, output):
            found.append(commit)
        elif step not in checks and _writes(step, folder):
            found.append(Write())
        elif step not in checks and not _only_reads(step):
            found.append(Opaque())
    return found


def _results(checks: dict[Part, Check], steps: list[Part], output: str) -> dict[Part, Result]:
    from sift_cli.formats.log.summary import summarise

    summary = summarise(output)
    tests = [step for step, check in checks.items() if check.kind == TEST]
    # The summary speaks for the tests, or else for the builds.
    speakers = (tests or list(checks)) if summary else []
    verdicts = {step: step.passed for step in checks}
    if summary and summary.failed:
        verdicts.update(dict.fromkeys(_failed_by_summary(speakers, verdicts), False))
    elif any(words in output[-500:] for words in _NO_TESTS):
        verdicts.update(dict.fromkeys(tests))
    else:
        verdicts.update(_inferred(checks, steps, speakers, summary.line if summary else None))
    results = {}
    for step, passed in verdicts.items():
        if passed is not None:
            told = summary if summary and step in speakers and not (passed and summary.failed) else None
            said = (told.line, told.failing, told.all_named) if told else ("", [], False)
            results[step] = Result(checks[step], passed, *said)
    return results


def _failed_by_summary(speakers: list[Part], verdicts: dict[Part, bool | None]) -> list[Part]:
    """A project's own task may swallow the runner's status. A runner's own 0 is to be believed."""
    if False in verdicts.values():
        return []
    unproven = [step for step in speakers if verdicts[step] is None]
    return unproven or [step for step in speakers if step.program in TASK_RUNNERS]


def _inferred(
    checks: dict[Part, Check], steps: list[Part], speakers: list[Part], green_line: str | None
) -> dict[Part, bool]:
    """What the status alone didn't prove."""
    suspects = [step for step in steps if step.suspect]
    blamed = suspects and all(step in checks for step in suspects)
    if green_line is None:
        # In `make && make test`, tests that had run would have said so.
        return {suspects[0]: False} if blamed else {}
    if len(speakers) != 1 or blamed or speakers[0].passed is not None:
        return {}
    return {speakers[0]: True} if speaks_for_the_run(green_line, speakers[0], steps) else {}


def _git(step: Part) -> tuple[str, list[str]]:
    """The folder that git works in, and its words from the subcommand on."""
    folder, words = step.folder, step.argv[1:] if step.program == "git" else []
    while words and words[0].startswith("-"):
        if words[0] == "-C" and words[1:]:
            folder = resolved(folder, words[1])
        words = words[2 if words[0] in ("-C", "-c", "--git-dir", "--work-tree") else 1 :]
    return folder, words


def _commit(step: Part, output: str) -> Commit | None:
    folder, words = _git(step)
    dry = {"--dry-run", "--short", "--porcelain", "--long", "--help", "-h"}
    if words[:1] != ["commit"] or not dry.isdisjoint(words):
        return None
    return Commit(folder, bool(step.passed) or (step.passed is None and " changed, " in output))


def _writes(step: Part, project: str) -> bool:
    options = [word for word in step.argv[1:] if word.startswith("-")]
    if not _GIT_WRITERS.isdisjoint(_git(step)[1][:1]) and "-b" not in options:
        return True
    if step.program in ("sed", "perl"):
        if any(word.startswith(("--in-place", "-i", "-pi", "-Ei")) for word in options):
            return True
    elif step.program not in ("echo", "grep", "rg", "git") and not _FIXES.isdisjoint(step.argv[1:3]):
        return "--check" not in options
    redirects = step.command.redirects if step.command else []
    paths = [target for operator, target in redirects if operator in (">", ">>", ">|")]
    if step.program in _WRITERS:
        paths += [word for word in step.argv[1:] if not word.startswith("-")] or ["."]
    return any(inside(resolved(step.folder, path), project) and not path.endswith(".log") for path in paths)


def _only_reads(step: Part) -> bool:
    if step.program == "git":
        return not _GIT_READERS.isdisjoint(_git(step)[1][:1])
    return not step.argv or (step.program in _READERS and "--fix" not in step.argv)


def inside(path: str, folder: str) -> bool:
    return os.path.join(path, "").startswith(os.path.join(folder, ""))
