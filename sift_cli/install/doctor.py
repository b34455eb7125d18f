"""`sift doctor`: send a sample through each installed adapter, the way that its host would."""

from __future__ import annotations

import asyncio
import json
import os
import re
import shutil
import subprocess
import tempfile
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from sift_cli.agents import HOSTS, wrapper
from sift_cli.core.errors import SiftError
from sift_cli.core.intake import Intake
from sift_cli.engine import retrieve_tool
from sift_cli.install import receipts, setups
from sift_cli.install.draft import Draft
from sift_cli.install.edits import Hook, JsonValue, TomlValue
from sift_cli.install.install import found_in_place, is_present
from sift_cli.install.receipts import Receipt
from sift_cli.install.target import Target
from sift_cli.settings import Settings, switched_off
from sift_cli.stash import open_stash

_ERROR = "error: the sample from sift doctor ends here"
_SAMPLE = "".join(f"Compiling module_{number}.c\n" for number in range(600)) + _ERROR + "\n"
_STATUS = 3


def examine() -> tuple[list[str], bool]:
    """The report, and whether all is well."""
    problems = list(_general_problems())
    lines = [f"problem: {problem}" for problem in problems]
    installs = _installs()
    for receipt in installs:
        target = receipt.target
        name = target.host + f" in {target.project}" * bool(target.project)
        found = list(_missing_parts(receipt)) or list(_overrides(target))
        if not found and not problems:
            found = list(_trial_problems(receipt))
            lines += [] if found else [f"{name}: ok, a sample was shortened and retrieved"]
        lines += [f"{name}: problem: {problem}" for problem in found]
        lines += [f"{name}: note: {note}" for note in _notes(receipt)]
    if not installs:
        lines.append(f"No adapter is installed. Run `sift install HOST`, with one of: {', '.join(HOSTS)}.")
    return lines, not any("problem: " in line for line in lines)


def _installs() -> list[Receipt]:
    """Those on record, but for deleted projects, and those that are in place here without a record."""
    draft = Draft()
    installed = receipts.load(draft)
    for target in [Target(host, project) for host in HOSTS for project in (None, os.getcwd())]:
        try:
            if not any(receipt.target.folder == target.folder for receipt in installed.values()):
                installed |= {target.key: found} if (found := found_in_place(draft, target)).edits else {}
        except SiftError:
            continue  # a host that sift isn't in
    return [receipt for receipt in installed.values() if os.path.isdir(receipt.target.project or "/")]


def _general_problems() -> Iterator[str]:
    if switched_off():
        yield "SIFT_OFF is set, so everything passes through; unset it"
    try:
        settings = Settings()
        _ = settings.budget(), settings.words("exclude.commands"), settings.words("exclude.tools")
    except SiftError as error:
        yield f"{error}; output passes through until you mend that"
    try:
        open_stash().put(Intake(_SAMPLE.encode()))
    except SiftError as error:
        yield f"{error}; make it writable, or set SIFT_STASH_DIR"


def _mend(receipt: Receipt) -> str:
    return f"run `sift install {receipt.target.flags}`" + " in that project" * bool(receipt.target.project)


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


def _overrides(target: Target) -> Iterator[str]:
    """Settings that silence or break an adapter which is itself in order."""
    if target.host != "claude-code":
        return
    here = Target(target.host, target.project or os.getcwd())
    layers = [here.settings, os.path.join(here.folder, "settings.json"), Target(target.host).settings]
    prefix = next((found for found in map(wrapper.configured, layers) if found is not None), "")
    if not wrapper.is_wrapper(prefix):
        yield "this project sets its own shell prefix; run `sift install claude-code --project` to use both"
    earlier = wrapper.earlier_prefix(target)
    if earlier and not shutil.which(wrapper.program(earlier)):
        yield (
            f"your earlier shell prefix, {earlier}, is gone or can't be run, so every command fails; put it "
            f"back, or run `sift uninstall {target.flags}`, remove {wrapper.VARIABLE} from your settings "
            "and environment, and install again"
        )
    for layer in filter(os.path.isfile, layers):
        if re.search(rb'"disableAllHooks"\s*:\s*true', Path(layer).read_bytes()):
            yield f"disableAllHooks is set in {layer}, so only commands are shortened; remove it"


