"""`sift install`, `uninstall` and `doctor`."""

import json
import re
import shutil
import subprocess
import tomllib

import pytest
import yaml
from agent_support import HOSTS, tree, write
from hypothesis import given, settings
from hypothesis import strategies as st
from support import sift

from sift_cli.install.json_edits import JsonItem, JsonValue

OWN_HOOK = {"hooks": {"PostToolUse": [{"matcher": "Edit", "hooks": [{"type": "command", "command": "fmt"}]}]}}
CONFIGS = {
    ".claude/settings.json": "\ufeff" + json.dumps(OWN_HOOK | {"x": 1}, indent="\t").replace("\n", "\r\n"),
    ".claude.json": '{"userID": "é", "big": 1.10, "mcpServers": {"db": {"command": "db"}}}',
    ".codex/hooks.json": json.dumps(OWN_HOOK, indent=4) + "\n",
    ".codex/config.toml": '# mine\nmodel = "m"  # why\n\n[mcp_servers.db]\ncommand = "db"\n\n[tui]\n# last',
    ".dsh/cordis.patch.yml": "# mine\n- id: model\n  config:\n    name: !!js env.MODEL  # why",
}


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    (tmp_path / "project").mkdir()
    monkeypatch.chdir(tmp_path / "project")
    return tmp_path / "project"


@pytest.mark.parametrize("host", HOSTS)
def test_installing_twice_and_uninstalling_once_leaves_every_byte(host, home):
    for path, text in CONFIGS.items():
        write(home / path, text)
    before = tree(home)
    planned = sift("install", host, "--dry-run").stdout.decode()
    assert tree(home) == before
    told = sift("install", host).stdout.decode()
    installed = tree(home)
    touched = [path for path, data in installed.items() if data not in (True, before.get(path))]
    assert all(path in told and path in planned for path in touched if not path.startswith(".sift"))
    assert b"nothing changed" in sift("install", host).stdout
    assert tree(home) == installed != before
    sift("uninstall", host)
    assert tree(home) == before


@pytest.mark.parametrize("host", HOSTS[:4])
def test_a_project_install_stays_out_of_the_users_settings(host, home, project):
    sift("install", host, "--project")
    assert tree(project)
    assert not (project / ".claude/settings.json").exists()
    assert all(
        path.startswith((".sift", ".claude/sift")) for path, data in tree(home).items() if data is not True
    )
    sift("uninstall", host, "--project")
    assert tree(home) == tree(project) == {}


def test_only_retrieval_is_allowed_and_the_users_own_rule_stays(home):
    sift("install", "claude-code")
    file = home / ".claude/settings.json"
    permissions = {"permissions": {"allow": ["mcp__sift__sift_retrieve"]}}
    assert json.loads(file.read_text()).items() >= permissions.items()
    sift("uninstall", "claude-code")
    write(file, json.dumps(permissions))
    sift("install", "claude-code")
    sift("uninstall", "claude-code")
    assert json.loads(file.read_text()) == permissions


def test_what_the_user_adds_later_survives_an_uninstall(home):
    sift("install", "codex")
    hooks, config = home / ".codex/hooks.json", home / ".codex/config.toml"
    edited = json.loads(hooks.read_text())
    edited["hooks"]["PostToolUse"][0]["hooks"].append(own := {"type": "command", "command": "fmt"})
    hooks.write_text(json.dumps(edited))
    config.write_text(config.read_text() + "\n# mine\n[tui]\nbell = true\n")
    sift("uninstall", "codex")
    assert json.loads(hooks.read_text()) == {"hooks": {"PostToolUse": [{"matcher": "*", "hooks": [own]}]}}
    assert config.read_text().strip() == "# mine\n[tui]\nbell = true"


def test_a_server_that_the_user_has_tuned_is_removed_without_the_comments_after_it(home):
    config = write(home / ".codex/config.toml", 'model = "m"\n')
    sift("install", "codex")
    config.write_text(config.read_text() + "startup_timeout_sec = 30\n\n# mine\n[tui]\nbell = true\n")
    sift("uninstall", "codex")
    assert tomllib.loads(config.read_text()) == {"model": "m", "tui": {"bell": True}}
    assert "# mine" in config.read_text()


