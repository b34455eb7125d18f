"""Which commands run tests or a build, and how much of the project each one covers."""

from __future__ import annotations

import os
from collections import namedtuple
from collections.abc import Sequence

from sift_cli.commandline.runner_options import UNKNOWN, arguments, from_variables
from sift_cli.core.patterns import lazy

TEST, BUILD = "test", "build"
# The family of `make test` and its like, which may start any runner.
_ANY = "project"

# A green run answers for red ones of its family. `targets` are absolute; `filters` narrow it otherwise.
Check = namedtuple("Check", "kind family folder targets filters")

_FAMILIES = {
    "pytest": "pytest, py.test",
    "unittest": "unittest discover, unittest, nose2",
    "django": "manage.py test",
    "python": "tox, nox, hatch test",
    "vitest": "vitest run, vitest",
    "node": "node --test",
    **{tool: tool for tool in ("jest", "mocha", "ava")},
    **{tool: f"{tool} test" for tool in ("bun", "deno", "ng")},
    "playwright": "playwright test",
    "cypress": "cypress run",
    "cargo": "cargo test, cargo t, cargo nextest run",
    "go": "go test, gotestsum",
    "rspec": "rspec",
    "rails": "rails test",
    "php": "phpunit, pest, artisan test",
    "cmake": "ctest",
    "bats": "bats",
    "perl": "prove",
    **{tool: f"{tool} test" for tool in "dotnet swift mix bazel dart flutter meson stack cabal sbt".split()},
    "zig": "zig build test, zig test",
}
# The other families whose tests a family runs. It doesn't hold the other way round.
_INCLUDES = {
    "pytest": ("unittest",),
    "python": ("pytest", "unittest", "django"),
    "js": ("jest", "vitest", "mocha", "ava", "node", "bun", "ng"),
}
_PYTHON = ("python", *_INCLUDES["python"])
_BUILDERS = {
    "cargo": "cargo build, cargo b, cargo check",
    "go": "go build",
    "tsc": "tsc",
    "bundler": "vite build, next build, webpack",
    "ninja": "ninja, cmake --build, meson compile",
    "package": "build, uv build, poetry build",
    "mix": "mix compile",
    **{tool: f"{tool} build" for tool in "dotnet swift bazel stack cabal zig docker".split()},
}
_RUNNERS = {
    words: (kind, family)
    for kind, table in ((TEST, _FAMILIES), (BUILD, _BUILDERS))
    for family, listed in table.items()
    for words in listed.split(", ")
}
# Programs that run named tasks.
TASK_RUNNERS = {
    **dict.fromkeys("make gmake just task rake composer".split(), _ANY),
    **dict.fromkeys("npm pnpm yarn bun".split(), "js"),
    **dict.fromkeys("mvn mvnw gradle gradlew".split(), "jvm"),
}
_COMPILED = frozenset("cargo go jvm dotnet swift mix bazel stack cabal zig".split())
_TEST_TASK = lazy(r"(?:run[-_]?|unit[-_]?)?(?:t|tests?|check|spec|verify)|tests?[-_:].+|.+[-_:]tests?")
_TEST_SCRIPT = lazy(r"(?:run[-_]?)?tests?(?:\.(?:sh|py))?")
_BUILD_TASK = lazy(r"(?:build|compile|typecheck)(?:[-_:].+)?|all|assemble|package")
_NOT_TESTS = lazy(r"lint|format|fmt|docs?|style|type|mypy|ruff|flake8|clean|watch|setup|install")

_RUNS_NOTHING = frozenset(
    "-h --help --version -V --collect-only --co --fixtures --markers --setup-plan --setup-only --dry-run "
    "--just-print --list --listTests --list-tests -list --show-only --listenvs --showconfig --showConfig "
    "--notest --init --watch --watchAll --collectonly --funcargs --fixtures-per-test --cache-show "
    "--setupplan --setuponly".split()
)
_LISTING_OPTIONS = {
    "make": "-n -q -v", "just": "-n -l", "tox": "-l -a list config", "nox": "-l", "ctest": "-N",
    "tsc": "-v -w", "ninja": "-n -t clean", "vitest": "list watch", "go": "-c -n", "cargo": "--no-run",
}  # fmt: skip
# Folders that usually hold all of a project's tests.
_SUITES = ("test", "tests", "spec")


def check_of(argv: list[str], folder: str, assignments: Sequence[str] = ()) -> Check | None:
    options, selected = from_variables(assignments)
    check = _command_check([*argv, *options], folder) if argv else None
    if check is None:
        return None
    filters = sorted({*check.filters, *selected})
    if check.family == "python" and any(_NOT_TESTS.search(text) for text in filters if text[0] != UNKNOWN[0]):
        return None
    return check._replace(filters=filters)


