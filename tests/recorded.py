"""The recorded fixtures, their labels and their expected views. Run this file to rewrite the views.

    python tests/recorded.py [TYPE...]

Each line of `fixtures/TYPE/cases.jsonl` is a case, and `ID.view` beside it is what sift prints for it.
"""

import json
import os
import re
import subprocess
import sys
import sysconfig
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

FIXTURES = Path(__file__).parent / "fixtures"
_COLOUR = re.compile(r"\x1b\[[0-9;?]*[ -/]*[@-~]")


@dataclass(frozen=True)
class Case:
    name: str
    file: Path
    type: str
    args: list[str]
    facts: list[str]
    expected: Path


def cases(*types):
    """A case's `query` and `path` become options, and `args` holds any others."""
    found = []
    for table in sorted(FIXTURES.glob("*/cases.jsonl")):
        folder = table.parent
        for row in map(json.loads, table.read_text("utf-8").splitlines()):
            args = [word for key in ("query", "path") if row.get(key) for word in (f"--{key}", row[key])]
            name, expected = f"{folder.name}/{row['id']}", folder / f"{row['id']}.view"
            args += row.get("args", [])
            found.append(Case(name, folder / row["file"], row["type"], args, row["must_keep"], expected))
    return [case for case in found if not types or case.file.parent.name in types]


def recordings(type):
    """The files of one format's folder that tools wrote."""
    files = sorted((FIXTURES / type).iterdir())
    return [
        file for file in files if file.suffix != ".view" and file.name not in ("cases.jsonl", "README.md")
    ]


def plain(text):
    """Labels ignore colour, quoting and spacing."""
    text = _COLOUR.sub("", text).replace("\\n", " ").replace("\\t", " ")
    return " ".join(re.sub(r"[\\\"'`*]", "", text).split())


def view_of(case):
    """In an empty home, with no host's variables, so that nothing but the case decides the view."""
    with tempfile.TemporaryDirectory() as home, case.file.open("rb") as stdin:
        path = sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"]
        env = {"HOME": home, "TMPDIR": home, "PATH": path, "SIFT_DEBUG": "1"}
        command = ["sift", *case.args]
        return subprocess.run(
            command, stdin=stdin, stdout=subprocess.PIPE, env=env, cwd=case.file.parent, check=True
        ).stdout


if __name__ == "__main__":
    chosen = cases(*sys.argv[1:])
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for case, text in zip(chosen, pool.map(view_of, chosen), strict=True):
            case.expected.write_bytes(text)
