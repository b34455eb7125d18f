"""The completions, by pressing Tab in the real shells."""

import re
import subprocess

import pytest
from support import ROOT, key_of, passes, view
from terminal import Terminal, needs

FOLDER = ROOT / "completions"
# Ctrl-T shows the line as it stands, and clears it.
STARTS = {
    "bash": (
        ["bash", "--norc", "--noprofile"],
        f"""source '{FOLDER}/sift.bash'; bind -x '"\\C-t": echo "<<$READLINE_LINE>>"; READLINE_LINE='""",
    ),
    "zsh": (
        ["zsh", "-f"],
        f"fpath=('{FOLDER}' $fpath); autoload compinit; compinit -u -D; bindkey -e; "
        """show() { print -r "<<$BUFFER>>"; BUFFER= }; zle -N show; bindkey '^T' show""",
    ),
}


@pytest.fixture
def lines(tmp_path, monkeypatch):
    """What is typed, and the line that Tab makes of it."""
    (tmp_path / "work" / "elsewhere").mkdir(parents=True)
    monkeypatch.chdir(tmp_path / "work")
    (tmp_path / "work" / "build.log").touch()
    (tmp_path / "work" / "elsewise.txt").touch()
    key = key_of(view(passes(300)))
    other = key_of(view(passes(400), "--stash-dir", "elsewhere"))
    return {
        "sift retr": "sift retrieve",
        "sift bui": "sift build.log",
        "sift --expl": "sift --explain",
        "sift -q stash bui": "sift -q stash build.log",
        "sift --type li": "sift --type listing",
        "sift --type=se": "sift --type=search",
        "sift run -t ht": "sift run -t html",
        "sift run --loss": "sift run --lossless",
        "sift run -- mkfif": "sift run -- mkfifo",
        "sift run -b 90 -- cat bui": "sift run -b 90 -- cat build.log",
        "sift --stash-dir elsew": "sift --stash-dir elsewhere",
        "sift stash pr": "sift stash prune",
        "sift stats bui": "sift stats bui",
        "sift stats --expl": "sift stats --expl",
        "sift install cl": "sift install claude-code",
        "sift uninstall --project op": "sift uninstall --project opencode",
        "sift compact report --replay bui": "sift compact report --replay build.log",
        "sift retrieve la": "sift retrieve last",
        f"sift retrieve {key[:5]}": f"sift retrieve {key}",
        f"sift stash path {key[:5]}": f"sift stash path {key}",
        f"sift retrieve --stash-dir elsewhere {other[:5]}": f"sift retrieve --stash-dir elsewhere {other}",
    }


@pytest.mark.parametrize("shell", STARTS)
def test_tab_completes_the_line(shell, lines):
    needs(shell)
    argv, setup = STARTS[shell]
    completed = {}
    with Terminal(*argv, columns=400) as terminal:
        terminal.type(f"{setup}; PS1=ready$((6*7))\n")
        terminal.wait_for("ready42")
        for typed in lines:
            terminal.text = ""
            terminal.type(f"{typed}\t\x14")
            terminal.wait_for(">>")
            completed[typed] = re.search("<<(.*)>>", terminal.text)[1].rstrip(" /")
    assert completed == lines


def test_fish_offers_one_word(lines):
    needs("fish")
    script = "source $argv[1]; for line in $argv[2..]; echo (complete -C $line | string split -f1 \\t); end"
    argv = ["fish", "--no-config", "-c", script, FOLDER / "sift.fish", *lines]
    done = subprocess.run(argv, capture_output=True, text=True, check=True)
    expected = ["" if line == typed else line.split()[-1] for typed, line in lines.items()]
    assert [word.rstrip("/") for word in done.stdout.splitlines()] == expected
    assert not done.stderr
