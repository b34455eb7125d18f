"""On each real host: no compaction while a test is red, one after a commit, and the notes afterwards."""

import json
import re
import time

import pytest
from drivers import DRIVERS
from harness import Host
from model import ToolCall

INSTRUCTION = "Don't touch the payment callback."
NOTES = "Notes kept by sift"
COMMIT = "git add -A && git -c user.name=dev -c user.email=dev@example.com commit -qm 'Fix the total'"
FIX = "sed -i 's/a - b/a + b/' cart.py"
# Between sift's allow and grace lines, and past the host's own line, for the window that each assumes.
LARGE = {"claude-code": 220_000, "codex": 170_000, "pi": 85_000}
FULL = {"claude-code": 980_000, "codex": 250_000, "pi": 125_000}
IDLE = 1


def checkpoint(host, **arguments):
    if host.name == "codex":
        return ToolCall("sift_checkpoint", arguments, namespace="mcp__sift")
    return ToolCall("mcp__sift-compact__" * (host.name == "claude-code") + "sift_checkpoint", arguments)


@pytest.fixture(params=DRIVERS)
def host(request, tmp_path):
    with Host(request.param, tmp_path / "host") as host:
        host.write(host.project / "cart.py", "def total(a, b):\n    return a - b\n")
        test = "from cart import total\n\n\ndef test_total():\n    assert total(1, 2) == 3\n"
        host.write(host.project / "test_cart.py", test)
        host.write(".sift/config.toml", f"[compact]\nidle = {IDLE}\n")
        host.write(".bash_profile", f"export PATH={host.env['PATH']}\n")  # Codex uses a login shell
        host.env["PYTHONDONTWRITEBYTECODE"] = "1"
        if host.name == "claude-code":
            host.allow("Bash")
        elif host.name == "pi":
            host.merge(".pi/agent/settings.json", compaction={"keepRecentTokens": 1})
        host.sift("install", host.name, "--compact")
        host.model.input_tokens = LARGE[host.name]
        yield host


def answer_summaries(host):
    """Returns the list that collects the requests for one."""
    summaries = []

    def summarise(request):
        if not DRIVERS[host.name].asks_for_summary(request):
            return None
        summaries.append(request)
        host.model.input_tokens = 9000
        return "<summary>The work so far.</summary>"

    host.model.intercept = summarise
    return summaries


def talk_to(host):
    driver = DRIVERS[host.name](host)
    driver.summaries = answer_summaries(host)
    return driver


def stays_uncompacted(driver):
    time.sleep(IDLE + 3)
    return not driver.summaries


def notes_in(request):
    assert request.text.count(NOTES) == 1
    return request.text.partition(NOTES)[2]


def test_compacts_after_green_tests_and_a_commit(host):
    driver = talk_to(host)
    decision = checkpoint(host, decision="Totals stay in cents", milestone=True)
    driver.turn(f"Fix the cart's total. {INSTRUCTION}", host.shell("pytest -q"), decision)
    assert "Saved as a milestone" in host.model.result(decision)
    assert stays_uncompacted(driver)
    assert "wait: a test or build is red: pytest -q" in host.sift("compact", "status")

    driver.turn("Go on.", host.shell(FIX), host.shell("pytest -q"), host.shell(COMMIT))
    driver.await_compaction()
    assert driver.summaries

    notes = notes_in(driver.turn("What is next?")[0])
    for fact in (INSTRUCTION, "Totals stay in cents", "cart.py", "Fix the total", "1 passed"):
        assert fact in notes
    notes_in(driver.turn("And then?")[0])
    report = host.sift("compact", "report")
    assert "Compactions: 1" in report
    assert re.search(rf"at {LARGE[host.name] // 1000},00\d tokens, by sift: commit", report)


def test_notes_follow_the_hosts_own_compaction_in_mid_turn(host):
    driver = talk_to(host)
    driver.turn(f"Fix the cart's total. {INSTRUCTION}", host.shell("pytest -q"))
    host.model.input_tokens = FULL[host.name]
    requests = driver.turn("Go on.", host.shell("ls"), "Listed.")
    notes = notes_in(requests[requests.index(driver.summaries[-1]) + 1])
    assert INSTRUCTION in notes
    assert "test_cart.py::test_total" in notes
    assert "by the host" in host.sift("compact", "report")


def test_a_new_prompt_cancels_and_a_shell_edit_undoes_the_milestone(host):
    host.write(".sift/config.toml", f"[compact]\nidle = {IDLE + 1}\n")
    driver = talk_to(host)
    driver.turn("Fix the total.", host.shell(FIX), host.shell("pytest -q"))

    def slow_edit(_):
        time.sleep(IDLE + 3)
        return host.shell("python -c \"open('cart.py', 'a').write('# more')\"")

    driver.turn("One more thing.", slow_edit)
    assert stays_uncompacted(driver)
    assert "nothing was finished" in host.sift("compact", "status")


def test_the_hooks_leave_compaction_to_a_proxy_that_compacts(host):
    host.through_proxy("--compact")
    driver = talk_to(host)
    driver.turn("Commit.", host.shell(COMMIT))
    assert stays_uncompacted(driver)
    assert "compact: commit" in host.sift("compact", "status")


def test_waits_for_a_background_task(host):
    if host.name == "pi":
        task = host.shell("sleep 20 > /dev/null 2>&1 &")
    else:
        options = {"yield_time_ms": 300} if host.name == "codex" else {"run_in_background": True}
        task = host.shell("sleep 20", **options)
    driver = talk_to(host)
    driver.turn("Commit, and start the server.", host.shell(COMMIT), task)
    assert stays_uncompacted(driver)
    assert "still running: sleep 20" in host.sift("compact", "status")


@pytest.mark.parametrize("host", ["claude-code", "pi"], indirect=True)
def test_slash_command_pauses(host):
    driver = talk_to(host)
    driver.turn("Hello.")
    driver.say("/sift pause")
    driver.until(lambda message: "Paused" in json.dumps(message) and message["type"] != "assistant")
    assert len(host.model.requests) == 1
    driver.turn("Commit.", host.shell(COMMIT))
    assert stays_uncompacted(driver)
    assert "nothing: paused" in host.sift("compact", "status")


@pytest.mark.parametrize("user_too", [False, True])
@pytest.mark.parametrize("host", ["claude-code", "pi"], indirect=True)
def test_project_install_compacts_once(host, user_too):
    if not user_too:
        host.sift("uninstall", host.name)
    host.sift("install", host.name, "--compact", "--project")
    host.merge(".claude.json", projects={str(host.project): {"hasTrustDialogAccepted": True}})
    host.merge(".pi/agent/settings.json", defaultProjectTrust="always")
    driver = talk_to(host)
    driver.turn(INSTRUCTION, checkpoint(host, milestone=True))
    driver.await_compaction()
    assert INSTRUCTION in notes_in(driver.turn("What is next?")[0])
    assert "Compactions: 1" in host.sift("compact", "report")


def test_a_single_headless_turn_ends_without_compacting(host):
    host.run([host.shell(FIX), host.shell("pytest -q -p no:cacheprovider")])
    assert len(host.model.requests) == 3
    status = host.sift("compact", "status")
    assert "compact: tests green" in status
    assert ("no app server" in status) == (host.name == "codex")


def test_notes_work_in_a_single_headless_turn(host):
    def fill_the_window(_):
        host.model.input_tokens = FULL[host.name]
        return host.shell("ls")

    answer_summaries(host)
    host.run([host.shell("pytest -q"), host.shell("pwd"), fill_the_window, "Listed."])
    assert "test_cart.py::test_total" in notes_in(host.model.requests[-1])
