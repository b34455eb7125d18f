"""The examples run as their comments say."""

import json
import shutil
import subprocess
import sys

from support import ROOT, key_of, passes, sift

EXAMPLES = ROOT / "examples"
FACTS = ("test_half_a_cent_rounds_up", "Decimal('2.20') == Decimal('2.21')", "1 failed, 355 passed")


def call(**arguments):
    argv = [sys.executable, EXAMPLES / "shell_tool.py", json.dumps(arguments)]
    return subprocess.check_output(argv, text=True)


def test_the_build_log_shrinks_to_its_failure():
    text = sift(EXAMPLES / "build.log").stdout.decode()
    assert all(fact in text for fact in FACTS)
    assert len(text) < (EXAMPLES / "build.log").stat().st_size / 15


def test_the_ci_step_fails_with_the_build_and_keeps_its_log(tmp_path):
    shutil.copytree(EXAMPLES / "invoicing", tmp_path / "invoicing")
    argv = [EXAMPLES / "ci-step.sh", "pytest", "-v", "invoicing/checks.py"]
    done = subprocess.run(argv, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 1
    assert all(fact in done.stdout for fact in FACTS)
    log = sift("retrieve", key_of(done.stdout), "--stash-dir", "build-logs", cwd=tmp_path).stdout
    assert log.count(b" PASSED") == 355
    assert subprocess.run([EXAMPLES / "ci-step.sh", "true"], cwd=tmp_path).returncode == 0


def test_the_ci_step_can_leave_out_what_a_green_run_printed(tmp_path, monkeypatch):
    noise = "".join(
        f"ERROR: the {name} mirror is slow, retrying\n" for name in ("east", "west", "old", "new") * 5
    )
    (tmp_path / "main.log").write_text(f"{passes(60)}{noise}60 passed in 1.0s\n")
    (tmp_path / "build").write_text(
        f"{passes(60)}{noise}{passes(9)}schema is at 41\n{passes(60, 60)}make: *** Error 1\n"
    )
    monkeypatch.setenv("GREEN_LOG", "main.log")
    (tmp_path / "make").write_text("cat build; exit 1")
    shown = subprocess.run(
        [EXAMPLES / "ci-step.sh", "sh", "make"], cwd=tmp_path, capture_output=True, text=True
    ).stdout
    assert "schema is at 41" in shown and "mirror" not in shown


def test_recovery_from_the_terminal():
    text = subprocess.check_output([EXAMPLES / "recover.sh"], text=True)
    gap, search, whole = text.split("\n# ")
    assert "PASSED" in gap
    assert ":checks.py::test_half_a_cent_rounds_up FAILED" in search
    assert whole.endswith("identical\n")


def test_the_shell_tool_shortens_and_retrieves():
    definition = json.loads(subprocess.check_output([sys.executable, EXAMPLES / "shell_tool.py"]))
    assert set(definition["input_schema"]["properties"]) == {"command", "purpose"}
    log = (EXAMPLES / "build.log").read_text()
    result = call(command=f"grep '' '{EXAMPLES}/build.log'; exit 3", purpose="Find the failing test")
    assert all(fact in result for fact in FACTS) and result.endswith("[exit status 3]\n")
    assert call(command=f"sift retrieve {key_of(result)}") == f"{log}[exit status 0]\n"
