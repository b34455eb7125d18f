"""A real host with a throw-away home, an empty environment and a scripted model."""

import contextlib
import json
import os
import shutil
import signal
import socket
import subprocess
import sysconfig
from pathlib import Path

from model import Model, ToolCall

INSTALLED = Path(os.environ["SIFT_HOSTS_DIR"])
SCRIPTS = sysconfig.get_path("scripts")
CODEX_CONFIG = """\
model = "gpt-5.5"
model_provider = "mock"
analytics.enabled = false

[model_providers.mock]
name = "mock"
base_url = "{url}/v1"
wire_api = "responses"
env_key = "MOCK_KEY"
"""
# The packages are installed without their scripts, so two programs are taken from the platform's package.
PROGRAMS = {
    "claude-code": "@anthropic-ai/claude-code-linux-*/claude",
    "codex": ".bin/codex",
    "pi": ".bin/pi",
    "opencode": "opencode-linux-*/bin/opencode",
    "dsh": ".bin/dsh",
    "gemini": ".bin/gemini",
}
ADAPTED = [name for name in PROGRAMS if name != "gemini"]
HEADLESS = {
    "claude-code": "-p go --permission-mode default",
    "codex": "exec --skip-git-repo-check -s workspace-write --dangerously-bypass-hook-trust go",
    "pi": "-p --provider mock --model m go",
    "opencode": "run go",
    "dsh": "--profile headless go",
    "gemini": "--yolo --model gemini-3-pro-preview -p go",
}


class Host:
    def __init__(self, name, folder):
        assert [name for _, name in socket.if_nameindex()] == ["lo"], "run this through .ci/hosts"
        self.name = name
        self.program = [str(min((INSTALLED / name / "node_modules").glob(PROGRAMS[name])))]
        self.home, self.project, temp = (Path(folder) / part for part in ("home", "project", "tmp"))
        for path in (self.home, self.project, temp):
            path.mkdir(parents=True, exist_ok=True)
        node = shutil.which("node", path=INSTALLED / "node/env/bin") or shutil.which("node")
        path = [SCRIPTS, os.path.dirname(node), os.path.dirname(self.program[0]), "/usr/bin", "/bin"]
        self.env = {"HOME": str(self.home), "TMPDIR": str(temp), "PATH": ":".join(path)}
        self.env |= {"SHELL": "/bin/bash", "LANG": "C.UTF-8"}
        self.model = Model()
        self._started = []
        subprocess.run(["git", "init", "--quiet"], cwd=self.project, env=self.env, check=True)
        self._use_model(self.model.url)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for process in self._started:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()
        self.model.close()

    def _use_model(self, url):
        if self.name == "claude-code":
            quiet = ["CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "DISABLE_TELEMETRY", "DISABLE_AUTOUPDATER"]
            self.env |= dict.fromkeys(quiet, "1") | {"ANTHROPIC_BASE_URL": url, "ANTHROPIC_API_KEY": "dummy"}
        elif self.name == "codex":
            self.env["MOCK_KEY"] = "dummy"
            self.write(".codex/config.toml", CODEX_CONFIG.format(url=url))
        elif self.name == "pi":
            self.env |= {"PI_OFFLINE": "1", "PI_TELEMETRY": "0"}
            mock = {"baseUrl": f"{url}/v1", "api": "openai-completions", "apiKey": "dummy"}
            self.merge(".pi/agent/models.json", providers={"mock": mock | {"models": [{"id": "m"}]}})
        elif self.name == "opencode":
            quiet = ["AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD", "CLAUDE_CODE"]
            self.env |= {f"OPENCODE_DISABLE_{name}": "1" for name in quiet} | {"npm_config_offline": "true"}
            options = {"baseURL": f"{url}/v1", "apiKey": "dummy"}
            mock = {"npm": "@ai-sdk/openai-compatible", "options": options, "models": {"m": {}}}
            self.merge(".config/opencode/opencode.json", model="mock/m", provider={"mock": mock})
        elif self.name == "gemini":
            self.env |= {"GOOGLE_GEMINI_BASE_URL": url, "GEMINI_API_KEY": "dummy"}
            self.env["GEMINI_CLI_TRUST_WORKSPACE"] = "true"
            self.merge(".gemini/settings.json", privacy={"usageStatisticsEnabled": False})
        else:
            self.env |= {"DEEPSEEK_BASE_URL": url, "DEEPSEEK_API_KEY": "dummy"}
            self.env["DSH_TELEMETRY_MODE"] = "DISABLED"

    def through_proxy(self, *options):
        """The mock's URL is in the host's own settings, so it becomes the upstream."""
        self.program = [f"{SCRIPTS}/sift", "proxy", *options, "--", *self.program]

    def write(self, path, text):
        """Write a file. A relative path is in the home folder."""
        path = self.home / path
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    def merge(self, path, **members):
        """Set top-level members of a JSON file."""
        path = self.home / path
        self.write(path, json.dumps((json.loads(path.read_text()) if path.exists() else {}) | members))

    def allow(self, *rules, kind="allow"):
        """Add permission rules for Claude Code."""
        path = self.home / ".claude/settings.json"
        permissions = json.loads(path.read_text()).get("permissions", {}) if path.exists() else {}
        self.merge(path, permissions=permissions | {kind: [*permissions.get(kind, []), *rules]})

    def shell(self, command, **more):
        """The step that runs a command with this host's shell tool."""
        if self.name == "codex":
            return ToolCall("exec_command", {"cmd": command} | more)
        described = {"description": "Run a command"} if self.name in ("opencode", "dsh") else {}
        name = {"claude-code": "Bash", "gemini": "run_shell_command"}.get(self.name, "bash")
        return ToolCall(name, {"command": command} | described | more)

    def sift(self, *args, status=0):
        options = {"env": self.env, "cwd": self.project, "stdin": subprocess.DEVNULL, "timeout": 120}
        done = subprocess.run(["sift", *args], capture_output=True, text=True, **options)
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout

    def start(self, *args, **popen):
        options = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True} | popen
        place = {"env": self.env, "cwd": self.project, "start_new_session": True}
        self._started.append(subprocess.Popen([*self.program, *args], **place, **options))
        return self._started[-1]

    def run(self, steps, *args):
        """One headless turn, in which the model takes these steps. Returns what the host printed."""
        self.model.steps += steps
        arguments = [*HEADLESS[self.name].split(), *args]
        process = self.start(*arguments, stdin=subprocess.DEVNULL, stderr=subprocess.STDOUT)
        printed = process.communicate(timeout=300)[0]
        assert process.returncode == 0, printed
        assert not self.model.steps, printed
        return printed
