"""`sift install` and `sift uninstall`. Both return what to tell the user."""

from __future__ import annotations

import contextlib
import dataclasses
import os
from pathlib import Path

from sift_cli.agents import wrapper
from sift_cli.core.errors import SiftError
from sift_cli.install import receipts, setups
from sift_cli.install.draft import Draft, parsing
from sift_cli.install.edits import Edit, File, JsonItem, JsonValue, YamlItem
from sift_cli.install.receipts import Receipt
from sift_cli.install.target import Target

_DONE = {"create": "created", "change": "changed", "remove": "removed"}


def install(target: Target, dry_run: bool = False) -> list[str]:
    """An earlier install is undone first, unless it is just what is wanted."""
    draft, installed, earlier = _begin(target)
    wanted = setups.edits(target)
    created = [*earlier.created, *_missing(wanted)]
    current = target.key in installed and all(edit in wanted for edit in earlier.edits)
    if current and all(is_present(draft, edit) for edit in wanted):
        return [f"sift is already installed for {target.host}; nothing changed."]
    _undo(draft, earlier)
    applied = []
    for edit in wanted:
        if not is_present(draft, edit):  # the user's own copy of a rule stays theirs
            with parsing(edit.path):
                draft[edit.path] = edit.apply(draft[edit.path])
            applied.append(edit)
    installed[target.key] = Receipt(target, target.sift, applied, sorted(set(created)))
    return _finish(draft, installed, earlier, wanted, dry_run) + (
        [] if dry_run else setups.next_steps(target)
    )


def uninstall(target: Target, dry_run: bool = False) -> list[str]:
    draft, installed, earlier = _begin(target)
    installed.pop(target.key, None)
    script = draft[wrapper.path(target)] if target.host == "claude-code" else ""
    _undo(draft, earlier)
    notes = []
    if script and wrapper.in_use(target):
        draft[wrapper.path(target)] = wrapper.switched_off(script)
        notes = [f"A running Claude Code needs {wrapper.path(target)}; uninstall again after it has ended."]
    lines = _finish(draft, installed, earlier, earlier.edits, dry_run) + notes
    return lines or [f"sift is not installed for {target.host} in {target.folder}; nothing changed."]


def is_present(draft: Draft, edit: Edit) -> bool:
    with parsing(edit.path):
        return edit.present(draft[edit.path])


def _begin(target: Target) -> tuple[Draft, dict[str, Receipt], Receipt]:
    if os.name != "posix":
        raise SiftError("the adapters need Linux or macOS; pipe output into sift instead")
    if target.project and os.path.realpath(target.folder) == os.path.realpath(target.user_folder):
        raise SiftError(f"{target.folder} holds the user's settings; leave out --project, or go to a project")
    draft = Draft()
    installed = receipts.load(draft)
    return draft, installed, installed.get(target.key) or found_in_place(draft, target)


def found_in_place(draft: Draft, target: Target) -> Receipt:
    """A receipt for whatever is there without one, as after deleting ~/.sift."""
    kinds = [False, True] if target.host in setups.COMPACTING else [False]
    edits = [edit for kind in kinds for edit in setups.edits(dataclasses.replace(target, compact=kind))]
    edits = [edit for edit in edits if _undone(draft, edit) != draft[edit.path]]
    if all(type(edit) is JsonItem for edit in edits):
        edits = []  # only a rule, so the user wrote it
    for edit in edits:
        if isinstance(edit, JsonValue) and edit.keys[-1] == wrapper.VARIABLE:
            edit.before = wrapper.earlier_prefix(target)
    folders = [os.path.dirname(edit.path) for edit in edits if isinstance(edit, File)]
    return Receipt(target, target.sift, edits, [edit.path for edit in edits] + folders)


def _undone(draft: Draft, edit: Edit) -> str:
    with parsing(edit.path):
        return edit.revert(draft[edit.path])


def _undo(draft: Draft, receipt: Receipt) -> None:
    for edit in reversed(receipt.edits):
        text = _undone(draft, edit)
        if text.strip() in ("", "{}") and (isinstance(edit, File) or edit.path in receipt.created):
            draft[edit.path] = None
        elif isinstance(edit, YamlItem) and edit.path in receipt.created and edit.is_empty(text):
            draft[edit.path] = f"{text}\n[]\n"  # dsh won't start on a file of only comments
        else:
            draft[edit.path] = text


def _missing(edits: list[Edit]) -> list[str]:
    paths = [path for edit in edits for path in (Path(edit.path), *Path(edit.path).parents)]
    return [str(path) for path in paths if not path.exists()]


def _finish(
    draft: Draft, installed: dict[str, Receipt], earlier: Receipt, edits: list[Edit], dry_run: bool
) -> list[str]:
    lines = []
    for path, change in draft.changes().items():
        parts = dict.fromkeys(edit.describe() for edit in edits if edit.path == path and edit.describe())
        verb = f"would {change}" if dry_run else _DONE[change]
        lines.append(f"{verb} {path}" + f": {', '.join(parts)}" * bool(parts and change != "remove"))
    if not dry_run:
        receipts.save(draft, installed)
        draft.write()
        for folder in sorted([*earlier.created, os.path.dirname(receipts.path())], reverse=True):
            with contextlib.suppress(OSError):
                os.rmdir(folder)  # only if it is empty
    return lines
