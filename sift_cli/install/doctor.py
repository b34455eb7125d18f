"""`sift doctor`: send a sample through each installed adapter, the way that its host would."""

from __future__ import annotations

import asyncio
import json
import os
import re
import subprocess
import tempfile
from collections.abc import Iterator, Mapping
from dataclasses import astuple
from pathlib import Path
from typing import Any

from sift_cli.core import faults
from sift_cli.core.errors import SiftError
from sift_cli.core.intake import Intake
from sift_cli.engine import retrieve_tool
from sift_cli.install import receipts
from sift_cli.install.draft import Draft
from sift_cli.install.installer import edits_for, found_in_place, is_present
from sift_cli.install.receipts import Receipt
from sift_cli.install.setup import Sample, Setup, Trial
from sift_cli.settings import Settings, switched_off
from sift_cli.stash import open_stash

LAST_LINE = "error: the sample from sift doctor ends here"
SAMPLE = "".join(f"Compiling module_{number}.c\n" for number in range(600)) + LAST_LINE + "\n"
_FAULTS_SHOWN = 5


def examine(setups: Mapping[str, type[Setup]]) -> list[str]:
    """The report on these hosts. A line with `problem: ` tells of something to mend."""
    problems = list(_general_problems())
    lines = [f"problem: {problem}" for problem in problems]
    installs = _installs(setups)
    for receipt in installs:
        setup = setups[receipt.target.host](*astuple(receipt.target))
        name = f"{setup.host} in {setup.project}" if setup.project else setup.host
        lines += [f"{name}: {line}" for line in _findings(setup, receipt, with_trial=not problems)]
    if not installs:
        lines.append(f"No adapter is installed. Run `sift install HOST`, with one of: {', '.join(setups)}.")
    return lines


def fault_report() -> list[str]:
    """The bugs that sift has worked around, the latest last."""
    times: dict[str, list[str]] = {}
    for line in faults.recorded():
        day, _, rest = line.partition(" ")
        time, _, fault = rest.partition(" ")
        times[fault] = [*times.pop(fault, []), f"{day} {time}"]
    lines = [
        f"fault: {fault}: {'once' if len(seen) == 1 else f'{len(seen)} times'}, last at {seen[-1]}"
        for fault, seen in list(times.items())[-_FAULTS_SHOWN:]
    ]
    advice = f"sift worked around these bugs, so no output was lost. Report {faults.path()}, then delete it."
    return [*lines, advice] if lines else []


def _findings(setup: Setup, receipt: Receipt, with_trial: bool) -> Iterator[str]:
    found = list(_missing_parts(receipt)) or list(setup.problems())
    if with_trial and not found and not (found := list(_trial_problems(setup, receipt))):
        yield "ok, a sample was shortened and retrieved"
    yield from (f"problem: {problem}" for problem in found)
    # The trial may have brought the install up to date.
    receipt, wanted = receipts.load(Draft()).get(setup.key, receipt), edits_for(setup)
    if any(edit not in wanted for edit in receipt.edits):
        yield f"note: another release or copy of sift installed it; to bring it up to date, {_mend(receipt)}"
    yield from (f"note: {note}" for note in setup.notes())


def _installs(setups: Mapping[str, type[Setup]]) -> list[Receipt]:
    """Those on record, but for deleted projects, and those that are in place here without a record."""
    draft = Draft()
    installed = list(receipts.load(draft).values())
    folders = {setups[receipt.target.host](*astuple(receipt.target)).folder for receipt in installed}
    for setup in [kind(host, project) for host, kind in setups.items() for project in (None, os.getcwd())]:
        try:
            if setup.folder not in folders and (found := found_in_place(draft, setup)).edits:
                installed.append(found)
                folders.add(setup.folder)
        except SiftError:
            continue  # a host that sift isn't in
    return [receipt for receipt in installed if os.path.isdir(receipt.target.project or "/")]


def _general_problems() -> Iterator[str]:
    if switched_off():
        yield "SIFT_OFF is set, so everything passes through; unset it"
    try:
        settings = Settings()
        _ = settings.budget(), settings.words("exclude.commands"), settings.words("exclude.tools")
    except SiftError as error:
        yield f"{error}; output passes through until you mend that"
    try:
        open_stash().put(Intake(SAMPLE.encode()))
    except SiftError as error:
        yield f"{error}; make it writable, or set SIFT_STASH_DIR"


def _mend(receipt: Receipt) -> str:
    advice = f"run `sift install {receipt.target.flags}`"
    return f"{advice} in that project" if receipt.target.project else advice


def _missing_parts(receipt: Receipt) -> Iterator[str]:
    if not os.access(receipt.sift, os.X_OK):
        yield f"{receipt.sift} is gone or can't be run; {_mend(receipt)}"
    draft = Draft()
    for edit in receipt.edits:
        try:
            if not is_present(draft, edit):
                yield f"{edit.path}: {edit.describe() or 'it'} is missing or changed; {_mend(receipt)}"
            elif draft[edit.path].startswith("#!") and not os.access(edit.path, os.X_OK):
                yield f"{edit.path} can't be run; make it executable with chmod +x"
        except SiftError as error:
            yield str(error).replace("Nothing was changed; mend", "Mend")
            return


def _trial_problems(setup: Setup, receipt: Receipt) -> Iterator[str]:
    try:
        with tempfile.TemporaryDirectory() as folder:
            trial = setup.trial(receipt.sift, receipt.edits, Sample(SAMPLE, 3, Path(folder)))
            answer = _run(trial)
        key = re.search("stash:([0-9a-f]+)", answer)
        if not key or LAST_LINE not in answer:
            yield f"the sample wasn't shortened; check `exclude` in {Settings().path}, or {_mend(receipt)}"
        elif "module_299.c" not in _retrieve(receipt, trial, {"key": key[1], "lines": "300"}):
            yield f"{retrieve_tool.NAME} didn't return the sample; {_mend(receipt)}"
    except Exception as error:  # from a process, or of any kind from the MCP client
        yield f"the adapter failed ({error}); install sift's package again, then {_mend(receipt)}"


def _run(trial: Trial) -> str:
    stdin, environment = json.dumps(trial.event).encode(), os.environ | (trial.variables or {})
    done = subprocess.run(trial.argv, input=stdin, capture_output=True, timeout=60, env=environment)
    if done.returncode != trial.status:
        raise subprocess.SubprocessError(f"{trial.argv[0]} exited with {done.returncode}")
    return done.stdout.decode(errors="replace")


def _retrieve(receipt: Receipt, trial: Trial, arguments: dict[str, Any]) -> str:
    if not trial.retrieves_by_mcp:
        return _run(Trial(trial.argv, {"retrieve": arguments}))
    from mcp import Client, StdioServerParameters

    async def ask() -> str:
        async with Client(
            StdioServerParameters(command=receipt.sift, args=["mcp"], env=dict(os.environ))
        ) as client:
            return (
                await client.call_tool(retrieve_tool.NAME, arguments, read_timeout_seconds=60)
            ).model_dump_json()

    return asyncio.run(ask())
