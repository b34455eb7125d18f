"""The benchmark still runs, and its scorer counts as it says. No time is judged here."""

import json
import subprocess
import sys

import pytest
from support import ROOT, passes

BENCH = ROOT / "tests" / "bench"


def test_every_interface_gives_the_benchmark_a_view():
    argv = [sys.executable, BENCH / "run.py", "small", "people", "compaction", "--rounds=1", "--scale=0.001"]
    done = subprocess.run(argv, capture_output=True, text=True)
    assert "### Missed" in done.stdout, done.stderr
    rows = [line for line in done.stdout.splitlines() if line.startswith("|")]
    assert sum("hook" in row for row in rows) == 15
    assert not [row for row in rows if "lacks" in row or "status " in row]


def test_a_lost_fact_costs_the_whole_input_again(tmp_path, monkeypatch, capsys):
    monkeypatch.syspath_prepend(BENCH)
    import corpus
    from lab import Lab

    # The vocabulary would be a download.
    monkeypatch.setattr(corpus.tokens, "exact", lambda _: len)
    folder = tmp_path / "set"
    folder.mkdir()
    (folder / "a.log").write_text(f"$ pytest\n{passes(900)}E   KeyError: 'total'\n1 failed, 900 passed\n")
    facts = [['E KeyError: "total"', "1 failed"], ["1 failed", "test_case_450 "]]
    cases = [{"file": "a.log", "type": "log", "must_keep": labels} for labels in facts]
    (folder / "cases.jsonl").write_text("\n".join(map(json.dumps, cases)))
    (tmp_path / "lab").mkdir()
    lab = Lab(tmp_path / "lab", None, 1, 1)
    corpus.score(lab, [folder])
    lab.close()
    row = next(line for line in capsys.readouterr().out.splitlines() if "set/log" in line)
    _, count, whole, size, cost, _ = row.strip("| ").split(" | ")
    assert (count, whole) == ("2", "50.0%")
    assert float(cost) == pytest.approx(0.5 + float(size.rstrip("%")) / 100, abs=0.006)
