"""See through programs that only start another: `uv run pytest`, `python -m pytest`, `npx jest`."""

from __future__ import annotations

from sift_cli.commandline.line import Command, from_argv

_UV = (
    "--with --with-requirements --python -p --extra --group --env-file --from --package --project --directory"
)
_CONDA = "-n -p --name --cwd"
_SIFT = "-q --query -t --type -b --budget --keep --path --stash-dir --tokenizer"
# Each launcher's words, and its options that take a value.
_LAUNCHERS = {
    "uv run": _UV, "uvx": _UV, "sift run": _SIFT, "python": "-W -X", "coverage run": "--source --rcfile",
    "poetry run": "", "pipenv run": "", "pdm run": "", "hatch run": "", "rye run": "", "pipx run": "--spec",
    "pixi run": "-e", "conda run": _CONDA, "micromamba run": _CONDA, "xvfb-run": "-s",
    "npx": "-p --package", "bunx": "", "npm exec": "", "pnpm exec": "", "pnpm dlx": "", "yarn exec": "",
    "bundle exec": "", "cross-env": "", "php": "-d", "sh": "", "bash": "", "zsh": "",
}  # fmt: skip
_CHANGES_FOLDER = ("--directory", "--chdir", "--cwd", "-C", "--workspace")


def lead_of(command: Command, inner: Command) -> list[str]:
    """The words before the command that `launched` found: assignments, wrappers and launchers."""
    return command.words[: len(command.words) - len(inner.argv)]


def folders_in(lead: list[str]) -> list[str]:
    """Where `uv run --directory api` or `env -C api` goes first."""
    folders = []
    for word, following in zip(lead, [*lead[1:], ""], strict=False):
        name, equals, value = word.partition("=")
        if name in _CHANGES_FOLDER:
            folders.append(value if equals else following)
    return folders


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
