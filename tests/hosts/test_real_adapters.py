"""What the model receives from each real host once sift is installed."""

import json
import re
import shutil
from types import SimpleNamespace

import project
import pytest
from harness import ADAPTED, SCRIPTS, Host
from support import gaps, key_of

STATUS_LINES = {
    "claude-code": "Exit code 2",
    "codex": "Process exited with code 2",
    "pi": "Command exited with code 2",
    "opencode": "Exit code 2",
    "dsh": "[exit code: 2]",
}


@pytest.fixture(scope="module", params=ADAPTED)
def turn(request, tmp_path_factory):
    """One turn with every kind of call, since a host takes seconds to start."""
    with Host(request.param, tmp_path_factory.mktemp(request.param)) as host:
        project.lay_out(host)
        project.add_server(host)
        project.deny_touch(host)
        host.sift("install", host.name)
        calls = {
            "failing": host.shell(f"{SCRIPTS}/sift run -- " * (host.name == "codex") + "./build 40000 2"),
            "short_failing": host.shell("./build 500 2"),
            "passing": host.shell("./build 400 0"),
            "small": host.shell("./build 2 0"),
            "piped": host.shell("./build 3000 0 | wc -l"),
            "read": project.read(host),
            "cat": host.shell("cat notes.log"),
            "denied": host.shell("touch denied"),
            "mcp": project.mcp_call(host, "ci", "logs", {"lines": 600}),
            "large_mcp": project.mcp_call(host, "ci", "logs", {"lines": 20000}),
        }

        def retrieval(name, **arguments):
            def step(request):
                given = {"key": key_of(request.results[calls["failing"].id])} | arguments
                calls[name] = project.retrieve(host, given)
                return calls[name]

            return step

        host.run([*calls.values(), retrieval("gap", lines="20000:20100"), retrieval("page")])
        yield SimpleNamespace(host=host, **{name: host.model.result(call) for name, call in calls.items()})


def test_a_2_mb_failing_build_is_a_short_view_with_its_last_error_and_status(turn):
    assert len(turn.failing) < 3000
    assert project.LAST_ERROR in turn.failing
    assert STATUS_LINES[turn.host.name] in turn.failing
    original = turn.host.sift("retrieve", key_of(turn.failing))
    assert len(original) > 2_000_000
    assert original.count("Compiling") == 40000


def test_a_failure_that_the_host_would_not_cut_keeps_its_status_too(turn):
    assert gaps(turn.short_failing)
    assert project.LAST_ERROR in turn.short_failing
    assert turn.short_failing.count(STATUS_LINES[turn.host.name]) == 1


def test_a_passing_build_is_shortened_once(turn):
    assert len(turn.passing) < 2000
    assert "Build finished" in turn.passing
    assert turn.passing.count("«stash:") == 1
    assert turn.host.sift("retrieve", key_of(turn.passing)).count("Compiling") == 400


def test_small_output_and_data_inside_a_command_are_untouched(turn):
    assert "«stash:" not in turn.small
    assert turn.small.count("Compiling") == 2
    assert "3001" in turn.piped


def test_a_file_read_is_untouched(turn):
    assert re.findall(r"Compiling \S+", turn.read) == project.NOTES.splitlines()
    assert project.NOTES.strip() in turn.cat


def test_retrieval_returns_a_gap_whole(turn):
    assert any(first <= 20000 and last >= 20100 for first, last in gaps(turn.failing))
    assert re.findall(r"module_(\d+)\.c", turn.gap) == [str(number) for number in range(20000, 20101)]


def test_a_full_page_of_retrieved_text_fits_the_host(turn):
    last = int(re.search(r"that was lines 1:(\d+)", turn.page)[1])
    assert re.findall(r"module_(\d+)\.c", turn.page) == [str(number + 1) for number in range(last)]


def test_a_denied_command_stays_denied(turn):
    assert not (turn.host.project / "denied").exists()
    assert re.search("denied|forbid|prevents", turn.denied.replace("touch denied", ""))


def test_another_servers_results_are_shortened_from_their_full_text(turn):
    for text, lines in ((turn.mcp, 600), (turn.large_mcp, 20000)):
        assert len(text) < 2000
        assert "ERROR disk full" in text
        assert turn.host.sift("retrieve", key_of(text)).count("INFO request") == lines


def test_the_model_is_told_of_retrieval_and_needs_only_a_key(turn):
    last = turn.host.model.requests[-1]
    assert "instead of running the command again" in last.text
    for tool in last.body["tools"]:
        if tool.get("function", {}).get("name") == "sift_retrieve":
            assert tool["function"]["parameters"]["required"] == ["key"]


def test_doctor_finds_nothing_wrong(turn):
    assert f"{turn.host.name}: ok" in turn.host.sift("doctor")


@pytest.mark.parametrize("name", ADAPTED)
def test_a_removed_sift_leaves_the_output_and_status(name, tmp_path):
    with Host(name, tmp_path) as host:
        project.lay_out(host)
        (tmp_path / "bin").mkdir()
        shutil.copy(f"{SCRIPTS}/sift", tmp_path / "bin")
        host.env["PATH"] = f"{tmp_path}/bin:{host.env['PATH']}"
        host.sift("install", name)
        (tmp_path / "bin/sift").unlink()
        host.run([call := host.shell("./build 100 2")])
        assert host.model.result(call).count("Compiling") == 100
        assert name == "opencode" or STATUS_LINES[name] in host.model.result(call)  # OpenCode never shows it


@pytest.mark.parametrize("also_for_user", [False, True])
@pytest.mark.parametrize("name", [name for name in ADAPTED if name != "dsh"])
def test_a_project_install(name, also_for_user, tmp_path):
    with Host(name, tmp_path) as host:
        project.lay_out(host)
        if name == "codex":
            with open(host.home / ".codex/config.toml", "a") as config:
                config.write(f'[projects.{json.dumps(str(host.project))}]\ntrust_level = "trusted"\n')
        if also_for_user:
            host.sift("install", name)
        host.sift("install", name, "--project")
        call, retrievals = host.shell("./build 400 2 2>&1"), []

        def retrieve(request):
            retrievals.append(
                project.retrieve(host, {"key": key_of(request.results[call.id]), "lines": "200"})
            )
            return retrievals[0]

        # Claude Code doesn't wait for its servers to start.
        host.run([call, host.shell("sleep 3"), retrieve], *["--approve"] * (name == "pi"))
        assert host.model.result(call).count("«stash:") == 1
        assert "module_200.c" in host.model.result(retrievals[0])