@pytest.mark.parametrize(
    "text",
    [
        'mcp_servers = {db = {command = "db"}}\n',
        'mcp_servers = {sift = {command = "old"}}  # why\n',
        'mcp_servers.db.command = "db"\nsandbox_mode = "read-only"\n\n[tui]\nbell = true\n',
        '[mcp_servers]\ndb.command = "db"\nsift.url = "x"  # why\n',
        '[mcp_servers.sift]\nurl = "x"\n# c\n[b]\n',
        '[mcp_servers.sift]  # mine\nenabled = false  # why\n[mcp_servers.sift.env]\nA = "1"',
        "a = 1\r\n",
    ],
)
def test_other_ways_to_write_codexs_config(text, home):
    config = write(home / ".codex/config.toml", text)
    sift("install", "codex")
    before, installed = tomllib.loads(text), tomllib.loads(config.read_text())
    server = installed["mcp_servers"]["sift"]
    assert (set(server), server["args"]) == ({"command", "args", "env_vars"}, ["mcp"])
    assert installed.pop("mcp_optional_startup_grace_ms") > 3000
    assert installed == before | {"mcp_servers": before.get("mcp_servers", {}) | {"sift": server}}
    assert all(comment in config.read_text() for comment in re.findall("#.*", text))
    sift("uninstall", "codex")
    assert tomllib.loads(config.read_text()) == tomllib.loads(text)
    assert config.read_text().count("#") == text.count("#")


@pytest.mark.parametrize(
    "text", ["[]\n", "!!seq [a]", "[{id: a}] # c", "# only\n", "---\n  - id: a\n...\n", "- id: a\r\n"]
)
def test_other_ways_to_write_dshs_patches(text, home):
    patches = write(home / ".dsh/cordis.patch.yml", text)
    sift("install", "dsh")
    assert {"insert": [{"id": "sift", "name": f"{home}/.dsh/sift.mjs"}]} in yaml.safe_load(
        patches.read_text()
    )
    sift("uninstall", "dsh")
    assert patches.read_bytes() == text.encode()


@pytest.mark.parametrize(
    ("host", "path", "text"),
    [
        ("claude-code", ".claude/settings.json", '{"model": "m",}'),
        ("claude-code", ".claude/settings.json", '{"hooks": []}'),
        ("claude-code", ".claude.json", "[]"),
        ("codex", ".codex/hooks.json", '{"hooks": {"PostToolUse": 1}}'),
        ("codex", ".codex/config.toml", "model = "),
        ("dsh", ".dsh/cordis.patch.yml", "- [a"),
        ("dsh", ".dsh/cordis.patch.yml", "a: b"),
        ("dsh", ".dsh/cordis.patch.yml", "- prompt: |\n    a line break would join this text"),
        ("dsh", ".dsh/cordis.patch.yml", "!!seq\n  - a\n"),
        ("pi", ".pi/agent/extensions/sift.js", "// someone else's"),
        ("pi", ".sift/installs.json", '{"version": 2}'),
    ],
)
def test_a_file_that_cant_be_used_is_named_and_nothing_changes(host, path, text, home):
    write(home / path, text)
    before = tree(home)
    assert str(home / path) in sift("install", host, status=2).stderr.decode()
    assert tree(home) == before


def test_the_users_own_wait_for_codexs_servers_stays(home):
    config = write(home / ".codex/config.toml", text := "mcp_optional_startup_grace_ms = 0\n")
    sift("install", "codex")
    assert config.read_text().startswith(text)
    sift("uninstall", "codex")
    assert config.read_text() == text


def test_a_config_in_toml_1_1_is_installed_into(home):
    config = write(home / ".codex/config.toml", text := "tui = {\n  bell = true,\n}\n")
    sift("install", "codex")
    assert text + "\n[mcp_servers.sift]" in config.read_text()
    sift("uninstall", "codex")
    assert config.read_text() == text


def test_an_uninstall_that_would_change_other_settings_is_refused(home):
    settings = write(home / ".claude/settings.json", '{"env": {"OLD": "1"}, "env": null}')
    sift("install", "claude-code")
    before = tree(home)
    assert str(settings) in sift("uninstall", "claude-code", status=2).stderr.decode()
    assert tree(home) == before


def test_doctor_names_an_earlier_prefix_that_is_gone(home):
    write(home / ".claude/settings.json", '{"env": {"CLAUDE_CODE_SHELL_PREFIX": "/gone/prefix --tag"}}')
    sift("install", "claude-code")
    assert b"earlier shell prefix, /gone/prefix --tag, is gone" in sift("doctor", status=1).stdout


def test_a_failed_write_undoes_the_others(home):
    write(home / ".codex", "")
    (home / ".claude.json").symlink_to(home / ".codex/impossible")
    assert b".claude.json" in sift("install", "claude-code", status=2).stderr
    assert not [path for path in (home / ".claude").rglob("*") if path.is_file()]


