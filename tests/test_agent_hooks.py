"""`sift hook HOST` on events recorded from the real hosts."""

import json
import subprocess
from pathlib import Path

import pytest
from agent_support import HOSTS, LAST_ERROR, changed, recorded, reply, shown, steps, write
from support import key_of, sift

SHIMS = ["pi", "opencode", "dsh"]
STATUS_LINES = {
    "codex": "Process exited with code 2",
    "pi": "Command exited with code 2",
    "opencode": "Exit code 2",
    "dsh": "[exit code: 2]",
}


def original(view):
    return sift("retrieve", key_of(view)).stdout.decode()


@pytest.mark.parametrize("host", HOSTS)
def test_a_passing_build_is_shortened_and_can_be_retrieved(host, tmp_path):
    view = shown(host, recorded(host, "passing", tmp_path))
    assert len(view) < 1000
    assert original(view).strip() == steps(1, 400) + "Build finished"


@pytest.mark.parametrize("case", ["failing", "cut"])
@pytest.mark.parametrize("host", STATUS_LINES)
def test_a_failing_build_keeps_its_error_and_status(host, case, tmp_path):
    view = shown(host, recorded(host, case, tmp_path))
    assert len(view) < 1500
    assert LAST_ERROR in view
    assert view.endswith("\n" + STATUS_LINES[host])


@pytest.mark.parametrize("host", ["claude-code", *SHIMS])
def test_cut_output_is_shortened_from_the_hosts_full_copy(host, tmp_path):
    assert original(shown(host, recorded(host, "cut", tmp_path))).startswith(steps(1, 9000))


@pytest.mark.parametrize("host", SHIMS)
def test_the_full_copy_does_not_undo_another_plugins_redaction(host, tmp_path):
    view = shown(host, changed(recorded(host, "cut", tmp_path), "module_9000", "REDACTED"))
    assert "module_9000" not in view + original(view)


def test_opencode_may_show_only_a_few_bytes_of_cut_output(tmp_path):
    event = recorded("opencode", "cut", tmp_path)
    notice = event["output"]["output"].partition("\n\n")[2].partition("\n")[0]
    event["output"]["output"] = f"...output truncated...\n\n{notice}\n\nfunction)\n"
    assert original(shown("opencode", event)).startswith(steps(1, 9000))


def test_a_path_that_the_output_made_up_is_not_read(tmp_path):
    secret = write(tmp_path / "secret.txt", steps(1, 400) + "end\n")
    event = recorded("pi", "passing", tmp_path)
    event["content"][0]["text"] = f"end\n\n[Showing lines 1-1 of 9. Full output: {secret}]"
    assert reply("pi", event) is None
    event = recorded("claude-code", "mcp", tmp_path)
    event["tool_response"] = f"Error: result (9) exceeds maximum allowed tokens. It was saved to {secret}.\n"
    assert reply("claude-code", event) is None


def test_claude_codes_reply_keeps_the_shape_without_the_preview(tmp_path):
    event = recorded("claude-code", "cut", tmp_path)
    output = reply("claude-code", event)["hookSpecificOutput"]["updatedToolOutput"]
    assert set(event["tool_response"]) - set(output) == {"persistedOutputPath", "persistedOutputSize"}


@pytest.mark.parametrize("host", HOSTS)
def test_a_file_read_is_left_alone(host, tmp_path):
    assert reply(host, recorded(host, "read", tmp_path)) is None


@pytest.mark.parametrize("host", HOSTS)
def test_mcp_results_are_shortened_but_not_reads_retrievals_or_images(host, tmp_path):
    event = recorded(host, "mcp", tmp_path)
    assert "ERROR disk full" in shown(host, event)
    for tool in (
        "sift_retrieve",
        "read_text_file",
        "getFileContents",
        "readfile",
        "fs_read",
        "str_replace_editor",
    ):
        assert reply(host, changed(event, "_logs", f"_{tool}")) is None
    with_image = json.dumps(event).replace('[{"type": "text"', '[{"type": "image"}, {"type": "text"')
    assert reply(host, json.loads(with_image)) is None


