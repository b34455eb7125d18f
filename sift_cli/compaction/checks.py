"""Which commands run tests or a build, and how much of the project each one covers."""

from __future__ import annotations

import os
from collections import namedtuple

from sift_cli.core.patterns import lazy

TEST, BUILD = "test", "build"
# The family of `make test` and its like, which may start any runner.
_ANY = "project"

# A green run answers for red ones of its family. `targets` are absolute; `filters` narrow it otherwise.
Check = namedtuple("Check", "kind family folder targets filters")

_FAMILIES = {
    "python": "pytest, py.test, unittest discover, unittest, nose2, tox, nox, hatch test, manage.py test",
    "js": "jest, vitest run, vitest, mocha, ava, node --test, bun test, deno test, ng test",
    "playwright": "playwright test",
    "cypress": "cypress run",
    "cargo": "cargo test, cargo t, cargo nextest run",
    "go": "go test, gotestsum",
    "ruby": "rspec, rails test",
    "php": "phpunit, pest, artisan test",
    "cmake": "ctest",
    "bats": "bats",
    "perl": "prove",
    **{tool: f"{tool} test" for tool in "dotnet swift mix bazel dart flutter meson stack cabal sbt".split()},
    "zig": "zig build test, zig test",
}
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
    "--notest --init --watch --watchAll".split()
)
_LISTING_OPTIONS = {
    "make": "-n -q -v", "just": "-n -l", "tox": "-l -a list config", "nox": "-l", "ctest": "-N",
    "tsc": "-v -w", "ninja": "-n -t clean", "vitest": "list watch", "go": "-c -n", "cargo": "--no-run",
}  # fmt: skip
# Options that select tests, with a value and without one.
_SELECTS = frozenset(
    "-k -m -t -g -e -R -E -run -skip -pl -C --deselect --ignore --ignore-glob --grep --filter --tests "
    "--testNamePattern --testPathPattern --test-name-pattern --package --test --bin --skip --exclude "
    "--project --prefix --dir --directory --workspace --manifest-path --shard --tag --example -Dtest".split()
)
_SELECTS_ALONE = frozenset(
    "--lf --last-failed --sw --lib --doc -short --onlyChanged --changed --only-failures".split()
)
_SELECTS_FOR = {
    "cargo": "-p",
    "unittest": "-s -p",
    "nox": "-s",
    "tsc": "-p",
    "npm": "-w",
    "pnpm": "-F",
    "gradle": "-x",
}
_TAKES_VALUE = frozenset(
    "-n -p -c -o -r -W -f --tb --maxfail --color --timeout --durations --junitxml --cov-report --dist "
    "--rootdir --config --reporter --format --jobs --features --target --test-threads "
    "-timeout -count -tags".split()
)
_WHOLE = frozenset(". ... test tests spec".split())


def check_of(argv: list[str], folder: str) -> Check | None:
    if not argv:
        return None
    program = os.path.basename(argv[0])
    words = [program, *(word for word in argv[1:] if not word.startswith("+"))]
    idle = _RUNS_NOTHING.union(_LISTING_OPTIONS.get(program, "").split())
    if not idle.isdisjoint(words[1:]):
        return None
    for length in (3, 2, 1):
        if runner := _RUNNERS.get(" ".join(words[:length])):
            operands, filters = _arguments(program, words[length:])
            if program in ("tox", "nox") and any(map(_NOT_TESTS.search, filters)):
                return None
            if program == "go" and not any(operand.endswith("...") for operand in operands):
                filters.append("one package")
            return _check(*runner, folder, operands, filters)
    if program in TASK_RUNNERS:
        return _task_check(program, words[1:], folder)
    if _TEST_SCRIPT.fullmatch(program) and argv[0] not in ("test", "/bin/test", "/usr/bin/test"):
        return _check(TEST, _ANY, folder, *_arguments(program, words[1:]))
    if program.endswith(".py") and (program.startswith("test_") or program.endswith("_test.py")):
        return _check(TEST, "python", folder, argv[:1], argv[1:])
    return None


def _task_check(program: str, words: list[str], folder: str) -> Check | None:
    family = TASK_RUNNERS[program]
    operands, filters = _arguments(program.removesuffix("w"), words)
    filters += [word for word in operands if "=" in word]
    tasks = [word for word in operands if "=" not in word and word not in ("run", "run-script")]
    if family == "js":
        if tasks and (runner := check_of(words[words.index(tasks[0]) :], folder)) and tasks[0] != "build":
            return runner  # `yarn jest`
        tasks, operands = tasks[:1], tasks[1:]
    else:
        operands = []
    skips_tests = any(word.startswith(("-DskipTests", "-Dmaven.test.skip")) for word in words)
    for task in tasks:
        if _TEST_TASK.fullmatch(task) and not _NOT_TESTS.search(task) and not skips_tests:
            # `test:e2e` is a suite of its own, which `test` may not run.
            suite = (
                f"{family} {task}" if task.strip("abcdefghijklmnopqrstuvwxyz") or task == "check" else family
            )
            return _check(TEST, suite, folder, operands, filters)
    builds = [task for task in tasks if _BUILD_TASK.fullmatch(task) or (family, task) == ("jvm", "install")]
    if family == "jvm" and builds and not skips_tests and builds[-1] in ("build", "package", "install"):
        return _check(TEST if "-x test" not in filters else BUILD, family, folder, [], filters)
    if builds or (not tasks and program.endswith("make")):
        return _check(BUILD, f"{family} {builds[0]}" if family == "js" else family, folder, operands, filters)
    return None


def _arguments(program: str, words: list[str]) -> tuple[list[str], list[str]]:
    """The operands, and the options that select tests."""
    selects = _SELECTS.union(_SELECTS_FOR.get(program, "").split())
    if program == "cargo":
        selects -= {"--workspace"}
    operands, filters = [], []
    remaining = iter(words)
    for word in remaining:
        name, equals, value = word.partition("=")
        if name in selects:
            value = value if equals else next(remaining, "")
            if (name, value.rstrip("/")) not in (("-s", "tests"), ("-s", "test"), ("-s", ".")):
                filters.append(f"{name} {value}")
        elif word in _SELECTS_ALONE or word[:2] == "-k":
            filters.append(word)
        elif word in _TAKES_VALUE:
            next(remaining, "")
        elif not word.startswith("-") and not word.isdigit():
            operands.append(word)
    return operands, filters


def _check(kind: str, family: str, folder: str, operands: list[str], filters: list[str]) -> Check:
    targets = []
    for operand in operands:
        path = operand.removesuffix("/...").replace("::", "/").replace(".py", "")
        if family == "python" and "/" not in path and path != ".":
            path = path.replace(".", "/")  # a module's name
        whole = os.path.normpath(path) in _WHOLE
        targets.append(folder if whole else os.path.normpath(os.path.join(folder, path)))
    return Check(kind, family, folder, sorted(set(targets)) or [folder], sorted(set(filters)))


def covers(green: Check, red: Check) -> bool:
    """Whether everything that `red` ran has now run again."""
    if green.kind != red.kind and not (green.kind == TEST and red.family in _COMPILED | {_ANY}):
        return False
    # Some tests picked by hand are taken to be part of the project's own suite.
    picked = red.kind == TEST and (red.filters or red.targets != [red.folder])
    if green.family != red.family and not (green.family == _ANY and green.kind == TEST and picked):
        return False
    if green.folder != red.folder and red.family not in ("python", "go"):
        return False
    return set(green.filters) <= set(red.filters) and all(
        any((target + "/").startswith(wider.rstrip("/") + "/") for wider in green.targets)
        for target in red.targets
    )
