"""What each known program prints: what was asked for, a log of its work, or nothing."""

from __future__ import annotations

import os

from sift_cli.commandline.programs import SILENT, listed_role
from sift_cli.core.origin import BY_PRODUCT, PRODUCT, UNKNOWN
from sift_cli.core.patterns import lazy

READERS = frozenset("cat head tail sed nl bat batcat less more awk gawk tac zcat".split())
SEARCHERS = frozenset("grep egrep fgrep zgrep rg ag ack ugrep".split())

# Options before the subcommand that take a value.
_BEFORE_SUBCOMMAND = frozenset(
    "-C -c -n -f -F -R --git-dir --work-tree --namespace --context --kubeconfig --file --filter --dir "
    "--prefix --cwd --workspace --repo --profile -A --app -pl".split()
)
_MORE_TASK_RUNNERS = ("mise", "turbo", "nx", "lerna", "gulp", "grunt")
_WORK_TASK = lazy(
    r"(?!print|show|list|help)(?:.*[-_:])?(?:tests?|build|compile|assemble|check|verify|lint|fmt|format|typecheck"
    r"|tsc|install|ci|e2e|coverage|dev|serve|docs|html|boot(?=[A-Z:]))(?:[-_:A-Z].*)?"
)
_WORK_SCRIPT = lazy(r"(?:build|lint|install|ci)\.sh|.+_(?:test|spec)\.rb|.+\.t")
_VERSIONED = lazy(r"(?:.+-)?(gcc|g\+\+|clang\+\+|clang|pip)-?[\d.]*")
_ASKS = frozenset(
    "--help --version --collect-only --co --fixtures --list --list-tests --listTests --dry-run --showConfig "
    "--show-settings --print-config --diff --list-msgs --listFiles -bench".split()
)
_LOG_DRY_RUNS = ("pip", "uv", "conda", "mamba", "micromamba", "clang-format")  # of downloads, or of findings
_PREPROCESSORS = ("cc", "c++", "gcc", "g++", "clang", "clang++")
# They run a command that stands somewhere among their arguments.
_RUNS_ANOTHER = frozenset(
    "ssh xargs node ruby perl docker.exec docker.run docker.compose podman.exec podman.run "
    "docker-compose.exec docker-compose.run kubectl.exec".split()
)
_MOST_WORDS = 30
# With one of these, the program prints a log in place of its usual product.
_LOG_OPTIONS = {"gh": ("--log",), "curl": ("-O", "--remote-name")}
_NO_PATCH = (
    "--stat", "--shortstat", "--numstat", "--name-", "--check", "--quiet", "--summary", "--raw", "--no-patch",
    "--word-diff", "--color-words", "-s",
)  # fmt: skip


def role_of_command(argv: list[str]) -> str:
    """PRODUCT, BY_PRODUCT, UNKNOWN or SILENT, for a command without its wrappers."""
    if not argv:
        return SILENT
    program, words = _plain_name(argv[0]), subcommand(argv)
    asks = _ASKS.intersection(argv) - ({"--dry-run"} if program in _LOG_DRY_RUNS else set())
    if asks or (program in _PREPROCESSORS and "-E" in argv):
        return PRODUCT
    if listed_role(program) == SILENT and os.path.dirname(argv[0]) not in ("", "/bin", "/usr/bin"):
        return BY_PRODUCT if program == "test" else UNKNOWN  # a project's own script
    if edits_in_place(argv) or (program == "set" and argv[1:]):
        return SILENT
    if program in READERS or program in SEARCHERS:
        return PRODUCT
    if any(word.startswith(_LOG_OPTIONS.get(program, ())) for word in argv):
        return BY_PRODUCT
    return _role_by_name(program, words, argv)


def _role_by_name(program: str, words: list[str], argv: list[str]) -> str:
    for name in (".".join(words[:2]), "".join(words[:1]), "".join(argv[1:2]), ""):
        if role := listed_role(program, name):
            return UNKNOWN if role == SILENT and has_option(argv, "v", "--verbose") else role
    if not _RUNS_ANOTHER.isdisjoint((program, ".".join([program, *words[:1]]))):
        return _role_within(argv)
    return BY_PRODUCT if _does_work(program, words, argv) else UNKNOWN


