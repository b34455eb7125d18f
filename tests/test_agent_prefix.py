"""The installed shell prefix, called as Claude Code calls it."""

import json
import os
import re
import signal
import subprocess

import pytest
from agent_support import LAST_ERROR, recorded, steps, write
from support import key_of, sift

BUILD = (
    f"seq 40000 | sed 's|.*|Compiling src/module_&.c -> obj/module_&.o|'; echo \"{LAST_ERROR}\" >&2; exit 2"
)


class Claude:
    def __init__(self, home, root):
        sift("install", "claude-code")
        self.root = root
        self.host = []
        self.prefix = home / ".claude/sift/shell"
        self.note = recorded("claude-code", "note", root)
        session = {"CLAUDE_CODE_SESSION_ID": self.note["session_id"], "SHELL": "/bin/bash"}
        self.env = os.environ | session | {"AI_AGENT": "claude-code_2-1-358_agent"}

    def announce(self, command, **arguments):
        note = json.dumps(self.note | {"tool_input": {"command": command} | arguments})
        subprocess.run([self.prefix, "--note"], input=note.encode(), check=True)

    def start(self, command, **variables):
        quoted = command.replace("'", "'\"'\"'")
        script = recorded("claude-code", "script", self.root)["script"].replace("./build 400 0 2>&1", quoted)
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "start_new_session": True}
        return subprocess.Popen(
            [*self.host, self.prefix, script], env=self.env | variables, cwd=self.root, **pipes
        )

    def run(self, command, **variables):
        process = self.start(command, **variables)
        return process.communicate(timeout=60)[0].decode(), process.returncode

    def set(self, name, value):
        self.prefix.write_text(re.sub(f"(?m)^{name}=.*", f"{name}={value}", self.prefix.read_text()))


@pytest.fixture
def claude(home, tmp_path):
    return Claude(home, tmp_path)


def test_a_failing_build_is_shortened_from_all_of_its_output(claude):
    view, status = claude.run(BUILD)
    assert (status, len(view) < 1000, LAST_ERROR in view) == (2, True, True)
    assert sift("retrieve", key_of(view)).stdout.decode() == steps(1, 40000) + LAST_ERROR + "\n"


def test_output_that_is_skimmed_while_it_arrives_gets_its_view(claude, tmp_path):
    (tmp_path / "build").write_text("#!/bin/sh\n" + BUILD.replace("40000", "400000"))
    (tmp_path / "build").chmod(0o755)
    view, status = claude.run("./build")
    assert (status, len(view) < 2000, LAST_ERROR in view) == (2, True, True)


def test_a_failure_fits_the_smaller_cap(claude):
    echoes = "seq 3000 | sed 's/.*/$ deploy zone-&/'"
    assert len(claude.run(f"{echoes}; exit 1")[0]) < 10_000 < len(claude.run(echoes)[0]) < 30_000


@pytest.mark.parametrize("file", ["home/.claude/settings.json", ".claude/settings.json", "--settings"])
def test_a_view_fits_the_cap_that_the_settings_lower(claude, file, tmp_path):
    text = '{"bashOutputMaxChars": 5000}'
    if file != "--settings":
        write(tmp_path / file, text)
    elif os.path.isdir("/proc/self"):
        claude.host = ["sh", "-c", 'shift 2; "$@"; exit', "claude", file, text]
    else:
        pytest.skip("needs Linux")
    write(tmp_path / "show", "seq 3000 | sed 's/.*/$ deploy zone-&/'")
    for ending in ("", "; exit 1"):
        view, _ = claude.run("sh show" + ending)
        assert len(view) < 5000 and key_of(view)


@pytest.fixture
def deploy(tmp_path):
    """A failing command whose view is well over the cap."""
    write(tmp_path / "deploy", "seq 3000 | sed 's/.*/$ deploy zone-&/'; echo FATAL: aborted; exit 2")
    return "sift run --budget 6000 --keep zone-1 -- sh deploy"


@pytest.mark.skipif(not os.path.isdir("/proc/self"), reason="needs Linux")
def test_sift_run_fits_the_cap_only_when_it_prints_to_the_prefix(claude, deploy, tmp_path):
    view, status = claude.run(deploy)
    assert (status, view.count("sift retrieve"), "FATAL: aborted" in view) == (2, 1, True)
    assert len(view.encode()) < 10_000
    claude.run(f"{deploy} >file; {deploy} 2>&1 | cat >piped")
    assert (tmp_path / "file").read_text() == (tmp_path / "piped").read_text()
    assert (tmp_path / "file").stat().st_size > 10_000


def test_a_view_that_is_over_the_cap_keeps_its_ends_and_loses_nothing(claude, deploy, tmp_path):
    shown, _ = claude.run(f"{deploy} | tee view; exit 2")
    assert len(shown.encode()) < 10_000 and "FATAL: aborted" in shown
    marker = re.search(r"\[.*its middle: sift (.*)]\n", shown)
    middle = sift(*marker[1].split()).stdout.decode()
    assert shown.replace(marker[0], middle) == (tmp_path / "view").read_text()


def test_small_output_and_the_working_folder_pass(claude, tmp_path):
    assert claude.run("cd home; printf 'a\\tb'; yes | head -1") == ("a\tby\n", 0)
    assert [file.read_text() for file in (tmp_path / "tmp").glob("*-cwd")] == [f"{tmp_path}/home\n"]


