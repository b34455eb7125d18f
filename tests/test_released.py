"""What release 0.1.0 stored opens whole. released/0.1.0.json has each file as that release wrote it."""

import json
import shutil
import subprocess
import sys

import pytest
from agent_support import HOSTS, tree, write
from support import ROOT, key_of, sift

ERROR = "src/cart.c:88:5: error: total undeclared\n"
BUILD = "true && eval 'seq 900 | sed \"s/.*/Compiling &.c/\"; exit 2' && pwd -P >| /dev/null"


def log(word):
    return "".join(f"Compiling src/{word}_{n}.c\n" for n in range(1, 121)) + ERROR


@pytest.fixture(autouse=True)
def released(tmp_path, monkeypatch):
    text = (ROOT / "tests/released/0.1.0.json").read_text("utf-8")
    for name, path in {"root": tmp_path, "sift": shutil.which("sift"), "python": sys.executable}.items():
        text = text.replace(f"<<{name}>>", str(path))
    for path, content in json.loads(text).items():
        write(tmp_path / path, content).chmod(0o700 if content.startswith("#!") else 0o600)
    (tmp_path / "project").mkdir()
    monkeypatch.chdir(tmp_path / "project")


def test_the_stash():
    assert sift("retrieve", "40994a826e2a").stdout.decode() == log("module")
    assert sift("retrieve", "dab473866585", "--lines", "121").stdout.decode() == ERROR


def test_a_first_view_is_sent_again_byte_for_byte(tmp_path):
    body = json.loads((tmp_path / "sent.json").read_text("utf-8"))
    body["messages"] += [{"role": "assistant", "content": "It fails."}, {"role": "user", "content": "Why?"}]
    sent = json.loads(json.dumps(body))
    body["messages"][2]["content"][0]["content"] = log("part")
    assert json.loads(sift("request", stdin=json.dumps(body)).stdout) == sent


def test_the_stats():
    total = json.loads(sift("stats", "--json").stdout)["total"]
    assert (total["outputs"], total["tokens_in"], total["tokens_saved"]) == (2, 1796, 1661)


def test_the_compaction_state_and_the_config(tmp_path):
    status = sift("compact", "status").stdout.decode()
    for fact in ("released (claude-code)", "120,000 tokens", "130,000 tokens", "is red: pytest -q"):
        assert fact in status
    notes = sift("compact", "notes").stdout.decode()
    for fact in ("Don't touch the payment callback.", "Totals stay in cents", "test_total", "cart.py"):
        assert fact in notes
    write(tmp_path / "project/plan", f"printf %s '{log('module')}'")
    assert sift("run", "--", "sh", "plan").stdout.decode() == log("module")


def test_the_shell_prefix_shortens_its_first_command_and_is_then_up_to_date(home):
    prefix = home / ".claude/sift/shell"
    for _ in range(2):
        done = subprocess.run([prefix, BUILD], capture_output=True, text=True)
        assert (done.returncode, done.stderr) == (2, "")
        assert sift("retrieve", key_of(done.stdout)).stdout.count(b"\n") == 900
        assert "sift_cli.agents" not in prefix.read_text() + (home / ".sift/installs.json").read_text()


def test_the_shell_prefix_works_without_its_receipt(home):
    (home / ".sift/installs.json").unlink()
    assert b"stash:" in subprocess.run([home / ".claude/sift/shell", BUILD], capture_output=True).stdout


def test_every_adapter_works_and_is_uninstalled_by_its_receipt(home):
    report = sift("doctor").stdout.decode()
    assert all(f"{host}: ok" in report for host in HOSTS)
    for host in HOSTS:
        sift("uninstall", host)
    left = {path: data for path, data in tree(home).items() if data is not True and ".sift/" not in path}
    assert left == {".claude/settings.json": b'{\n  "model": "opus"\n}\n'}
