"""What only some hosts have: a shell prefix, code mode, timeouts and background jobs."""

import contextlib
import re
import time
from pathlib import Path

import project
import pytest
from harness import SCRIPTS, Host
from model import ToolCall
from support import key_of


@pytest.fixture
def start(tmp_path):
    with contextlib.ExitStack() as stack:

        def start(name):
            host = stack.enter_context(Host(name, tmp_path))
            project.lay_out(host)
            return host

        yield start


def test_claude_code_keeps_an_earlier_prefix_hooks_and_the_working_folder(start):
    host = start("claude-code")
    earlier = host.write("my prefix", '#!/bin/bash\nexport EARLIER=yes\nexec bash -c "$1"\n')
    earlier.chmod(0o755)
    hook = {"hooks": [{"type": "command", "command": f"cat {host.project}/notes.log"}]}
    settings = {"env": {"CLAUDE_CODE_SHELL_PREFIX": str(earlier)}, "hooks": {"UserPromptSubmit": [hook]}}
    host.write(host.project / "notes.log", project.NOTES[:9000])
    host.merge(".claude/settings.json", **settings)
    host.sift("install", "claude-code")
    calls = [host.shell("mkdir sub && cd sub"), host.shell("../build 400 0"), host.shell("printenv EARLIER")]
    host.run(calls)
    assert "\nBuild finished\n«stash:" in host.model.result(calls[1])
    assert host.model.result(calls[2]).split()[0] == "yes"
    assert host.model.requests[0].text.count("Compiling src") == project.NOTES[:9000].count("Compiling src")


@pytest.mark.parametrize("by_flag", [False, True])
def test_claude_codes_lowered_cap_cuts_off_no_key(start, by_flag):
    host = start("claude-code")
    host.sift("install", "claude-code")
    lowered = '{"bashOutputMaxChars": 4000}'
    if not by_flag:
        host.write(host.project / ".claude/settings.local.json", lowered)
    host.write(host.project / "sub/.claude/settings.json", "{}")
    echoes = "seq 3000 | sed 's/.*/$ deploy zone-&/'"
    calls = [host.shell("cd sub"), host.shell(echoes), host.shell(f"{echoes}; exit 1")]
    host.run(calls, *(["--settings", lowered] if by_flag else []))
    for result in map(host.model.result, calls[1:]):
        assert key_of(result) and "persisted-output" not in result and "truncated" not in result


def test_claude_code_ranks_by_the_description(start):
    host = start("claude-code")
    host.sift("install", "claude-code")
    plain = host.shell("./build 900 0")
    described = host.shell("./build 900 0", description="See whether module_617 is compiled")
    host.run([plain, described])
    assert "module_617" not in host.model.result(plain)
    assert "module_617" in host.model.result(described)


@pytest.mark.parametrize("how", [{"run_in_background": True}, {"timeout": 3000}])
def test_claude_code_shows_a_busy_background_servers_ready_line(start, how):
    host = start("claude-code")
    host.sift("install", "claude-code")
    host.write(
        host.project / "serve", "./build 900 0; echo ready on 8080; while sleep 0.2; do echo tick; done"
    )
    server, waited = host.shell("timeout 25 sh serve", **how), []

    def wait(request):
        file = Path(re.search(r"written to: (\S+\.output)", request.results[server.id])[1])
        deadline = time.monotonic() + 12
        while "ready on 8080" not in file.read_text() and time.monotonic() < deadline:
            time.sleep(0.1)
        waited.append(file.read_text())
        return ToolCall("TaskStop", {"task_id": file.stem})

    host.run([server, wait])
    assert "ready on 8080" in waited[0]


def test_claude_code_shortens_grep_and_keeps_its_shell_through_an_uninstall(start):
    host = start("claude-code")
    host.sift("install", "claude-code")
    host.write(host.project / "data.txt", "".join(f"needle {n} in a long line of hay\n" for n in range(2000)))
    grep = ToolCall("Grep", {"pattern": "needle", "output_mode": "content", "head_limit": 0})
    calls = [grep, host.shell(f"{SCRIPTS}/sift uninstall claude-code"), host.shell("./build 100 2")]
    host.run(calls, "--allowedTools", "Grep")
    assert host.sift("retrieve", key_of(host.model.result(grep))).count("needle") == 2000
    assert host.model.result(calls[2]).count("Compiling") == 100
    host.sift("uninstall", "claude-code")
    assert not (host.home / ".claude/sift/shell").exists()


def test_codex_in_code_mode_is_told_to_use_sift_run_and_scripts_get_whole_results(start):
    host = start("codex")
    host.sift("install", "codex")
    script = 'const r = await tools.exec_command({cmd: "%s"}); text(%s); text("status " + r.exit_code);'
    parsed = ToolCall("exec", script % ("./build 400 0", 'r.output.split("Compiling").length - 1 + " lines"'))
    failing = ToolCall("exec", script % (f"{SCRIPTS}/sift run -- ./build 40000 2", "r.output"))
    gap = ToolCall("exec", "")

    def retrieve(request):
        arguments = {"key": key_of(request.results[failing.id]), "lines": "777"}
        gap.arguments = f"text(await tools.mcp__sift__sift_retrieve({arguments}))"
        return gap

    host.run([parsed, failing, retrieve], "--model", "gpt-6.3-astra")
    assert "module_777.c" in host.model.result(gap)
    assert f"{SCRIPTS}/sift run -- COMMAND" in host.model.requests[0].text
    assert "400 lines" in host.model.result(parsed)
    view = host.model.result(failing)
    assert len(view) < 3000
    assert project.LAST_ERROR in view
    assert "status 2" in view


