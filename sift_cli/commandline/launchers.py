"""See through programs that only start another: `sudo make`, `uv run pytest`, `python -m pytest`."""

from __future__ import annotations

import os

_KEYWORDS = frozenset("! { } if then else elif fi do done while until".split())
_SHELLS = ("sh", "bash", "zsh", "dash", "ksh")
_UV = (
    "--with --with-requirements --python -p --extra --group --env-file --from --package --project --directory"
)
_CONDA = "-n -p --name --cwd"
# Each launcher's words, and its options that take a value.
_LAUNCHERS = {
    "env": "-u -C", "sudo": "-u -g", "nice": "-n", "timeout": "-k -s", "stdbuf": "-i -o -e", "time": "-f -o",
    "command": "", "exec": "-a", "nohup": "", **dict.fromkeys(_SHELLS, "-o"), "xvfb-run": "-s",
    "uv run": _UV, "uvx": _UV, "python": "-W -X", "coverage run": "--source --rcfile",
    "poetry run": "", "pipenv run": "", "pdm run": "", "hatch run": "", "rye run": "", "pipx run": "--spec",
    "pixi run": "-e", "conda run": _CONDA, "micromamba run": _CONDA,
    "npx": "-p --package", "bunx": "", "npm exec": "", "pnpm exec": "", "pnpm dlx": "", "yarn exec": "",
    "bundle exec": "", "cross-env": "", "php": "-d", "corepack": "", "ccache": "", "bear": "",
    "mise exec": "", "dotenv": "-e -f", "c8": "-r --reporter", "nyc": "-r --reporter",
}  # fmt: skip
# With one of these, a launcher runs code of its own, or nothing.
_STARTS_NOTHING = {"command": "-v -V", "sudo": "-l", "env": "-S", "": "- -c -n -h --help --version"}
_CHANGES_FOLDER = ("--directory", "--chdir", "--cwd", "-C", "--workspace")
_MOST_LAYERS = 20
_MOST_OWN_WORDS = 200


def layers(words: list[str]) -> list[list[str]]:
    """The arguments of each program in turn, down to the one that does the work."""
    found = [_from_program(words)]
    while len(found) < _MOST_LAYERS and (inner := _from_program(_launched(found[-1]))):
        found.append(inner)
    return found


def _from_program(words: list[str]) -> list[str]:
    for at, word in enumerate(words):
        if word not in _KEYWORDS and not ("=" in word and word.partition("=")[0].isidentifier()):
            return words[at:]
    return []


def _launched(argv: list[str]) -> list[str]:
    program = _name(argv[0]) if argv else ""
    name = " ".join([program, *argv[1:2]])
    if name == "sift run":
        return [[], *commands_of_run(argv[2:])][-1]
    name = name if name in _LAUNCHERS else program
    if name not in _LAUNCHERS or script_of(argv):
        return []
    at, valued = name.count(" ") + 1, _LAUNCHERS[name].split()
    while at < len(argv) and argv[at].startswith("-"):
        if argv[at] not in valued and argv[at] in _STARTS_NOTHING.get(name, _STARTS_NOTHING[""]).split():
            return []
        at += 2 if argv[at] in valued else 1
    return argv[at + 1 :] if name == "timeout" else argv[at:]


def _name(path: str) -> str:
    program = os.path.basename(path)
    return "python" if program.rstrip("0123456789.") in ("python", "pypy") else program


def is_interpreter(path: str) -> bool:
    return _name(path) in ("python", "php", *_SHELLS)


def commands_of_run(args: list[str]) -> list[list[str]]:
    """Where the command of `sift run` may start, if any option may or may not take a value."""
    reached, starts = {0}, []
    for at, word in enumerate(args[:_MOST_OWN_WORDS]):
        if at not in reached:
            continue
        if word.startswith("-") and word != "--":
            reached |= {at + 1} if "=" in word else {at + 1, at + 2}
        else:
            starts.append(args[at + 1 :] if word == "--" else args[at:])
    return [argv for argv in starts if argv and not argv[0].startswith("-")]


def script_of(argv: list[str]) -> str | None:
    """The line that `sh -c` and its like were given."""
    if argv and os.path.basename(argv[0]) in _SHELLS:
        for at, word in enumerate(argv[1:-1], 1):
            if word.startswith("-") and not word.startswith("--") and "c" in word:
                return argv[at + 1]
    return None


def folders_in(lead: list[str]) -> list[str]:
    """Where `uv run --directory api` or `env -C api` goes first."""
    folders = []
    for word, following in zip(lead, [*lead[1:], ""], strict=False):
        name, equals, value = word.partition("=")
        if name in _CHANGES_FOLDER:
            folders.append(value if equals else following)
    return folders