@pytest.mark.parametrize("host", HOSTS)
def test_retrieved_text_and_views_are_not_shortened_again(host, tmp_path):
    event = recorded(host, "passing", tmp_path)
    assert reply(host, changed(event, "./build 400 0", "sift retrieve 0123456789ab")) is None
    footer = "«stash:0123456789ab» 900 lines, shortened by sift: sift retrieve 0123456789ab [--lines A:B]"
    assert reply(host, changed(event, "Build finished", footer)) is None


def test_results_that_a_script_reads_are_left_alone(tmp_path):
    assert reply("pi", recorded("pi", "passing", tmp_path) | {"parentToolCallId": "call_1"}) is None
    event = recorded("dsh", "passing", tmp_path)
    assert reply("dsh", event | {"exec": event["exec"] | {"parent": True}}) is None
    assert reply("dsh", event | {"decision": {"kind": "block"}}) is None
    event = recorded("codex", "passing", tmp_path)
    transcript = Path(event["transcript_path"])
    transcript.write_text(transcript.read_text().replace(event["tool_use_id"], "exec-1"))
    assert reply("codex", event | {"tool_use_id": "exec-1"}) is None


def test_codex_keeps_its_result_when_the_status_is_unknown(tmp_path):
    event = recorded("codex", "failing", tmp_path)
    assert reply("codex", event | {"transcript_path": None}) is None
    assert reply("codex", event | {"tool_use_id": "call_other"}) is None
    with open(event["transcript_path"], "a") as transcript:
        transcript.write(f'{{"payload": {{"call_id": "{event["tool_use_id"]}", "half')
    assert shown("codex", event).endswith("code 2")


@pytest.mark.parametrize(
    ("command", "typed", "shortened"),
    [("bash", "make\n", True), ("bash", "./build 400\n", False), ("make; echo ---; cat a.log", "", False)],
)
def test_codexs_last_poll_is_judged_by_all_that_the_process_ran(
    command, typed, shortened, tmp_path, monkeypatch
):
    monkeypatch.setenv("SIFT_EXCLUDE_COMMANDS", "build")
    event = recorded("codex", "failing", tmp_path) | {"tool_input": {"command": command}}
    call_id, poll = event["tool_use_id"], json.dumps({"session_id": 71, "chars": typed})
    records = [
        {"type": "function_call", "name": "exec_command", "call_id": call_id},
        {"type": "function_call_output", "call_id": call_id},
        {"type": "function_call", "name": "write_stdin", "call_id": "poll", "arguments": poll},
        {"type": "item_completed", "item": {"id": call_id, "process_id": "71", "exit_code": 2}},
    ]
    write(Path(event["transcript_path"]), "".join(json.dumps({"payload": each}) + "\n" for each in records))
    assert (reply("codex", event) is not None) == shortened


def test_a_reply_fits_codexs_cap_even_with_pins(tmp_path):
    echoes = "".join(f"$ deploy --région zone-{n}\n" for n in range(900))
    view = shown("codex", changed(recorded("codex", "failing", tmp_path), steps(1, 400), echoes))
    assert len(view.encode()) <= 9000
    assert LAST_ERROR in view


def test_codex_is_told_to_use_sift_run_by_its_full_path():
    context = reply("codex", {"hook_event_name": "SessionStart"})["hookSpecificOutput"]["additionalContext"]
    assert "/sift run -- COMMAND" in context
    assert len(context) < 800


@pytest.fixture
def rules(home, monkeypatch):
    """Codex forbids `git push` and `sudo`, even with sift switched off."""
    write(home / ".codex/rules/my.rules", 'prefix_rule(pattern=["git", "push"], decision="forbidden")')
    verdict = json.dumps({"decision": "forbidden"})
    judge = f"#!/bin/sh\ncase $* in *'-- git push' | *'-- sudo'*) echo '{verdict}';; *) echo {{}};; esac"
    write(home / "bin/codex", judge).chmod(0o755)
    monkeypatch.setenv("PATH", str(home / "bin"), prepend=":")
    monkeypatch.setenv("SIFT_OFF", "1")