def test_reads_images_and_views_pass_whole(claude, tmp_path):
    write(tmp_path / "it's.log", steps(1, 300))
    assert claude.run('cat "it\'s.log"') == (steps(1, 300), 0)
    assert len(claude.run("printf 'data:image/png;base64,%020000d' 0")[0]) == 20022
    view, _ = claude.run("seq 3000 | sed 's/.*/$ deploy zone-&/' | sift; exit 1")
    assert sift("retrieve", key_of(view), "--lines", "3000").stdout == b"$ deploy zone-3000\n"


def test_the_description_comes_from_the_hooks_note(claude):
    claude.announce("make", description="Is module_555 built?")
    claude.announce(BUILD, description="Is module_777 built?")
    view, _ = claude.run(BUILD)
    assert "module_777." in view
    assert "module_555." not in view


@pytest.mark.parametrize("arguments", [{"run_in_background": True}, {"timeout": 1000}, None])
def test_a_server_that_is_never_quiet_shows_its_ready_line(claude, arguments):
    server = "seq 900 | sed 's/.*/Compiling module_&.c/'; echo ready; for n in $(seq 90); do sleep .3; done"
    server = server.replace("sleep .3", "sleep .3; echo tick") + "; echo ended"
    if arguments:
        claude.announce(server, **arguments)
    with claude.start(server) as process:
        assert b"ready\n" in iter(process.stdout.readline, b"")
        os.killpg(process.pid, signal.SIGTERM)
        assert b"ended" not in process.stdout.read()


def test_hooks_and_servers_are_passed_on_in_the_same_process(claude):
    env = claude.env | {"AI_AGENT": "claude-code_2-1-358_harness"}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([claude.prefix, "cat; echo $$ >&2; exit 2"], env=env, **pipes) as hook:
        assert hook.communicate(steps(1, 900)) == (steps(1, 900), f"{hook.pid}\n")
    assert hook.returncode == 2


def test_the_commands_environment_is_unchanged(claude):
    claude.env = {name: claude.env[name] for name in ("PATH", "HOME", "SHELL", "AI_AGENT")}
    command = "printenv LC_CTYPE a.b; greet"
    assert claude.run(command, **{"a.b": "dotted", "BASH_FUNC_greet%%": "() { echo hi; }"}) == (
        "dotted\nhi\n",
        0,
    )


@pytest.mark.parametrize("fault", ["no script", "no python", "broken python", "no package", "config", "off"])
def test_a_broken_sift_runs_the_command_once_and_leaves_its_output(claude, fault, home, tmp_path):
    if fault == "no script":
        claude.set("sift_program", tmp_path / "gone")
    elif fault == "no python":
        claude.set("sift_python", tmp_path / "gone")
    elif fault == "broken python":
        claude.set("sift_python", "/bin/false")
    elif fault == "no package":
        claude.prefix.write_text(claude.prefix.read_text().replace("from sift_cli.", "from gone."))
    elif fault == "config":
        write(home / ".sift/config.toml", "budget = [")
    else:
        claude.env["SIFT_OFF"] = "1"
    assert claude.run(f"yes | head -1 >>ran; {BUILD}") == (steps(1, 40000) + LAST_ERROR + "\n", 2)
    assert (tmp_path / "ran").read_text() == "y\n"


def test_a_crash_in_native_code_leaves_the_output(claude, home):
    crash = "import sift_cli.engine.shorten as e; e.shorten = lambda *_: os.abort(); os._exit(run("
    claude.prefix.write_text(claude.prefix.read_text().replace("os._exit(run(", crash))
    assert claude.run(BUILD, SIFT_DEBUG="0") == (steps(1, 40000) + LAST_ERROR + "\n", 2)
    assert "in sift_cli.hosts.claude_code.prefix" in (home / ".sift/faults.log").read_text()


def test_an_earlier_prefix_still_runs_everything_and_comes_back(home, tmp_path):
    earlier = write(home / "my $tools/prefix", '#!/bin/bash\necho "$1" >>~/seen\nexec bash -c "$2"')
    earlier.chmod(0o755)
    before = json.dumps({"env": {"CLAUDE_CODE_SHELL_PREFIX": f"{earlier} --tag"}})
    settings = write(home / ".claude/settings.json", before)
    sift("install", "claude-code", "--compact")
    claude = Claude(home, tmp_path)
    assert "«stash:" in claude.run(BUILD)[0]
    subprocess.run([claude.prefix, "true"], env=claude.env | {"AI_AGENT": "x_harness"}, check=True)
    assert (home / "seen").read_text() == "--tag\n--tag\n"
    sift("uninstall", "claude-code")
    assert settings.read_text() == before


def test_uninstalling_leaves_a_running_session_its_shell(claude, home):
    session = write(home / f".claude/sessions/{os.getpid()}.json", "{}")
    assert b"uninstall again" in sift("uninstall", "claude-code").stdout
    assert claude.run(BUILD) == (steps(1, 40000) + LAST_ERROR + "\n", 2)
    session.unlink()
    sift("uninstall", "claude-code")
    assert not claude.prefix.parent.exists()
