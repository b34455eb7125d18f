"""What `sift install codex` writes, and what the doctor checks."""

import json
import os
import shlex
import tomllib
from collections.abc import Iterator
from pathlib import Path

from sift_cli.hosts.setups import HookSetup
from sift_cli.install.edits import Edit
from sift_cli.install.json_edits import Hook
from sift_cli.install.setup import Sample, Trial
from sift_cli.install.toml_edits import TomlDefault, TomlValue

_COMPACT_EVENTS = ("SessionStart", "UserPromptSubmit", "PostToolUse", "Stop", "PostCompact")
# By itself Codex waits a second for its servers, and then tells the model of none that is late.
_SERVER_GRACE_MS = 10_000
# Python starts only for a command that may hold `sift run`.
_IF_SIFT_RUN = 'IFS= read -r -d "" -t 2 event; [[ $event != *\\"command\\"*sift*run* ]] || "$@" <<<"$event"'


class CodexSetup(HookSetup):
    folder_variable, usual_folder, project_folder = "CODEX_HOME", "~/.codex", ".codex"

    @property
    def settings(self) -> str:
        return os.path.join(self.folder, "hooks.json")

    def edits(self) -> list[Edit]:
        args = ["mcp", "--compact"] if self.compact else ["mcp"]
        server = {"command": self.sift, "args": args, "env_vars": ["SIFT_STASH_DIR"]}
        guard = f"bash -p -c {shlex.quote(_IF_SIFT_RUN)} bash {self.hook_command()}"
        config = os.path.join(self.folder, "config.toml")
        return [
            self.hook("SessionStart", self._once()),
            self.hook("PreToolUse", guard, "Bash"),
            self.hook("PostToolUse", self._once(), "*"),
            # `required` would hold for sift's server alone, but Codex wouldn't start once sift is removed.
            TomlDefault(config, ["mcp_optional_startup_grace_ms"], _SERVER_GRACE_MS),
            TomlValue(config, ["mcp_servers", "sift"], server),
        ]

    def compact_edits(self) -> list[Edit]:
        return [self.hook(event, self._once("--events")) for event in _COMPACT_EVENTS]

    def _once(self, *args: str) -> str:
        """A project's hook gives way to the user's: Codex would run both, and show both replies."""
        if not self.project:
            return self.hook_command(*args)
        search = ["grep", "-qsF", " ".join(["hook", self.host, *args, "2>"]), CodexSetup(self.host).settings]
        return f"{shlex.join(search)} || {self.hook_command(*args)}"

    def next_steps(self) -> list[str]:
        return [
            "Trust sift's hooks in Codex's /hooks, or it skips them without a word.",
            "In code mode Codex ignores a hook's result, so there only `sift run -- CMD` shortens output. "
            "The model is told to use it.",
        ]

    def notes(self) -> Iterator[str]:
        try:
            trusted = tomllib.loads(Path(self.user_folder, "config.toml").read_text("utf-8"))["hooks"][
                "state"
            ]
        except (OSError, ValueError, LookupError, TypeError):
            trusted = {}
        if not any(key.startswith(self.settings) for key in trusted):
            yield "Codex skips hooks until you trust them; do that in its /hooks"
        yield "in code mode, only `sift run` shortens output"

    def trial(self, sift: str, edits: list[Edit], sample: Sample) -> Trial:
        transcript = sample.folder / "transcript"
        transcript.write_text(json.dumps({"payload": {"item": {"id": "1", "exit_code": sample.status}}}))
        event = {"hook_event_name": "PostToolUse", "tool_name": "Bash", "tool_input": {"command": "make"}}
        result = {"tool_response": sample.text, "tool_use_id": "1", "transcript_path": str(transcript)}
        hooks = (edit.command for edit in edits if isinstance(edit, Hook) and "PostToolUse" in edit.keys)
        return Trial(["sh", "-c", next(hooks, ":")], event | result)


SETUP = CodexSetup