def _notes(receipt: Receipt) -> Iterator[str]:
    target = receipt.target
    wanted = setups.edits(target)
    if any(edit not in wanted for edit in receipt.edits):
        yield f"another release or copy of sift installed it; to bring it up to date, {_mend(receipt)}"
    if target.host != "codex":
        return
    try:
        trusted = tomllib.loads(Path(target.user_folder, "config.toml").read_text("utf-8"))["hooks"]["state"]
    except (OSError, ValueError, LookupError, TypeError):
        trusted = {}
    if not any(key.startswith(target.settings) for key in trusted):
        yield "Codex skips hooks until you trust them; do that in its /hooks"
    yield "in code mode, only `sift run` shortens output"


def _trial_problems(receipt: Receipt) -> Iterator[str]:
    try:
        with tempfile.TemporaryDirectory() as folder:
            answer = _send_sample(receipt, Path(folder))
        key = re.search("stash:([0-9a-f]+)", answer)
        if not key or _ERROR not in answer:
            yield f"the sample wasn't shortened; check `exclude` in {Settings().path}, or {_mend(receipt)}"
        elif "module_299.c" not in _retrieve(receipt, {"key": key[1], "lines": "300"}):
            yield f"{retrieve_tool.NAME} didn't return the sample; {_mend(receipt)}"
    except Exception as error:  # from a process, or of any kind from the MCP client
        yield f"the adapter failed ({error}); install sift's package again, then {_mend(receipt)}"


def _environment() -> dict[str, str]:
    return os.environ | {"SIFT_STATS": "0"}


def _run(argv: list[str], event: object = None, status: int = 0, **variables: str) -> str:
    stdin, environment = json.dumps(event).encode(), _environment() | variables
    done = subprocess.run(argv, input=stdin, capture_output=True, timeout=60, env=environment)
    if done.returncode != status:
        raise subprocess.SubprocessError(f"{argv[0]} exited with {done.returncode}")
    return done.stdout.decode(errors="replace")


def _send_sample(receipt: Receipt, folder: Path) -> str:
    host, arguments, content = receipt.target.host, {"command": "make"}, [{"type": "text", "text": _SAMPLE}]
    if host == "claude-code":
        script = f"true && eval 'printf %s \"$SAMPLE\"; exit {_STATUS}' && pwd -P >| /dev/null"
        prefix = next(edit.value for edit in receipt.edits if isinstance(edit, JsonValue))
        return _run([prefix, script], status=_STATUS, SAMPLE=_SAMPLE, AI_AGENT="sift_agent", SHELL="/bin/sh")
    if host == "codex":
        (folder / "transcript").write_text(
            json.dumps({"payload": {"item": {"id": "1", "exit_code": _STATUS}}})
        )
        event = {"hook_event_name": "PostToolUse", "tool_name": "Bash", "tool_input": arguments}
        names = {"tool_response": _SAMPLE, "tool_use_id": "1", "transcript_path": str(folder / "transcript")}
        hooks = [edit for edit in receipt.edits if isinstance(edit, Hook) and "PostToolUse" in edit.keys]
        return _run(["sh", "-c", hooks[0].command], event | names) if hooks else ""
    events = {
        "pi": {"toolName": "bash", "input": arguments, "content": content},
        "opencode": {"input": {"tool": "bash", "args": arguments}, "output": {"output": _SAMPLE}},
        "dsh": {"exec": {"name": "bash"}, "result": {"content": content}, "decision": {"kind": "accept"}},
    }
    return _run([receipt.sift, "hook", host], events[host])


def _retrieve(receipt: Receipt, arguments: dict[str, Any]) -> str:
    if not any(isinstance(edit, JsonValue | TomlValue) for edit in receipt.edits):
        return _run([receipt.sift, "hook", receipt.target.host], {"retrieve": arguments})
    from mcp import Client, StdioServerParameters

    async def ask() -> str:
        async with Client(
            StdioServerParameters(command=receipt.sift, args=["mcp"], env=_environment())
        ) as client:
            return (
                await client.call_tool(retrieve_tool.NAME, arguments, read_timeout_seconds=60)
            ).model_dump_json()

    return asyncio.run(ask())
