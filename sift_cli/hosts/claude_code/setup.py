"""What `sift install claude-code` writes, and what the doctor checks."""

import json
import os
import re
import shlex
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

import psutil
import xxhash

from sift_cli.core.errors import SiftError
from sift_cli.engine import retrieve_tool
from sift_cli.hosts import checkpoint_tool
from sift_cli.hosts.claude_code.settings import setting
from sift_cli.hosts.setups import HookSetup, script, template
from sift_cli.install.draft import Draft
from sift_cli.install.edits import MARK, Edit, File
from sift_cli.install.json_edits import JsonItem, JsonValue
from sift_cli.install.setup import Sample, Trial

_VARIABLE = "CLAUDE_CODE_SHELL_PREFIX"
_COMPACT_EVENTS = ("SessionStart", "UserPromptSubmit", "PostToolUse", "PostToolUseFailure", "Stop")
# Claude Code refuses a mod's tools if an MCP server has the mod's name, and sift's server is `sift`.
_MOD = "sift-compact"
_UNINSTALLED = "sift_program= # uninstalled: delete this once Claude Code has restarted"


class ClaudeCodeSetup(HookSetup):
    folder_variable, usual_folder, project_folder = "CLAUDE_CONFIG_DIR", "~/.claude", ".claude"

    @property
    def settings(self) -> str:
        """A project's shared settings must not get this machine's paths."""
        return os.path.join(self.folder, "settings.local.json" if self.project else "settings.json")

    @property
    def _layers(self) -> list[str]:
        return [self.settings, f"{self.folder}/settings.json", f"{self.user_folder}/settings.json"]

    @property
    def _prefix(self) -> str:
        """Not in ~/.sift or in a project: if the file goes missing, the agent has no shell."""
        suffix = f"-{xxhash.xxh3_64_hexdigest(os.fsencode(self.project))[:8]}" if self.project else ""
        return os.path.join(self.user_folder, "sift", f"shell{suffix}")

    def edits(self) -> list[Edit]:
        servers = os.path.join(os.environ.get(self.folder_variable) or "~", ".claude.json")
        servers = os.path.join(self.project, ".mcp.json") if self.project else os.path.expanduser(servers)
        server = {"type": "stdio", "command": self.sift, "args": ["mcp"]}
        unless_prefixed = f"case ${_VARIABLE} in */sift/shell*) ;; *) {self.hook_command()} ;; esac"
        return [
            self._prefix_script(),
            JsonValue(self.settings, ["env", _VARIABLE], self._prefix),
            self.hook("PreToolUse", shlex.join([self._prefix, "--note"]), "Bash|Monitor"),
            self.hook("PostToolUse", self.hook_command(), "^(Grep|mcp__.*)$"),
            self.hook("PostToolUse", unless_prefixed, "Bash"),
            JsonItem(self.settings, ["permissions", "allow"], f"mcp__sift__{retrieve_tool.NAME}"),
            JsonValue(os.path.abspath(servers), ["mcpServers", "sift"], server),
        ]

    def compact_edits(self) -> list[Edit]:
        mod = os.path.join(self.folder, "skills", _MOD)
        manifest = {"name": _MOD, "description": "Compact the conversation when work is finished"}
        return [
            *(self.hook(event, self.hook_command("--events")) for event in _COMPACT_EVENTS),
            File(f"{mod}/.claude-plugin/plugin.json", json.dumps(manifest) + "\n"),
            File(f"{mod}/hooks/hooks.json", json.dumps({"modules": ["./register.js"]}) + "\n"),
            script(self, f"{mod}/hooks/register.js", template("claude_code/compact.js"), checkpoint_tool),
        ]

    def _prefix_script(self) -> File:
        bash = shutil.which("bash", path=os.defpath) or shutil.which("bash")
        if not bash:
            raise SiftError("the adapter for Claude Code needs bash; install it first")
        if " -" in self._prefix:
            raise SiftError(
                f"Claude Code would split {self._prefix} at ' -'; set CLAUDE_CONFIG_DIR to another folder"
            )
        earlier = self._earlier_prefix()
        values = {
            "BASH": bash,
            "MARK": MARK,
            "EARLIER": json.dumps(earlier),
            "SIFT": shlex.quote(self.sift),
            "PYTHON": shlex.quote(sys.executable),
            "RUNNER": _as_the_host_runs(earlier) if earlier else '"$sift_shell" -c',
        }
        text = re.sub("__([A-Z]+)__", lambda name: values[name[1]], template("claude_code/prefix.bash"))
        return File(self._prefix, text)

    def _earlier_prefix(self) -> str | None:
        """The prefix that would be in effect without sift."""
        for prefix in [*map(_prefix_in, self._layers), os.environ.get(_VARIABLE)]:
            if prefix is not None and _is_ours(prefix):
                prefix = _recorded_in(prefix)
            if prefix is not None:
                return prefix or None
        return None

    def adopt(self, edit: Edit) -> None:
        if isinstance(edit, JsonValue) and edit.keys[-1] == _VARIABLE:
            edit.before = self._earlier_prefix()

    def spare(self, before: Draft, after: Draft) -> list[str]:
        """A running session keeps its prefix until it ends. Each has a file named by its process id."""
        ids = [file.stem for file in Path(self.user_folder, "sessions").glob("*.json")]
        running = any(psutil.pid_exists(int(number)) for number in ids if number.isdecimal())
        if not before[self._prefix] or not (running or os.environ.get(_VARIABLE) == self._prefix):
            return []
        after[self._prefix] = re.sub("(?m)^sift_program=.*", _UNINSTALLED, before[self._prefix], count=1)
        return [f"A running Claude Code needs {self._prefix}; uninstall again after it has ended."]

    def next_steps(self) -> list[str]:
        earlier = self._earlier_prefix()
        return [f"Everything still runs through your earlier shell prefix, {earlier}."] if earlier else []

    def problems(self) -> Iterator[str]:
        layers = ClaudeCodeSetup(self.host, self.project or os.getcwd())._layers
        if not _is_ours(next((found for found in map(_prefix_in, layers) if found is not None), "")):
            yield "this project has its own prefix; run `sift install claude-code --project` to use both"
        earlier = self._earlier_prefix()
        if earlier and not shutil.which(_program(earlier)):
            yield (
                f"your earlier shell prefix, {earlier}, is gone or can't be run, so every command fails; put "
                f"it back, or run `sift uninstall {self.flags}`, remove {_VARIABLE} from your settings "
                "and environment, and install again"
            )
        for layer in layers:
            if setting(layer, "disableAllHooks") is True:
                yield f"disableAllHooks is set in {layer}, so only commands are shortened; remove it"

    def trial(self, sift: str, edits: list[Edit], sample: Sample) -> Trial:
        line = f"true && eval 'printf %s \"$SAMPLE\"; exit {sample.status}' && pwd -P >| /dev/null"
        prefix = next(edit.value for edit in edits if isinstance(edit, JsonValue))
        variables = {"SAMPLE": sample.text, "AI_AGENT": "sift_agent", "SHELL": "/bin/sh"}
        return Trial([prefix, line], variables=variables, status=sample.status)


def _prefix_in(settings: str) -> str | None:
    prefix = setting(settings, "env", _VARIABLE)
    return prefix if isinstance(prefix, str) else None


def _is_ours(prefix: str) -> bool:
    return re.search(r"/sift/shell(-[0-9a-f]{8})?$", prefix) is not None


def _recorded_in(ours: str) -> str | None:
    try:
        prefix: str | None = json.loads(re.findall("(?m)^# Earlier prefix: (.*)", Path(ours).read_text())[0])
    except (OSError, ValueError, IndexError):
        return None
    return prefix


def _program(prefix: str) -> str:
    """All before the last ` -` is the program, and the rest is shell text."""
    return prefix.rpartition(" -")[0] or prefix


def _as_the_host_runs(prefix: str) -> str:
    return shlex.quote(_program(prefix)) + prefix.removeprefix(_program(prefix))


SETUP = ClaudeCodeSetup
