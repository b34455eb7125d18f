"""See through programs that only start another: `uv run pytest`, `python -m pytest`, `npx jest`."""

from __future__ import annotations

from sift_cli.shell.line import Command, from_argv

_UV = (
    "--with --with-requirements --python -p --extra --group --env-file --from --package --project --directory"
)
_SIFT = "-q --query -t --type -b --budget --keep --path --stash-dir --tokenizer"
# Each launcher's words, and its options that take a value.
_LAUNCHERS = {
    "uv run": _UV, "uvx": _UV, "sift run": _SIFT, "python": "-W -X", "coverage run": "--source --rcfile",
    "poetry run": "", "pipenv run": "", "pdm run": "", "hatch run": "", "rye run": "", "pipx run": "--spec",
    "pixi run": "-e", "conda run": "-n -p --name", "micromamba run": "-n -p --name", "xvfb-run": "-s",
    "npx": "-p --package", "bunx": "", "npm exec": "", "pnpm exec": "", "pnpm dlx": "", "yarn exec": "",
    "bundle exec": "", "cross-env": "", "php": "-d", "sh": "", "bash": "", "zsh": "",
}  # fmt: skip


def launched(command: Command) -> Command:
    """The command that does the work, with the redirects of the one given."""
    while not command.script:
        program = command.program
        if program.rstrip("0123456789.") in ("python", "pypy"):
            program = "python"
        words = [program, *command.argv[1:]]
        name = next((name for name in (" ".join(words[:2]), program) if name in _LAUNCHERS), None)
        if name is None:
            break
        at = len(name.split())
        while at < len(words) and words[at].startswith("-"):
            if (
                words[at] in ("-", "-c", "-n", "-h", "--help", "--version")
                and words[at] not in _LAUNCHERS[name].split()
            ):
                return command  # it runs code of its own, or nothing
            at += 1 + (words[at] in _LAUNCHERS[name].split())
        if at >= len(words):
            break
        inner = from_argv(words[at:])[0]
        inner.redirects = command.redirects
        command = inner
    return command
