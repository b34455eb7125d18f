"""`sift install` and `sift uninstall`. Both return what to tell the user."""

from __future__ import annotations

import contextlib
import dataclasses
import os
from pathlib import Path

from sift_cli.core.errors import SiftError
from sift_cli.install import receipts
from sift_cli.install.draft import Draft, parsing
from sift_cli.install.edits import Edit, File
from sift_cli.install.json_edits import JsonItem
from sift_cli.install.receipts import Receipt
from sift_cli.install.setup import Setup

_DONE = {"create": "created", "change": "changed", "remove": "removed"}


def install(setup: Setup, dry_run: bool = False) -> list[str]:
    """An earlier install is undone first, unless it is just what is wanted."""
    draft, installed, earlier = _begin(setup)
    wanted = edits_for(setup)
    created = [*earlier.created, *_missing(wanted)]
    current = setup.key in installed and all(edit in wanted for edit in earlier.edits)
    if current and all(is_present(draft, edit) for edit in wanted):
        return [f"sift is already installed for {setup.host}; nothing changed."]
    _undo(draft, earlier)
    applied = []
    for edit in wanted:
        if not is_present(draft, edit):  # the user's own copy of a rule stays theirs
            with parsing(edit.path):
                draft[edit.path] = edit.apply(draft[edit.path])
            applied.append(edit)
    installed[setup.key] = Receipt(setup, setup.sift, applied, sorted(set(created)))
    return _finish(draft, installed, earlier, wanted, dry_run) + ([] if dry_run else _next_steps(setup))


def uninstall(setup: Setup, dry_run: bool = False) -> list[str]:
    draft, installed, earlier = _begin(setup)
    installed.pop(setup.key, None)
    _undo(draft, earlier)
    notes = setup.spare(Draft(), draft)
    lines = _finish(draft, installed, earlier, earlier.edits, dry_run) + notes
    return lines or [f"sift is not installed for {setup.host} in {setup.folder}; nothing changed."]


def replace_in_own_files(old: str, new: str) -> None:
    """Upgrade the files that the receipts list as sift's own, and the receipts with them."""
    draft = Draft()
    installed = receipts.load(draft)
    for edit in [edit for receipt in installed.values() for edit in receipt.edits]:
        if isinstance(edit, File) and old in edit.text:
            edit.text, draft[edit.path] = edit.text.replace(old, new), draft[edit.path].replace(old, new)
    receipts.save(draft, installed)
    draft.write()


def edits_for(setup: Setup) -> list[Edit]:
    if setup.compact and not setup.compact_edits():
        raise SiftError(f"--compact doesn't work with the adapter for {setup.host}; leave it out")
    return setup.edits() + (setup.compact_edits() if setup.compact else [])


def _next_steps(setup: Setup) -> list[str]:
    steps = [f"Restart {setup.host} to load sift, and check it with `sift doctor`.", *setup.next_steps()]
    if setup.project:
        steps.append("These files name paths on this machine, so keep them out of version control.")
        if setup.needs_trust:
            steps.append(f"{setup.host} loads them only in a project that you trust.")
    return steps


def is_present(draft: Draft, edit: Edit) -> bool:
    with parsing(edit.path):
        return edit.present(draft[edit.path])


def _begin(setup: Setup) -> tuple[Draft, dict[str, Receipt], Receipt]:
    if os.name != "posix":
        raise SiftError("the adapters need Linux or macOS; pipe output into sift instead")
    if setup.project and os.path.realpath(setup.folder) == os.path.realpath(setup.user_folder):
        raise SiftError(f"{setup.folder} holds the user's settings; leave out --project, or go to a project")
    draft = Draft()
    installed = receipts.load(draft)
    return draft, installed, installed.get(setup.key) or found_in_place(draft, setup)


def found_in_place(draft: Draft, setup: Setup) -> Receipt:
    """A receipt for whatever is there without one, as after deleting ~/.sift."""
    edits = [*setup.edits(), *dataclasses.replace(setup, compact=True).edits(), *setup.compact_edits()]
    edits = [edit for edit in edits if _undone(draft, edit) != draft[edit.path]]
    if all(type(edit) is JsonItem for edit in edits):
        edits = []  # only a rule, so the user wrote it
    for edit in edits:
        setup.adopt(edit)
    folders = [os.path.dirname(edit.path) for edit in edits if isinstance(edit, File)]
    return Receipt(setup, setup.sift, edits, [edit.path for edit in edits] + folders)


def _undone(draft: Draft, edit: Edit) -> str:
    with parsing(edit.path):
        return edit.revert(draft[edit.path])


def _undo(draft: Draft, receipt: Receipt) -> None:
    for edit in reversed(receipt.edits):
        text = _undone(draft, edit)
        draft[edit.path] = (
            edit.leftover(text) if isinstance(edit, File) or edit.path in receipt.created else text
        )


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
        lines.append(
            f"{verb} {path}: {', '.join(parts)}" if parts and change != "remove" else f"{verb} {path}"
        )
    if not dry_run:
        receipts.save(draft, installed)
        draft.write()
        for folder in sorted([*earlier.created, os.path.dirname(receipts.path())], reverse=True):
            with contextlib.suppress(OSError):
                os.rmdir(folder)  # only if it is empty
    return lines