@pytest.mark.parametrize("model", ["gpt-5.5", "gpt-6.3-astra"])
def test_codex_rules_hold_inside_sift_run(start, model):
    host = start("codex")
    project.deny_touch(host)
    host.sift("install", "codex")
    wrapped = ["-- touch a", "-b 500 touch b", "-- sh -c 'true && touch c'", "-- mkdir allowed"]
    calls = [host.shell(f"{SCRIPTS}/sift run {rest}") for rest in wrapped]
    calls += [
        host.shell(f"s={SCRIPTS}/sift; r=run; $s $r -- touch d"),
        host.shell(f"echo touch e | xargs {SCRIPTS}/sift run --"),
        host.shell(f"sh <<'END'\n{SCRIPTS}/sift run -- touch f\nEND"),
    ]
    if model != "gpt-5.5":
        calls = [ToolCall("exec", f"await tools.exec_command({call.arguments})") for call in calls]
    host.run(calls, "--model", model)
    assert [name for name in (*"abcdef", "allowed") if (host.project / name).exists()] == ["allowed"]
    assert "rules may restrict `touch a`" in host.model.result(calls[0])
    assert model != "gpt-5.5" or "rules may restrict `touch d`" in host.model.result(calls[4])


@pytest.mark.parametrize("way", ["hook", "proxy"])
def test_codexs_polls_belong_to_their_command(start, way):
    host = start("codex")
    host.write(".sift/config.toml", '[exclude]\ncommands = ["build 400"]\n')
    if way == "hook":
        host.sift("install", "codex")
    else:
        host.through_proxy()
    polls = []

    def polled(line, chars="", **more):
        first, poll = host.shell(line, yield_time_ms=300, **more), ToolCall("write_stdin", {"chars": chars})
        polls.append(poll)

        def step(request):
            poll.arguments["session_id"] = int(re.search(r"session ID (\d+)", request.results[first.id])[1])
            poll.arguments["yield_time_ms"] = 9000
            return poll

        return [first, step]

    steps = [*polled("sleep 2; ./build 401 0"), *polled("sleep 2; ./build 400 0")]
    host.run([*steps, *polled("sh", "./build 400 0; exit\n", tty=True)])
    assert [host.model.result(poll).count("Compiling") >= 400 for poll in polls] == [False, True, True]


def test_codex_waits_for_a_slow_sift_mcp(start):
    host = start("codex")
    host.sift("install", "codex")
    slow = host.write("slow", f'#!/bin/sh\nsleep 3\nexec {SCRIPTS}/sift "$@"\n')
    slow.chmod(0o755)
    config = host.home / ".codex/config.toml"
    config.write_text(config.read_text().replace(f"{SCRIPTS}/sift", str(slow)))
    host.run([call := project.retrieve(host, {"key": "0123456789ab"})])
    assert "nothing is stashed" in host.model.result(call)


def test_codex_shows_where_it_cut_output_itself(start):
    host = start("codex")
    host.sift("install", "codex")
    host.run([call := host.shell("./build 40000 2 2>&1")])
    for fact in ("Warning: truncated output", "tokens truncated", project.LAST_ERROR, "exited with code 2"):
        assert fact in host.model.result(call)
    assert len(host.model.result(call)) < 3000


@pytest.mark.parametrize(
    ("name", "limit", "reason"),
    [
        ("pi", {"timeout": 2}, "Command timed out"),
        ("opencode", {"timeout": 2000}, "exceeding timeout"),
        ("dsh", {"timeoutMs": 2000}, "timed out after"),
    ],
)
def test_a_timeout_is_told_and_odd_bytes_come_from_the_full_output(start, name, limit, reason):
    host = start(name)
    host.sift("install", name)
    line = r"./build 9000 0; ./build 9000 0 >&2; printf 'caf\351 \r\n1%%\r99%%\n\0\n'; sleep 30"
    host.run([call := host.shell(line, **limit)])
    assert reason in host.model.result(call)
    # A host may switch between the two streams in the middle of a line, so count each step's one `>`.
    assert host.sift("retrieve", key_of(host.model.result(call)), "--grep", ">").count(">") == 18000


def test_dsh_shortens_a_background_jobs_output(start):
    host = start("dsh")
    host.sift("install", "dsh")
    output = ToolCall("job_output", {"job_id": "bash-1", "wait": True})
    host.run([host.shell("./build 9000 2 2>&1", run_in_background=True), output])
    assert host.model.result(output).endswith("[status: completed, exit code: 2]")
    assert host.sift("retrieve", key_of(host.model.result(output))).count("Compiling") == 9000
