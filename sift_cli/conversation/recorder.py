"""Apply what happened in a conversation to the state of its work, live or from a saved transcript."""

from __future__ import annotations

import os
import time

from sift_cli.conversation import repo
from sift_cli.conversation.work import Work, brief

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from sift_cli.conversation.evidence import Commit, Result
    from sift_cli.conversation.work import Entry

_SHELL_JOB = "&"
_MOST_CALLS = 32
_MOST_FILES = 1000
_MOST_RED = 30
_MOST_GREEN = 3
_MOST_NAMES = 50


class Recorder:
    """`entries` are the new lines of the journal. Unless `live`, neither git nor the stash is touched."""

    def __init__(self, work: Work, live: bool) -> None:
        self.work = work
        self.live = live
        self.entries: list[Entry] = []
        # Reading what happened before sift was there. Git can't say what has been edited since.
        self.backlog = False
        self._snapshots: dict[str, repo.Snapshot | None] = {}
        self._edited_roots: set[str] = set()
        self._committed_roots: set[str] = set()

    def prompt(self, text: str) -> None:
        """A turn starts. `text` is empty when the user didn't start it."""
        work = self.work
        work.turn, work.turn_started = work.turn + 1, time.time()
        work.older_tasks = [*work.older_tasks, *work.running][-100:]
        work.running, work.asked = {}, ""
        if text.strip():
            self.entries.append(["prompt", text])
        if self.live and repo.root_of(work.cwd) not in work.trees:
            self.look(work.cwd)

    def request(self, name: str, size: int) -> None:
        """The model answered, and the conversation now has `size` tokens."""
        work = self.work
        if name != work.last_request:
            self.entries.append(["request", size])
        work.last_request, work.size, work.first_size = name, size, work.first_size or size
        if work.measuring:
            work.kept, work.measuring = size, False

    def size_reset(self) -> None:
        self.work.size, self.work.measuring, self.work.summarising = None, True, False

    def compacted(self) -> None:
        work = self.work
        self.entries.append(["compaction", work.turn, work.asked])
        work.finished = work.asked = work.trouble = ""
        work.notes_due = True
        self.size_reset()

    def call_ended(self, call: str, failed: bool) -> None:
        """A hook and the transcript may both tell of a call. The later word decides its place."""
        _remember(self.work.calls, call or f"unnamed {time.time_ns()}", failed, _MOST_CALLS)

    def call_started(self, call: str, details: dict[str, Any]) -> None:
        _remember(self.work.open_calls, call, details, _MOST_CALLS)

    def edited(self, paths: list[str]) -> None:
        self.work.finished = ""
        self._changed(self.work.cwd, paths)

    def _changed(self, folder: str, paths: list[str]) -> None:
        for path in paths[:_MOST_FILES]:
            name = os.path.normpath(os.path.join(folder, path)).removeprefix(
                os.path.join(self.work.folder, "")
            )
            _remember(self.work.files, name, None, _MOST_FILES)

    def finish(self, what: str, folder: str | None = None) -> None:
        """A milestone. Git's state is noted first, so that a later edit can be told from an earlier one."""
        if self.backlog:
            return
        self.look(self.work.cwd)
        self.look(folder or self.work.cwd)
        self.work.finished = what
        self.entries.append(["milestone", self.work.turn, what])

    def set_tasks(self, tasks: dict[str, list[str]]) -> None:
        before, self.work.tasks = self.work.tasks, tasks
        for name, (text, status) in tasks.items():
            if status == "completed" and before.get(name) != [text, status]:
                self.finish(f"task completed: {brief(text)}")

    def set_running(self, tasks: dict[str, str]) -> None:
        """The host's own list, which lacks what a shell line left running with `&`."""
        self.work.running = tasks | {
            name: text for name, text in self.work.running.items() if name == _SHELL_JOB
        }

    def ran(self, line: str, status: int | None, output: str, folder: str) -> None:
        from sift_cli.conversation import evidence

        work = self.work
        for finding in evidence.findings(line, status, output, folder):
            if isinstance(finding, evidence.Result):
                self._result(finding, brief(line), output)
            elif isinstance(finding, evidence.Commit):
                self._commit(finding)
            elif isinstance(finding, evidence.Background):
                work.running[_SHELL_JOB] = brief(finding.command)
            elif isinstance(finding, evidence.Reaped):
                work.running.pop(_SHELL_JOB, None)
            elif isinstance(finding, evidence.Opaque):
                # Git is asked after the whole line, so an edit that it showed may be this command's.
                if self._edited_roots:
                    work.finished = ""
            elif self._write_counts(folder):
                work.finished = ""

    def _write_counts(self, folder: str) -> bool:
        """Git will show a write at the next look, unless it came before a look that this event took."""
        root = repo.root_of(folder) if self.live else None
        return root is None or root not in self.work.trees or root in self._edited_roots

    def _result(self, result: Result, line: str, output: str) -> None:
        from sift_cli.commandline.checks import TEST, Check, covers

        work, check = self.work, result.check
        rest = [
            old
            for old in work.results
            if Check(*old["check"]) != check
            and not (result.passed and covers(check, Check(*old["check"]), _all_failures(old)))
        ]
        failing = [brief(name, 200) for name in result.failing[:_MOST_NAMES]]
        new = {"check": list(check), "command": line, "passed": result.passed, "failing": failing}
        new |= {"summary": brief(result.summary, 200), "unnamed": len(result.failing) - len(failing)}
        new["all_named"] = result.all_named and not new["unnamed"]
        if self.live:
            from sift_cli.conversation.stashing import key_of_output

            new["key"] = key_of_output(output, store=not result.passed)
        work.results = [*rest, new]
        green = [old for old in work.results if old["passed"]]
        for dropped in green[:-_MOST_GREEN] + work.red[:-_MOST_RED]:
            work.results.remove(dropped)
        if (
            result.passed
            and check.kind == TEST
            and not any(Check(*red["check"]).kind == TEST for red in work.red)
        ):
            self.finish(f"tests green: {line}", check.folder)

    def _commit(self, claim: Commit) -> None:
        state = self.look(claim.folder)
        if state is None:
            if claim.succeeded and not self.live:
                self.finish("commit")
        elif title := self._new_commits(state, claimed=True):
            self.finish(f"commit {title}")
        elif state.root in self._committed_roots and claim.succeeded:
            self.finish("commit")  # a second one since the last event

    def _new_commits(self, state: repo.Snapshot, claimed: bool) -> str:
        """Note them, and return the last one's title."""
        work, title = self.work, ""
        known, work.heads[state.root] = work.heads.get(state.root), state.head
        if state.head != known and (known or claimed):
            for title, *paths in repo.new_commits(state, known, work.turn_started, claimed):
                self._committed_roots.add(state.root)
                self._changed(state.root, paths)
                self.entries.append(["commit", brief(title)])
        return brief(title)

    def look(self, folder: str) -> repo.Snapshot | None:
        """Ask git, once for each event. Any change since the last look is an edit."""
        work, root = self.work, repo.root_of(folder) if self.live else None
        if root is None or self.backlog:
            return None
        if root not in self._snapshots:
            state = self._snapshots[root] = repo.snapshot(root)
            if state:
                before = work.trees.get(root, state.changed)
                if edits := [path for path, stamp in state.changed.items() if before.get(path) != stamp]:
                    self._edited_roots.add(root)
                    self._changed(root, edits)
                if before != state.changed or work.heads.get(root, state.head) != state.head:
                    work.finished = ""
                _remember(work.trees, root, state.changed, 4)
        return self._snapshots[root]

    def look_around(self) -> None:
        for folder in [*self.work.trees, self.work.cwd]:
            self.look(folder)
        self.close()

    def close(self) -> None:
        """Note commits that no command line showed: an alias's, a script's or the user's."""
        for state in filter(None, list(self._snapshots.values())):
            title = self._new_commits(state, claimed=False)
            if title and state.root not in self._edited_roots:
                self.finish(f"commit {title}")


def _all_failures(result: dict[str, Any]) -> list[str]:
    """The names of a run's failing tests, or none if some may be missing."""
    return list(result["failing"]) if result["all_named"] else []


def _remember(recent: dict[str, Any], key: str, value: object, most: int) -> None:
    recent.pop(key, None)
    recent[key] = value
    if len(recent) > most:
        del recent[next(iter(recent))]
