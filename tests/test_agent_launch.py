"""`sift proxy -- COMMAND`, with stand-ins for the hosts. Only a mock on loopback is ever called."""

import json
import os
import pty
import re
import signal
import subprocess
import urllib.request
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from agent_support import tree, write
from provider import provider
from support import sift

from sift_cli.core.errors import SiftError
from sift_cli.hosts import host_named
from sift_cli.hosts.child import Child, program_in, route_any_program

GATEWAY = "https://gateway.example"


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    for name in [name for name in os.environ if name not in ("HOME", "TMPDIR", "PATH", "SIFT_DEBUG")]:
        monkeypatch.delenv(name)
    monkeypatch.chdir(write(tmp_path / "project/.git/HEAD", "").parent.parent)
    return tmp_path / "project"


@pytest.fixture
def routed(tmp_path):
    """All that a host is told, as one text. In it, `<UPSTREAM>` is the proxy for that upstream."""

    def routed(name, *args, upstream_given=False):
        child = Child(list(args), tmp_path / "tmp", lambda upstream: f"<{upstream}>", upstream_given)
        before = tree(tmp_path / "home") | tree(tmp_path / "project")
        (host_named(name).route if name else route_any_program)(child)
        assert tree(tmp_path / "home") | tree(tmp_path / "project") == before
        files = [Path(arg).read_text() for arg in child.args if arg.startswith(str(child.folder))]
        return " ".join([*child.args, *map("=".join, child.variables.items()), *files, *child.warnings])

    return routed


def arrange(places, tmp_path, monkeypatch):
    """A name with a dot is a file, and any other a variable."""
    for name, value in places.items():
        if "." in name:
            write(tmp_path / name, value if isinstance(value, str) else json.dumps(value))
        else:
            monkeypatch.setenv(name, value)


CLAUDE_URL = {"env": {"ANTHROPIC_BASE_URL": f"{GATEWAY}/a"}}
CODEX_PROVIDER = f'model_provider = "g"\n[model_providers.g]\nname = "G"\nbase_url = "{GATEWAY}/o?v=1"'
OPENCODE_JSONC = '// mine\n{"provider": {"g": {"options": {"baseURL": "{env:G}/v1",},},},}'


@pytest.mark.parametrize(
    ("command", "places", "told"),
    [
        ("", {}, "ANTHROPIC_BASE_URL=<None> OPENAI_BASE_URL=<None>/v1 GOOGLE_GEMINI_BASE_URL=<None>$"),
        ("", {"OPENAI_BASE_URL": f"{GATEWAY}/o/v2"}, f"=<None> OPENAI_BASE_URL=<{GATEWAY}>/o/v2"),
        ("", {"OPENAI_API_BASE": f"{GATEWAY}/o"}, f"^(?!.*OPENAI_BASE_URL).*OPENAI_API_BASE=<{GATEWAY}>/o"),
        ("", {"project/.env": f"OPENAI_BASE_URL={GATEWAY}"}, r"^(?!.*OPENAI_BASE_URL=).* in \.env bypasses"),
        ("claude-code -p hi", {}, "^-p hi ANTHROPIC_BASE_URL=<None>$"),
        ("claude-code", {"home/.claude/settings.json": CLAUDE_URL}, f'^--settings .*"<{GATEWAY}>/a"'),
        ("claude-code -p", {"project/.claude/settings.json": CLAUDE_URL}, f'"<{GATEWAY}>/a"'),
        ("claude-code", {"CLAUDE_CODE_USE_BEDROCK": "1"}, "^CLAUDE_CODE_USE_BEDROCK bypasses"),
        ("codex exec hi", {}, '^-c openai_base_url="<None>/v1" exec hi$'),
        ("codex", {"home/.codex/config.toml": CODEX_PROVIDER}, rf'g.base_url="<{GATEWAY}>/o\?v=1"'),
        ("codex -p w", {"home/.codex/w.config.toml": CODEX_PROVIDER}, f'g.base_url="<{GATEWAY}>'),
        (f"codex exec -c openai_base_url={GATEWAY} hi", {}, f'example -c openai_base_url="<{GATEWAY}>" hi'),
        ("codex", {"OPENAI_BASE_URL": GATEWAY, "home/.codex/auth.json": {}}, '="<None>/v1"'),
        ("opencode ../b", {"b/opencode.jsonc": OPENCODE_JSONC, "G": GATEWAY}, f"<{GATEWAY}>"),
        ("codex -c model_provider=ollama", {}, "ollama bypasses"),
        ("pi", {}, '"anthropic": "<https://api.anthropic.com>", "openai": "<https://api.openai.com>/v1"'),
        (
            "pi",
            {"home/.pi/agent/models.json": {"providers": {"g": {"baseUrl": GATEWAY}}}},
            f'"g": "<{GATEWAY}>"',
        ),
        ("pi --model groq/m", {}, "groq bypasses"),
        (
            "pi --provider openai",
            {"home/.pi/agent/auth.json": {"openai": {"type": "oauth"}}},
            "openai bypasses",
        ),
        (
            "opencode",
            {"ANTHROPIC_API_KEY": "k"},
            '={"provider": {"anthropic": {"options": {"baseURL": "<None>/v1"}}}}$',
        ),
        ("opencode", {"project/opencode.jsonc": OPENCODE_JSONC, "G": GATEWAY}, f'"<{GATEWAY}>/v1"}}}}}}}}$'),
        (
            "opencode",
            {"home/.local/share/opencode/auth.json": {"openai": {"type": "oauth"}}},
            "login bypasses",
        ),
        ("opencode", {}, "opencode bypasses"),
        ("gemini", {"GEMINI_API_KEY": "k"}, "GOOGLE_GEMINI_BASE_URL=<None> "),
        ("gemini", {"home/.gemini/.env": f"export GOOGLE_GEMINI_BASE_URL='{GATEWAY}'"}, f"URL=<{GATEWAY}> "),
        ("gemini", {"GOOGLE_GENAI_USE_GCA": "true"}, "^CODE_ASSIST_ENDPOINT=<None>$"),
        ("gemini", {"GOOGLE_GENAI_USE_VERTEXAI": "true"}, "^Vertex AI bypasses"),
        ("dsh", {"DEEPSEEK_BASE_URL": GATEWAY}, f"^DEEPSEEK_BASE_URL=<{GATEWAY}>$"),
    ],
)
def test_each_host_is_pointed_at_its_own_upstream(command, places, told, routed, tmp_path, monkeypatch):
    arrange(places, tmp_path, monkeypatch)
    assert re.search(told, routed(*command.split(" ")))


