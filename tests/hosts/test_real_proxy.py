"""What the model receives from each real host behind `sift proxy --`, with no sift in the agent's shell."""

import base64
import json
import random
from datetime import UTC, datetime
from types import SimpleNamespace

import project
import pytest
from harness import SCRIPTS, Host
from model import ToolCall
from support import key_of

CODE_MODE = "codex in code mode"
# The short ones lead to a compaction, and with the long ones Gemini CLI cuts its own history.
CHAPTERS = [200] + [80] * 14 + [200] * 8


def chapter(number):
    """Prose that fits every host's cap, and that sift has no reason to shorten."""
    words = "cart total price refund order invoice stock parcel route depot ledger tariff quota".split()
    choose = random.Random(number).choices
    return "".join(
        f"Rule {number}.{n}: the {' '.join(choose(words, k=14))}.\n" for n in range(CHAPTERS[number])
    )


def settings_files(host):
    names = ("settings.json", "config.toml", "models.json", "opencode.json")
    return {path: path.read_bytes() for name in names for path in host.home.glob(f".*/**/{name}")}


@pytest.fixture(scope="module", params=["claude-code", "codex", CODE_MODE, "pi", "opencode", "gemini"])
def turn(request, tmp_path_factory):
    with Host(request.param.split()[0], tmp_path_factory.mktemp("proxied")) as host:
        project.lay_out(host)
        for number in range(len(CHAPTERS)):
            host.write(host.project / f"rules{number}.txt", chapter(number))
        host.through_proxy("--compact")
        host.env["PATH"] = host.env["PATH"].replace(f"{SCRIPTS}:", "")
        host.env |= {"SIFT_COMPACT_ALLOW": "15000", "SIFT_COMPACT_MINIMUM": "5000"}

        def shell(command):
            if request.param != CODE_MODE:
                return host.shell(command)
            return ToolCall("exec", f"text(await tools.exec_command({json.dumps({'cmd': command})}))")

        calls = {
            "failing": shell("./build 120 2"),
            "read": shell("cat rules0.txt"),
            "other": shell("ls"),  # to ask twice in a row is to want the text itself
            "reread": shell("cat rules0.txt"),
        }

        def retrieval(lines):
            def step(_):
                key = key_of(host.model.result(calls["failing"]).replace("\\n", "\n"))
                call = shell(f"sift retrieve {key} --lines {lines}")
                calls.setdefault("gap", call)
                return call

            return step

        reads = [shell(f"cat rules{number}.txt") for number in range(1, len(CHAPTERS))]
        steps = [*calls.values(), retrieval("60:80"), *reads, retrieval("30:50"), "All done."]
        printed = host.run(steps, *(["--model", "gpt-6.3-astra"] if request.param == CODE_MODE else []))
        results = {name: host.model.result(call) for name, call in calls.items()}
        yield SimpleNamespace(host=host, calls=calls, printed=printed, **results)


def test_a_failing_build_arrives_as_a_view(turn):
    assert project.LAST_ERROR in turn.failing
    assert turn.failing.count("«stash:") == 1
    assert turn.failing.count("Compiling") < 30


def test_a_second_read_arrives_as_a_pointer(turn):
    assert turn.read.count("Rule 0.") == 200
    assert len(turn.reread) < 1500
    assert "sift retrieve" in turn.reread


def test_a_retrieval_is_answered_where_there_is_no_sift(turn):
    assert all(f"module_{number}.c" in turn.gap for number in range(60, 75))
    assert "not found" not in turn.gap


def test_the_host_carries_on_after_a_compaction(turn):
    requests = [request for request in turn.host.model.requests if request.offers_tools]
    compacted = [request for request in requests[1:] if turn.calls["failing"].id not in request.results]
    assert len(compacted) > 1 and compacted[-1] is requests[-1]
    assert len(compacted[0].text) < len(requests[requests.index(compacted[0]) - 1].text)
    assert ["module_37.c" in request.text for request in requests[-2:]] == [False, True]
    assert "All done." in turn.printed


def test_no_file_of_the_users_changes_and_nothing_is_said(turn):
    assert all(
        b"127.0.0.1" not in data.replace(turn.host.model.url.encode(), b"")
        for data in settings_files(turn.host).values()
    )
    assert "sift: " not in turn.printed.replace("sift: command not found", "")


@pytest.mark.parametrize("name", ["claude-code", "codex", "pi", "opencode"])
def test_with_the_hooks_nothing_is_shortened_twice(name, tmp_path):
    with Host(name, tmp_path) as host:
        project.lay_out(host)
        host.sift("install", name)
        host.through_proxy()
        lines = 400 if name == "codex" else 40000
        host.run([call := host.shell(f"./build {lines} 2 2>&1")])
        view = host.model.result(call)
        assert project.LAST_ERROR in view and view.count("«stash:") == 1
        assert host.sift("retrieve", key_of(view)).count("Compiling") == lines
        assert json.loads(host.sift("stats", "--json"))["total"]["outputs"] == 1


@pytest.mark.parametrize("own_flag", [[], ["--settings", '{"env": {"MINE": "kept"}}']])
def test_claude_codes_base_url_may_be_in_its_settings(own_flag, tmp_path):
    with Host("claude-code", tmp_path) as host:
        project.lay_out(host)
        host.merge(".claude/settings.json", env={"ANTHROPIC_BASE_URL": host.env.pop("ANTHROPIC_BASE_URL")})
        host.through_proxy()
        host.run([build := host.shell("./build 120 0"), mine := host.shell("printenv MINE")], *own_flag)
        assert key_of(host.model.result(build))
        assert ("kept" in host.model.result(mine)) == bool(own_flag)


def test_codexs_own_provider_and_an_override_after_the_subcommand(tmp_path):
    with Host("codex", tmp_path) as host:
        project.lay_out(host)
        host.write(".codex/config.toml", 'model = "gpt-5.5"\nanalytics.enabled = false\n')
        host.env["CODEX_API_KEY"] = "dummy"
        host.through_proxy()
        host.run([call := host.shell("./build 120 0")], "-c", f"openai_base_url={host.model.url}/v1")
        assert key_of(host.model.result(call))


def test_codex_with_a_made_up_chatgpt_login(tmp_path):
    with Host("codex", tmp_path) as host:
        project.lay_out(host)
        claims = base64.urlsafe_b64encode(json.dumps({"exp": 2**32}).encode()).decode().rstrip("=")
        tokens = dict.fromkeys(("id_token", "access_token", "refresh_token"), f"e30.{claims}.dummy")
        now = datetime.now(UTC).isoformat()
        host.merge(".codex/auth.json", tokens=tokens | {"account_id": "dummy"}, last_refresh=now)
        settings = f'model = "gpt-5.5"\nanalytics.enabled = false\nchatgpt_base_url = "{host.model.url}"\n'
        host.write(".codex/config.toml", settings)
        host.through_proxy("--upstream", host.model.url)
        host.run([call := host.shell("./build 120 0")])
        assert key_of(host.model.result(call))
        assert host.model.requests[-1].headers["chatgpt-account-id"] == "dummy"
