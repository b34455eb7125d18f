"""GitHub Actions jobs in the shapes that they come in, each of which fails in a way of its own."""

import pytest

from sift_cli import sift_text

NAMES = "basket voucher parcel courier depot pallet manifest customs tariff route invoice ledger".split()
EXITED = "##[error]Process completed with exit code 1."


def step(script, *output):
    lines = script.split("\n")
    return [f"##[group]Run {lines[0]}", *lines, "shell: /usr/bin/bash -e {0}", "##[endgroup]", *output]


def job(*steps):
    set_up = step("pip install .", *[f"Collecting {name}{n}==1.{n}" for name in NAMES for n in range(20)])
    clean_up = ["Post job cleanup.", "[command]/usr/bin/git version", "Cleaning up orphan processes"]
    return ["Current runner version: '2.320.0'", *set_up, *sum(steps, []), *clean_up]


def saved(lines, prefix=""):
    return "".join(f"{prefix}2025-03-01T10:00:00.{n:07}Z {line}\n" for n, line in enumerate(lines))


FILES = [f"src/{folder}/{name}.ts" for folder in ("api", "web", "cli") for name in NAMES]
DIFF = [
    line
    for name in NAMES
    for line in (
        f"diff --git a/{name}.go b/{name}.go",
        "@@ -1,3 +1,3 @@",
        "",
        f"-var {name}=1",
        f"+var {name} = 1",
    )
]
PASSES = [f"tests/test_{name}.py::test_{n} PASSED" for name in NAMES for n in range(9)]
CASES = {
    "a bare list": (job(step("./unformatted", *FILES, EXITED)), FILES),
    "only warnings": (job(step("prettier -c .", *[f"[warn] {file}" for file in FILES], EXITED)), FILES),
    "a formatter's diff": (job(step("git diff --exit-code", *DIFF, EXITED)), [x for x in DIFF if "var" in x]),
    "a silent script": (job(step("cd api\ntest -f schema.lock", EXITED)), ["test -f schema.lock"]),
    "annotations": (
        job(step("lint", *[f"##[error]{file}:3:1: unused import" for file in FILES[:9]], EXITED)),
        FILES[:9],
    ),
    "a step that reports on another": (
        job(
            step(
                "pytest -v", *PASSES, "FAILED tests/test_fee.py::test_zone - KeyError", "1 failed, 108 passed"
            ),
            step("./gate", "##[error]Tests failed", EXITED),
        ),
        ["test_zone - KeyError"],
    ),
    "a step that was allowed to fail": (
        job(
            step("./links", *[f"error: {file} links to a missing page" for file in FILES[:9]]),
            step("exit 1", EXITED),
        ),
        FILES[:9],
    ),
    "a composite action": (
        job(step("./.github/actions/size"), step("./measure", "bundle is 412 kB, limit is 400 kB", EXITED)),
        ["bundle is 412 kB"],
    ),
}


@pytest.mark.parametrize("name", CASES)
@pytest.mark.parametrize("in_matrix", [False, True])
def test_the_cause_stays(name, in_matrix):
    lines, facts = CASES[name]
    text = saved(lines)
    if in_matrix:
        cancelled = job(step("pytest -v", *PASSES, "##[error]The operation was canceled."))
        jobs = [*[cancelled] * 5, lines, job(step("pytest -v", *PASSES))]
        text = "".join(saved(each, f"test ({n})\tUNKNOWN STEP\t") for n, each in enumerate(jobs))
    view = sift_text(text).text
    assert [fact for fact in facts if fact not in view] == []
    assert len(view) < len(text) / 4
    assert not in_matrix or "test (5)" in view
