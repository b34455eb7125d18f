"""Help, the man page, and what a slip on the command line gets."""

import re
import shlex
import subprocess
import tomllib

import pytest
from support import ROOT, key_of, passes, sift, view
from terminal import needs, on_terminal

from sift_cli.cli import COMMANDS
from sift_cli.cli.app import commands
from sift_cli.cli.catalogue import catalogue
from sift_cli.cli.examples import EXAMPLES
from sift_cli.cli.manual.generated import generated_files

ROOT_COMMAND = commands()
PAGES = list(catalogue(ROOT_COMMAND).walk())
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())


@pytest.mark.parametrize(("name", "text"), generated_files().items(), ids=generated_files())
def test_generated_file_is_current_and_shipped(name, text):
    assert (ROOT / name).read_text("utf-8") == text, "stale: run `python -m sift_cli.cli.manual`"
    assert name in PROJECT["tool"]["hatch"]["build"]["targets"]["wheel"]["shared-data"]


def test_man_page_is_valid_and_has_every_option():
    needs("mandoc")
    lint = subprocess.run(["mandoc", "-T", "lint", ROOT / "man/sift.1"], capture_output=True, text=True)
    assert (lint.returncode, lint.stdout + lint.stderr) == (0, "")
    page = subprocess.check_output(["mandoc", "-T", "ascii", ROOT / "man/sift.1"], text=True)
    words = set(re.findall(r"[\w-]+", re.sub(".\b", "", page)))
    assert {flag for page in PAGES for option in page.options for flag in option.flags} <= words


def test_the_fast_path_knows_every_command():
    assert {page.word for page in PAGES[0].children} == COMMANDS


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name or "sift")
def test_help_starts_with_examples(page):
    text = sift(*page.name.split(), "--help").stdout.decode()
    assert text.split("\n\n")[1].startswith(f"Examples:\n  {page.examples[0][0]}")
    assert all(option.label in text for option in page.options)
    assert "\x1b" not in text


@pytest.mark.parametrize("line", [line for examples in EXAMPLES.values() for line, _ in examples])
def test_example_parses(line):
    words = shlex.split(line.rpartition("| ")[2])[1:]
    command = ROOT_COMMAND
    while hasattr(command, "commands"):
        command = command.commands[words.pop(0) if words and words[0] in command.commands else "filter"]
    assert command.make_context("sift", words).args == []


def test_alone_on_a_terminal_it_prints_short_help():
    text = on_terminal()
    assert "sift run -- make" in text and "sift --help" in text
    assert len(text.splitlines()) < 15


def test_help_command_and_version():
    assert sift("help", "run").stdout == sift("run", "-h").stdout
    assert sift("--version").stdout.decode() == f"sift {PROJECT['project']['version']}\n"
    assert b"sift stash list" in sift("stash", status=2).stderr


@pytest.mark.parametrize(
    ("typed", "hint"),
    [
        ("retreive 8f1c --lines 1:2", "`sift retrieve 8f1c --lines 1:2`"),
        ("stat", "`sift stats`"),
        ("stash lst", "'list'"),
        ("--budgt 9", "--budget"),
        ("--stash-dir D retrieve 8f1c --lines 3", "`sift retrieve 8f1c --lines 3 --stash-dir D`"),
        ("-q why run -- make -j", "`sift run -q why -- make -j`"),
        ("ls -l", "`sift run -- ls -l`"),
        ("-- ls", "`sift run -- ls`"),
        ("-t jason", "choose from "),
        ("--explain --json", "choose one"),
        ("--keep (", "--keep '(' is not a valid regular expression"),
        ("retrieve last -C 2", "needs --grep"),
        ("run", "`sift run --help`"),
    ],
)
def test_a_slip_gets_one_line_that_says_what_to_do(typed, hint, tmp_path):
    done = sift(*typed.split(), status=2, cwd=tmp_path)
    assert hint in done.stderr.decode()
    assert done.stderr.count(b"\n") == 1 and not done.stdout


def test_a_file_is_never_taken_for_a_slip(tmp_path):
    for name in ("stat", "help", "filter", "run"):
        (tmp_path / name).write_text(f"{name}\n")
    for args in (["stat"], ["help"], ["filter"], ["-q", "stats", "run"]):
        assert sift(*args, cwd=tmp_path).stdout.decode() == f"{args[-1]}\n"


def test_a_bad_option_stops_run_before_its_command(tmp_path):
    for option in ("--keep=(", "--type=jason"):
        sift("run", option, "--", "touch", tmp_path / "ran", status=2)
    assert not (tmp_path / "ran").exists()


def test_detect_goes_on_after_a_missing_file(tmp_path):
    (tmp_path / "a.json").write_text('{"a": [1, 2]}')
    assert sift("detect", "gone", "a.json", status=2, cwd=tmp_path).stdout == b"a.json: json\n"


@pytest.mark.parametrize(
    "args", ["-b 0 -t binary big.log", "--explain big.log", "retrieve KEY --lines 1:", "stats", "--help"]
)
@pytest.mark.parametrize("reader", ["| head -1", "| true", ">&-"])
def test_a_reader_that_leaves_ends_it_quietly(args, reader, tmp_path):
    (tmp_path / "big.log").write_text(passes(5000))
    key = key_of(sift(tmp_path / "big.log").stdout.decode())
    line = f"set -o pipefail; sift {args.replace('KEY', key)} {reader}"
    done = subprocess.run(["bash", "-c", line], capture_output=True, cwd=tmp_path)
    assert (done.returncode, done.stderr) == (0, b"")


def test_a_closed_stdout_never_becomes_the_stash_file():
    log = passes(120_000).encode()  # large enough to be spooled
    subprocess.run(["sh", "-c", "sift >&-"], input=log, check=True)
    assert sift("retrieve", "last").stdout == log
    assert sift("retrieve", key_of(view(log)), "--grep", "(", status=2).stderr.startswith(b"sift: --grep")