def _plain_name(path: str) -> str:
    """`gcc` for `arm-none-eabi-gcc-13`, and `jest` for the script in its package."""
    name = os.path.basename(path)
    if "node_modules/" in path:
        return name.partition(".")[0]
    found = _VERSIONED.fullmatch(name[-80:]) if "-" in name or name[-1:].isdigit() else None
    return found[1] if found else name


def _role_within(argv: list[str]) -> str:
    """That of the first known command. An interpreter runs only its first operand."""
    if argv[0].endswith("node") and "--test" in argv:
        return BY_PRODUCT
    starts = [at for at, word in enumerate(argv[:_MOST_WORDS]) if at and not word.startswith("-")]
    if os.path.basename(argv[0]) in ("node", "ruby", "perl"):
        starts = [at for at in starts[:1] if "." in argv[at]]
    elif argv[0] != "xargs":
        starts = starts[1 if argv[0] == "ssh" else 2 :]  # a host or a container may have any name
    for at in starts:
        if _plain_name(argv[at]) in _RUNS_ANOTHER:
            break
        if (role := role_of_command([_plain_name(argv[at]), *argv[at + 1 :]])) != UNKNOWN:
            return BY_PRODUCT if role == BY_PRODUCT else UNKNOWN
    return UNKNOWN


def _does_work(program: str, words: list[str], argv: list[str]) -> bool:
    from sift_cli.commandline.checks import TASK_RUNNERS, check_of

    runs_tasks = program in TASK_RUNNERS or program in _MORE_TASK_RUNNERS
    tasks = words[2:] if words[:1] == ["workspace"] else words[:2]
    if runs_tasks and any(_WORK_TASK.fullmatch(word[:80]) for word in tasks):
        return not has_option(argv, "n") or not program.endswith("make")
    if TASK_RUNNERS.get(program) == "js" and (tool := [word for word in words if word != "exec"]):
        return role_of_command(tool) == BY_PRODUCT or bool(check_of(argv, "/"))
    if argv in (["yarn"], ["bundle"], ["rake"], ["vite"]):
        return True
    if "." in program and _WORK_SCRIPT.fullmatch(program[-80:]):
        return True
    # A script that is named like a test is often a probe, which prints what its author wants to see.
    is_probe = program.endswith(".py") and program != "manage.py"
    return not is_probe and check_of(argv, "/") is not None


def type_printed(argv: list[str]) -> str | None:
    """The content type of a product, where the command leaves no doubt."""
    program, words = os.path.basename(argv[0]), subcommand(argv)
    name = f"{program} {''.join(words[:1])}"
    if not _ASKS.isdisjoint(argv):
        return None
    if name in ("git diff", "hg diff", "svn diff"):
        return None if any(word.startswith(_NO_PATCH) for word in argv) else "diff"
    if program in SEARCHERS or name == "git grep":
        if "--files" in argv or has_option(argv, "l", "--files-with"):
            return "listing"
        return "search" if has_option(argv, "n", "--line-number") and "--json" not in argv else None
    if program == "find":
        return None if any(word.startswith(("-exec", "-printf", "-ls")) for word in argv) else "listing"
    return "listing" if program in ("ls", "tree") or name == "git ls-files" else None


def subcommand(argv: list[str]) -> list[str]:
    """The first operands: `log` and `main` in `git -C api log --oneline main`."""
    pairs = zip(argv[:20], argv[1:], strict=False)
    return [word for before, word in pairs if word[:1] not in "-+" and before not in _BEFORE_SUBCOMMAND][:3]


def has_option(argv: list[str], letter: str, name: str = "\0") -> bool:
    """Whether the short option is there, alone or among others, or a long one that starts with `name`."""
    return any(
        word.startswith(name) or (word[:1] == "-" and word[1:2].isalpha() and letter in word)
        for word in argv[1:]
    )


def edits_in_place(argv: list[str]) -> bool:
    if os.path.basename(argv[0]) not in ("sed", "perl"):
        return False
    return any(
        word.startswith("--in-place") or (word[:1] == "-" and word[1:].lstrip("0Enprsuwz")[:1] == "i")
        for word in argv[1:]
    )