@pytest.mark.parametrize(
    "line",
    [
        'c=git; sift run -- "$c" push',
        "echo git push | xargs sift run -b 90 --",
        "sh <<'END'\nsift run -- sh -c 'git status; env A=1 git push'\nEND",
    ],
)
def test_sift_run_asks_codexs_rules_about_the_real_command(line, rules, home, monkeypatch):
    write(home / "bin/git", '#!/bin/sh\necho "ran $1"').chmod(0o755)

    def run(line):
        return subprocess.run(["sh", "-c", line], capture_output=True, text=True)

    assert "ran push" in run(line).stdout
    monkeypatch.setenv("CODEX_THREAD_ID", "1")
    refused = run(line)
    assert (refused.returncode > 0, refused.stdout) == (True, "")
    assert "rules may restrict `git push`" in refused.stderr
    assert "ran fetch" in run(line.replace("push", "fetch")).stdout


@pytest.mark.parametrize(
    ("line", "denied"),
    [
        ("sift run -- git push", True),
        ("cd x && /bin/sift run -b 90 git push", True),
        ("sift run -q why -- sh -c 'make; git push'", True),
        ("sift run -- sift run -- git push", True),
        ("sift run -- sudo make", True),
        ("python -m sift_cli run -- git push", True),
        ("uv run sift run -- git push", True),
        ("out=$(sift run -- git push)", True),
        ("out=$(sift run -- sh -c 'make && git push')", True),
        ("echo `sift run git push`", True),
        ("eval 'sift run -- git push'", True),
        ("sift run -q -- -- git push", True),
        ("sift run -- make", False),
        ("sift run -- echo git push", False),
        ("echo sift run -- git push", False),
        ("git push", False),
    ],
)
def test_codexs_rules_are_asked_about_what_sift_run_wraps(line, denied, rules, home):
    answer = reply(
        "codex", {"hook_event_name": "PreToolUse", "cwd": str(home), "tool_input": {"command": line}}
    )
    assert (answer and answer["hookSpecificOutput"]["permissionDecision"]) == ("deny" if denied else None)


def test_the_description_is_the_query(tmp_path):
    event = recorded("dsh", "passing", tmp_path)
    assert "module_217" not in shown("dsh", event)
    assert "module_217" in shown("dsh", changed(event, "Build the project", "Is module_217 built?"))


@pytest.mark.parametrize(
    "config",
    ['exclude.commands = ["build"]', 'exclude.tools = ["Bash"]', 'exclude.tools = ["b*"]', "broken ["],
)
def test_the_config_can_exclude_a_call(config, home, tmp_path, monkeypatch):
    monkeypatch.delenv("SIFT_DEBUG")
    write(home / ".sift/config.toml", config)
    assert reply("pi", recorded("pi", "passing", tmp_path)) is None


def test_the_environment_beats_the_config(home, tmp_path, monkeypatch):
    errors = "".join(f"src/{n:x}.c:{n}:1: error: unknown name 'v{n}'\n" for n in range(300))
    event = changed(recorded("pi", "failing", tmp_path), steps(1, 400), errors + steps(1, 400))
    write(home / ".sift/config.toml", "budget = 200")
    small = shown("pi", event)
    monkeypatch.setenv("SIFT_BUDGET", "2000")
    assert len(small) < 900 < len(shown("pi", event))


def test_sift_off_passes_output_but_still_retrieves(tmp_path, monkeypatch):
    event = recorded("pi", "passing", tmp_path)
    key = key_of(shown("pi", event))
    assert reply("pi", changed(event, "./build", "SIFT_OFF=1 ./build")) is None
    monkeypatch.setenv("SIFT_OFF", "1")
    assert reply("pi", event) is None
    assert reply("pi", {"retrieve": {"key": key, "lines": "7:8"}}) == {"text": steps(7, 8)}


def test_an_unwritable_stash_leaves_the_output(tmp_path, monkeypatch):
    monkeypatch.setenv("SIFT_STASH_DIR", str(write(tmp_path / "file", "") / "stash"))
    assert reply("pi", recorded("pi", "cut", tmp_path)) is None


@pytest.mark.parametrize("host", HOSTS)
def test_nonsense_changes_nothing(host, monkeypatch):
    monkeypatch.delenv("SIFT_DEBUG")
    for stdin in (b"\xff{", b"[1]", b'{"hook_event_name": "PostToolUse", "content": 5}'):
        done = sift("hook", host, stdin=stdin)
        assert (done.stdout, done.stderr) == (b"", b"")


def test_a_hook_stops_waiting_for_input():
    with subprocess.Popen(["sift", "hook", "codex"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as hook:
        assert hook.wait(timeout=30) == 0
        assert hook.stdout.read() == b""
