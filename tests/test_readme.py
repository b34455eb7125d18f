"""The README's commands, and the view that it shows."""

import re
import shlex
import subprocess

from support import ROOT, sift

README = (ROOT / "README.md").read_text()
INSTALL, TEST = re.findall(r"```sh\n(.*)\n```", README)


def test_first_command_prints_the_view_that_is_shown_and_its_gap_comes_back():
    shown = subprocess.run(
        INSTALL.split(" && ")[-1], shell=True, cwd=ROOT, capture_output=True, text=True
    ).stdout
    assert f"```text\n{shown}```" in README
    command = re.search(r"`(sift retrieve [0-9a-f]+ --lines (\d+):(\d+))`", README)
    lines = (ROOT / "examples" / "build.log").read_bytes().splitlines(keepends=True)
    assert sift(*shlex.split(command[1])[1:]).stdout == b"".join(lines[int(command[2]) - 1 : int(command[3])])


def test_ci_runs_the_readmes_test_command():
    assert TEST.split(" && ")[-1] in (ROOT / ".ci" / "run").read_text().splitlines()


def test_pipe_from_a_real_pytest_run_in_colour_and_at_its_quietest():
    for flags in ("-v", "-qq --color=yes"):
        command = f"pytest {flags} -p no:cacheprovider examples/invoicing/checks.py 2>&1 | sift"
        shown = subprocess.run(command, shell=True, cwd=ROOT, capture_output=True, text=True).stdout
        assert "test_half_a_cent_rounds_up" in shown and "2.20" in shown and shown.count("\n") < 40


def test_every_link_in_the_docs_leads_to_a_file():
    pages = [ROOT / "README.md", ROOT / "examples" / "README.md", *(ROOT / "man").glob("*.md")]
    links = [(page, link) for page in pages for link in re.findall(r"\]\(([\w./-]+\.md)", page.read_text())]
    assert len(links) > 10
    assert [link for page, link in links if not (page.parent / link).exists()] == []