def test_a_linked_config_stays_a_link_and_keeps_its_mode(home):
    real = write(home / "dotfiles/codex.toml", "a = 1\n")
    real.chmod(0o640)
    (home / ".codex").mkdir()
    (home / ".codex/config.toml").symlink_to(real)
    sift("install", "codex")
    assert "mcp_servers" in real.read_text()
    assert real.stat().st_mode & 0o777 == 0o640


@pytest.mark.parametrize("host", ["claude-code", "codex", "dsh"])
def test_uninstall_works_without_its_record(host, home):
    before = {path: write(home / path, text).read_bytes().rstrip() for path, text in CONFIGS.items()}
    sift("install", host)
    shutil.rmtree(home / ".sift")
    sift("uninstall", host)
    assert {path: data.rstrip() for path, data in tree(home).items() if data is not True} == before


def test_a_moved_sift_replaces_the_old_install_and_any_path_is_quoted(home, tmp_path):
    moved = shutil.copy(shutil.which("sift"), write(tmp_path / "it's a $(dir)/sift", ""))
    sift("install", "codex")
    subprocess.run([moved, "install", "codex"], check=True, capture_output=True)
    assert len(json.loads((home / ".codex/hooks.json").read_text())["hooks"]["PostToolUse"]) == 1
    assert b"codex: ok" in sift("doctor").stdout
    moved.unlink()
    assert b"is gone or can't be run; run `sift install codex`" in sift("doctor", status=1).stdout


def test_what_cant_work_is_refused(home):
    assert b"user's settings" in sift("install", "codex", "--project", status=2, cwd=home).stderr
    assert b"--project" in sift("install", "dsh", "--project", status=2).stderr
    assert b"--compact" in sift("install", "opencode", "--compact", status=2).stderr
    assert b"claude-code" in sift("install", "vim", status=2).stderr


def test_doctor_tries_every_adapter_and_counts_no_savings(home):
    assert b"sift install HOST" in sift("doctor").stdout
    for host in HOSTS:
        sift("install", host)
    report = sift("doctor").stdout.decode()
    assert all(f"{host}: ok" in report for host in HOSTS)
    assert "proxy: ok" in report
    assert "/hooks" in report
    assert "up to date" not in report
    assert not list((home / ".sift").glob("stats*"))


@pytest.mark.parametrize(
    ("path", "text", "advice"),
    [
        ("home/.claude/sift/shell", "", "run `sift install claude-code`"),
        ("home/.claude/settings.json", "{", "settings.json"),
        ("home/.sift/config.toml", "budget = -1", "config.toml"),
        ("home/.sift/config.toml", 'exclude.tools = ["*"]', "check `exclude`"),
        ("project/.claude/settings.json", '{"env": {"CLAUDE_CODE_SHELL_PREFIX": "x"}}', "--project"),
        ("project/.claude/settings.json", '{"disableAllHooks": true}', "disableAllHooks"),
    ],
)
def test_doctor_says_how_to_mend(path, text, advice, tmp_path):
    sift("install", "claude-code")
    write(tmp_path / path, text)
    assert advice in sift("doctor", status=1).stdout.decode()


def test_doctor_shows_a_bug_that_a_hook_swallowed_without_its_input(monkeypatch):
    monkeypatch.delenv("SIFT_DEBUG")
    for _ in range(2):
        sift("hook", "pi", stdin='{"toolName": "bash", "content": ["secret"]}')
    report = sift("doctor").stdout.decode()
    assert re.search(r"fault: AttributeError in sift_cli.hosts.results.*: 2 times, last at \d", report)
    assert "secret" not in report


VALUES = st.recursive(
    st.integers() | st.text('a"\\{}[],: é', max_size=4),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from("abc"), inner, max_size=3),
    max_leaves=6,
)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.dictionaries(st.sampled_from("abc"), VALUES), st.sampled_from([None, 2, "\t"]), st.booleans())
def test_any_json_edit_is_undone_exactly(document, indent, item):
    text = json.dumps(document, indent=indent, ensure_ascii=False)
    edit = (JsonItem if item else JsonValue)("", ["a", "b"], {"new": [1]})
    inner = document.get("a", {})
    if not isinstance(inner, dict) or (item and not isinstance(inner.get("b", []), list)):
        with pytest.raises(ValueError, match="must be"):
            edit.present(text)
        return
    edited = edit.apply(text)
    wanted = [*inner.get("b", []), edit.value] if item else edit.value
    assert json.loads(edited) == document | {"a": inner | {"b": wanted}}
    assert edit.revert(edited) == text