@pytest.mark.parametrize(
    ("name", "places", "complaint"),
    [
        ("claude-code", {"project/.claude/settings.json": CLAUDE_URL}, "haven't trusted"),
        ("gemini", {"project/.env": f"GOOGLE_GEMINI_BASE_URL={GATEWAY}"}, "haven't trusted"),
        ("codex", {"home/.codex/config.toml": "model ="}, "config.toml"),
        ("opencode", {"project/opencode.json": "{"}, "opencode.json"),
        ("", {"OPENAI_BASE_URL": "gateway.example"}, "no http or https URL"),
    ],
)
def test_no_key_goes_to_an_upstream_that_is_in_doubt(name, places, complaint, routed, tmp_path, monkeypatch):
    arrange(places, tmp_path, monkeypatch)
    with pytest.raises(SiftError, match=complaint):
        routed(name)
    if "trusted" in complaint:
        assert "gateway" not in routed(name, upstream_given=True)


def test_a_host_is_found_behind_its_launcher():
    assert program_in(["npx", "-y", "@openai/codex@1.2", "exec"]) == ("codex", 3)


@pytest.fixture
def mock():
    with provider() as server:
        yield server


def test_a_program_reaches_its_own_base_url_and_the_proxy_ends_with_it(mock, tmp_path, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", f"{mock.url}/team/v1")
    line = 'echo "$OPENAI_BASE_URL $SIFT_COMPACT_HOOKS"; read word; echo "$word" >&2; exit 7'
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(
        ["sift", "proxy", "--compact", "--", "sh", "-c", line], text=True, **pipes
    ) as proxy:
        url, hooks_compact = proxy.stdout.readline().split()
        assert urlsplit(url).port != urlsplit(mock.url).port
        urllib.request.urlopen(f"{url}/chat/completions", b'{"model": "m", "messages": []}').read()
        assert [request.path for request in mock.received] == ["/team/v1/chat/completions"]
        assert proxy.communicate("mine\n") == ("", "mine\n")
    assert (proxy.returncode, hooks_compact, tree(tmp_path / "tmp")) == (7, "0", {})
    assert b"command not found" in sift("proxy", "--upstream", mock.url, "--", "no-such", status=127).stderr


def test_a_signal_is_passed_on_and_the_child_may_clean_up(mock):
    line = "trap 'sleep .2; echo cleaned; exit 5' TERM; echo ready; while :; do sleep .1; done"
    command = ["sift", "proxy", "--upstream", mock.url, "--", "sh", "-c", line]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as proxy:
        proxy.stdout.readline()
        proxy.terminate()
        assert (proxy.stdout.read(), proxy.wait()) == (b"cleaned\n", 5)


def test_the_terminal_is_the_childs(mock):
    """Ctrl-C reaches it once and doesn't end the proxy. When it suspends itself, the shell sees that."""
    line = "trap 'echo caught' INT; test -t 0 && echo ready; read a || read a; kill -STOP $$; echo back $a"
    proxy, terminal = pty.fork()
    if not proxy:
        os.execvp("sift", ["sift", "proxy", "--upstream", mock.url, "--", "sh", "-c", line])
    shown = b""

    def until(word):
        nonlocal shown
        while word not in shown:
            shown += os.read(terminal, 100)

    until(b"ready")
    os.write(terminal, b"\x03")
    until(b"caught")
    os.write(terminal, b"typed\n")
    assert os.WIFSTOPPED(os.waitpid(proxy, os.WUNTRACED)[1])
    os.kill(proxy, signal.SIGCONT)
    until(b"back typed")
    assert (os.waitpid(proxy, 0)[1], shown.count(b"caught")) == (0, 1)
    os.close(terminal)
