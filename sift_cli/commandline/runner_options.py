"""Which of a runner's arguments and variables make it run less than everything."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from sift_cli.core.patterns import lazy

# Starts the filter for an option that is in no table here, and so may select tests.
UNKNOWN = "? "

# Options that select tests by their value.
_SELECTS = frozenset(
    "-k -m -t -g -e -R -E -run -skip -pl -C --deselect --ignore --ignore-glob --grep --filter --tests "
    "--testNamePattern --testPathPattern --test-name-pattern --package --test --bin --skip --exclude "
    "--project --prefix --dir --directory --workspace --manifest-path --shard --tag --example -Dtest "
    "--config --cwd".split()
)
_SELECTS_FOR = {
    "pytest": "-c -o", "unittest": "-p", "cargo": "-p", "nox": "-s", "tsc": "-p", "npm": "-w", "pnpm": "-F",
    "gradle": "-x", "make": "-f", "mvn": "-f", "jest": "-c", "vitest": "-c", "docker": "-f",
}  # fmt: skip
_SELECTS_ALONE = frozenset(
    "--lf --last-failed --sw --lib --doc -short --onlyChanged --changed --only-failures".split()
)
# Options that leave the choice of tests alone, with a value and without one.
_SETS = frozenset(
    "--tb --maxfail --color --timeout --durations --junitxml --junit-xml --cov --cov-report --cov-config "
    "--cov-fail-under --dist --numprocesses --capture --show-capture --log-level --log-cli-level --basetemp "
    "--import-mode --rootdir --reporter --reporters --test-reporter --format --jobs --features --target "
    "--test-threads --maxWorkers --workers --testTimeout --seed --verbosity --console --message-format "
    "-timeout -count -tags -parallel -coverprofile -covermode".split()
)
_SETS_FOR = {"pytest": "-n -p -r -W", "go": "-p", "rspec": "-f", "jest": "-w", "tox": "-p", "unittest": "-t"}
_SWITCHES = frozenset(
    "-- -q -v -x -s -l -j -B --quiet --verbose --silent --exitfirst --failfast --bail --no-fail-fast --ff "
    "--failed-first --nf --showlocals --full-trace --no-header --disable-warnings --strict-markers "
    "--cache-clear --no-cov --cov-branch --coverage --no-coverage --no-color --colors --buffer --locals --ci "
    "--run --runInBand --forceExit --detectOpenHandles --no-cache --no-watch --watch --watchAll --all "
    "--passWithNoTests --all-features --all-targets --release --locked --frozen --offline --nocapture "
    "--no-capture --show-output --output-on-failure --parallel --recursive --no-daemon --info --stacktrace "
    "--batch-mode --no-print-directory --keep-going --noinput --keepdb --recreate "
    "-race -cover -json -failfast -DskipTests".split()
)
_SWITCHES_FOR = {
    "unittest": "-f -b -c", "cargo": "--workspace", "jest": "-i -b", "make": "-k", "tox": "-r", "pnpm": "-r",
    "prove": "-r -b", "mvn": "-e -o -U",
}  # fmt: skip
_OPTION_VARIABLES = ("PYTEST_ADDOPTS", "GOFLAGS", "SPEC_OPTS", "MAVEN_ARGS")
_SELECTING_VARIABLE = lazy(
    r"TOXENV|NOXSESSION|SPEC|TESTS?(?:_?(?:NAME|FILE|CASE|ARG|OPT)S?)?|\w*(?:ONLY|FILTER|GREP|PATTERN|SKIP)\w*"
)


def from_variables(assignments: Sequence[str]) -> tuple[list[str], list[str]]:
    """The options that variables add, and the assignments that select tests."""
    pairs = [word.partition("=")[::2] for word in assignments]
    options = [word for name, value in pairs if name in _OPTION_VARIABLES for word in value.split()]
    return options, [f"{name}={value}" for name, value in pairs if _SELECTING_VARIABLE.fullmatch(name[:80])]


def arguments(program: str, words: list[str]) -> tuple[list[str], list[str]]:
    """The operands, and the options that select tests or may do so."""
    own_sets, own_selects, own_switches = (
        set(table.get(program, "").split()) for table in (_SETS_FOR, _SELECTS_FOR, _SWITCHES_FOR)
    )
    selects = (_SELECTS - own_switches - own_sets) | own_selects
    valued = selects | _SETS | own_sets
    switches = _SWITCHES | own_switches
    operands, filters = [], []
    waiting = ""
    for word in _separated(words, valued, switches):
        name, equals, value = word.partition("=")
        if waiting and not word.startswith("-"):
            name, equals, value = waiting, "=", word
        waiting = name if name in valued and not equals else ""
        if name in selects and equals:
            filters.append(f"{name} {value}")
        elif name in _SELECTS_ALONE:
            filters.append(name)
        elif not name.startswith("-"):
            operands += [] if word.isdigit() else [word]
        elif name not in valued and name not in switches:
            filters.append(UNKNOWN + word)
    return operands, filters


def _separated(words: list[str], valued: frozenset[str], switches: frozenset[str]) -> Iterator[str]:
    """`-xmfast` becomes `-x` and `-m=fast`."""
    known = valued | switches | _SELECTS_ALONE
    for word in words:
        if word[:1] != "-" or word[:2] == "--" or word.partition("=")[0] in known:
            yield word
            continue
        for at, letter in enumerate(word[1:], 2):
            if f"-{letter}" in valued:
                yield f"-{letter}={word[at:]}".removesuffix("=")
                break
            if f"-{letter}" not in switches and not letter.isdigit():
                yield word
                break
