"""A digest's line for each call: what it was, how it ended, and the key of what it leaves out."""

from __future__ import annotations

import os
from collections import Counter

from sift_cli.conversation import arguments
from sift_cli.conversation.archive import Archive, marker
from sift_cli.conversation.passages import CALLS, EDIT, Passage
from sift_cli.conversation.quotes import RECENT
from sift_cli.conversation.tracking import is_retrieval, is_unfinished, output_of
from sift_cli.conversation.work import brief
from sift_cli.core.exposure import defused

_CHARS, _RECENT_CHARS = 80, 400
_MOST_CALLS = 400
_ACKNOWLEDGEMENT = 300  # characters, at most, of a result that only says that an edit was made


class CallList:
    """`listed` counts the messages whose calls an earlier digest has listed. Paths leave out `folder`."""

    def __init__(self, passages: list[Passage], archive: Archive, listed: int) -> None:
        self._keys = archive.keys
        self.folder = _common_folder([path for passage in passages for path in passage.files])
        self.calls = [passage for passage in passages if passage.kind in CALLS]
        self.lines = {call: self._line(call) for call in self.calls[-_MOST_CALLS:] if call.message >= listed}
        self.with_keys = {each for call in self.lines for each in (call, *call.results)}

    def relative(self, text: str) -> str:
        return text.replace(self.folder, "") if self.folder else text

    def gist(self, passage: Passage, limit: int = _CHARS) -> str:
        """The call of this passage, on one line."""
        assert passage.call
        text = arguments.gist(passage.call, passage.files if passage.kind == EDIT else [])
        return defused(brief(f"{passage.call.tool} {self.relative(text[: 8 * limit])}", limit))

    def _line(self, call: Passage) -> str:
        """The key is a result's, or an edit's. A call that is cut is found in the whole, by that key."""
        results = [each for each in call.results if each.result and output_of(each.result).text]
        if (
            call.kind == EDIT
            and not call.failed
            and sum(len(each.text) for each in results) < _ACKNOWLEDGEMENT
        ):
            results = []
        keys = [marker(self._keys[each]) for each in results or [call]]
        gist = self.gist(call, _CHARS if call.age > RECENT else _RECENT_CHARS)
        return " ".join(["-", gist, "→", _outcome(call), *keys]).rstrip()


def _outcome(call: Passage) -> str:
    outputs = [output_of(each.result) for each in call.results if each.result]
    if not outputs:
        return "no result"
    if call.call and is_retrieval(call.call):
        return "answered"  # perhaps by the proxy, so the agent's own result says nothing
    if statuses := [output.status for output in outputs if output.status is not None]:
        return f"exit {', '.join(map(str, statuses))}"
    if call.failed:
        return "FAILED"
    if any(each.result and is_unfinished(each.result) for each in call.results):
        return "not yet finished"
    lines = sum(output.text.rstrip("\n").count("\n") + 1 for output in outputs if output.text)
    return "edited" if call.kind == EDIT else f"{lines} lines" if lines > 1 else "done"


def _common_folder(paths: list[str]) -> str:
    """The deepest folder that holds most of these files, if naming it once saves much."""
    absolute = [path for path in paths if os.path.isabs(path)]
    folders = Counter(
        path[: at + 1] for path in absolute for at, sign in enumerate(path[:300]) if sign == "/"
    )
    common = max(
        (folder for folder, count in folders.items() if count >= 0.9 * len(absolute)), key=len, default=""
    )
    return common if len(common) > 8 and len(common) * len(absolute) > 150 else ""