def _command_check(argv: list[str], folder: str) -> Check | None:
    program = os.path.basename(argv[0])
    words = [program, *(word for word in argv[1:] if not word.startswith("+"))]
    idle = _RUNS_NOTHING.union(_LISTING_OPTIONS.get(program, "").split())
    if program in ("ctest", "mvn", "mvnw"):
        idle -= {"-V"}  # there it only says more
    if not idle.isdisjoint(words[1:]):
        return None
    for length in (3, 2, 1):
        if runner := _RUNNERS.get(" ".join(words[:length])):
            operands, filters = arguments(program, words[length:])
            if program == "go" and not any(operand.endswith("...") for operand in operands):
                filters.append("one package")
            return _check(*runner, folder, operands, filters)
    if program in TASK_RUNNERS:
        return _task_check(program, words[1:], folder)
    if _TEST_SCRIPT.fullmatch(program) and argv[0] not in ("test", "/bin/test", "/usr/bin/test"):
        return _check(TEST, _ANY, folder, *arguments(program, words[1:]))
    if program.endswith(".py") and (program.startswith("test_") or program.endswith("_test.py")):
        return _check(TEST, "unittest", folder, argv[:1], argv[1:])
    return None


def _task_check(program: str, words: list[str], folder: str) -> Check | None:
    family = TASK_RUNNERS[program]
    operands, filters = arguments(program.removesuffix("w"), words)
    filters += [word for word in operands if "=" in word]
    tasks = [word for word in operands if "=" not in word and word not in ("run", "run-script")]
    if family != "js":
        return _named_tasks_check(program, tasks, words, folder, [], filters)
    at = words.index(tasks[0]) if tasks else len(words)
    if tasks and tasks[0] not in ("build", *TASK_RUNNERS) and (runner := _command_check(words[at:], folder)):
        # `yarn jest`, or `pnpm --filter web jest`
        return runner._replace(filters=runner.filters + arguments(program, words[:at])[1])
    return _named_tasks_check(program, tasks[:1], words, folder, tasks[1:], filters)


def _named_tasks_check(
    program: str, tasks: list[str], words: list[str], folder: str, operands: list[str], filters: list[str]
) -> Check | None:
    family = TASK_RUNNERS[program]
    skips_tests = any(word.startswith(("-DskipTests", "-Dmaven.test.skip")) for word in words)
    if not skips_tests and (suite := _suite(family, tasks)):
        return _check(TEST, suite, folder, operands, filters)
    builds = [task for task in tasks if _BUILD_TASK.fullmatch(task) or (family, task) == ("jvm", "install")]
    if family == "jvm" and builds and not skips_tests and builds[-1] in ("build", "package", "install"):
        return _check(TEST if "-x test" not in filters else BUILD, family, folder, [], filters)
    if builds or (not tasks and program.endswith("make")):
        return _check(BUILD, f"{family} {builds[0]}" if family == "js" else family, folder, operands, filters)
    return None


def _suite(family: str, tasks: list[str]) -> str | None:
    """`test:e2e` is a suite of its own, which `test` may not run."""
    for task in tasks:
        if _TEST_TASK.fullmatch(task) and not _NOT_TESTS.search(task):
            return family if task.isalpha() and task.islower() and task != "check" else f"{family} {task}"
    return None


def _check(kind: str, family: str, folder: str, operands: list[str], filters: list[str]) -> Check:
    targets = {_target(family, folder, operand) for operand in operands}
    filters = [text for text in filters if kind == TEST or not text.startswith(UNKNOWN)]
    return Check(kind, family, folder, sorted(targets) or [folder], sorted(set(filters)))


def _target(family: str, folder: str, operand: str) -> str:
    path = operand.removesuffix("...").replace("::", "/").replace(".py", "")
    if family in _PYTHON and "/" not in path and path.strip("."):
        path = path.replace(".", "/")  # a module's name
    return os.path.normpath(os.path.join(folder, path))


def covers(green: Check, red: Check, failing: Sequence[str] = ()) -> bool:
    """Whether everything that `red` ran has now run again.

    `failing` is all of its failures, if they are known. They can show that `tests` was enough.
    """
    if green.kind != red.kind and not (green.kind == TEST and red.family in _COMPILED | {_ANY}):
        return False
    if red.family not in (green.family, *_INCLUDES.get(green.family, ())):
        # Some tests picked by hand are taken to be part of the project's own suite.
        picked = any(not text.startswith(UNKNOWN) for text in red.filters) or not _is_suite(red)
        if not (green.family == _ANY and green.kind == red.kind == TEST and picked):
            return False
    if green.folder != red.folder and red.family not in (*_PYTHON, "go"):
        return False
    if not set(green.filters) <= set(red.filters):
        return False
    if _within(red.targets, green):
        return True
    places = [_target(red.family, red.folder, _place(name)) for name in failing]
    return bool(places) and green.folder == red.folder and _is_suite(green) and _within(places, green)


def _is_suite(check: Check) -> bool:
    suites = [check.folder, *(os.path.join(check.folder, name) for name in _SUITES)]
    return any(target in suites for target in check.targets)


def _within(targets: list[str], check: Check) -> bool:
    wider = tuple(os.path.join(target, "") for target in check.targets)
    return all(f"{target}/".startswith(wider) for target in targets)


def _place(name: str) -> str:
    """A failing test's name starts with its file, or for unittest ends with its module in brackets."""
    first, _, rest = name.partition(" ")
    return rest[1:-1] if first.isidentifier() and rest[:1] + rest[-1:] == "()" else first
