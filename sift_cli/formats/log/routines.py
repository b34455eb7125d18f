"""Routine lines that no verb gives away, and that are known by their whole shape instead."""

from __future__ import annotations

from itertools import compress, count, takewhile

from sift_cli.core.patterns import lazy
from sift_cli.formats.log import kinds as k
from sift_cli.formats.log.reading import Learned, Reading

_SIZE = r"[\d.,]+ (?:[kKM]i?B|B|bytes)"
_ASSET = lazy(rf"(?:ESM |CJS |DTS )?\S+\.\w+ +{_SIZE}(?: │ (?:gzip|map): +{_SIZE})*")
_STORY_STEP = lazy(r"(?:Given|When|Then|And|But|Scenario:) .* # \S+:\d+")
_MODULE = lazy(
    rf"\.\.?/\S+ (?:\[\d+\] )?{_SIZE}(?: [\[{{][\w ]+[\]}}])+|\[(?:no exports used|used exports unknown)\]"
    r"|\+ \d+ modules?|(?:cjs|harmony) [a-z ]+ (?:\S+ )?(?:\[\d+\] )?\S+ [\d:-]+"
)
_SET_UP_BY_TOX = lazy(
    r"\.pkg\S*: \w+> .*|\S+: (?:install_package\w*> |exit (?:0|None) \(|find interpreter for "
    r"|proposed PythonInfo|create virtual environment via |add (?:seed packages via|activators for) ).*"
)
# By a word that the log must have often for the shape to be tried.
_SHAPES = {
    "Conf": (k.INSTALL, lazy(r"(?:Inst|Conf) \S+ (?:\[\S+\] )?\([^()]*\)(?: \[[^\[\]]*\])?")),  # APT
    "Locking": (k.INSTALL, lazy(r"- Locking \S+ \(\S+\)")),  # Composer
    "Restored": (k.INSTALL, lazy(r"Restored \S+proj \(in [\d.]+ \w+\)\.")),  # .NET
    "verbose": (k.BOILERPLATE, lazy(r"npm (?:verbose (?!exit)[a-z]+ +\S+(?: \S+)?|info using \S+)")),
    "timeout": (  # CTest
        k.BOILERPLATE,
        lazy(r"test \d+|\d+: (?:Test command: .*|Working Directory: \S+|Test timeout computed to be: \d+)"),
    ),
    "created": (k.BUILD_STEP, lazy(r"created \S+ in [\d.]+m?s|(?:\S+, )*\S+ → (?:\S+, )*\S+\.\.\.")),
    "gzip": (k.BUILD_STEP, _ASSET),
    "ESM": (k.BUILD_STEP, _ASSET),
    "built": (k.BUILD_STEP, _MODULE),  # webpack
    "->": (k.STEP, lazy(r"(?=\S++ -> )(?:\S*/)?([^\s/]+)\.\w+ -> \S*/\1\.\w+")),  # Babel
    "K": (k.PROGRESS, lazy(r"\d+K[ .,]{50,}\d+% +[\d.]+[KMG][ =][\dhms.]+")),  # Wget
    "Auto-merging": (k.MERGED, lazy(r"Auto-merging \S+")),
    "config.status": (k.BUILD_STEP, lazy(r"config\.status: creating \S+")),
    "loading": (k.BUILD_STEP, lazy(r"\[(?:loading \S+|parsing \w+ \S+|checking \S+|wrote \S+)\]")),  # javac
    "TSFILE": (k.BUILD_STEP, lazy(r"TSFILE: \S+")),
    **dict.fromkeys("ar", (k.BUILD_STEP, lazy(r"[ar] - \S+\.o"))),  # an archiver adds or replaces
    "mv": (k.BUILD_STEP, lazy(r"mv -f \S*\.deps/\S+\.Tpo \S+")),  # Automake
    "s": (k.PASSED, lazy(r"[^\s#][^#]*#\S.* = [\d.]+ s = \.")),  # Minitest
    ".pkg": (k.BOILERPLATE, _SET_UP_BY_TOX),
    "Given": (k.STEP, _STORY_STEP),
    "skipping": (k.SKIPPED, lazy(r"skipping: \[[^\]]+\](?: => \(item=\S+\))?")),  # Ansible
}
_LONG_LIST = 40
_INSTALLED, _INSTALLED_COUNT = "Installed", lazy(r"Installed \d+ packages in ")
_ADDED, _REMOVED = lazy(r" \+ [\w.-]+==\S+"), " - "
_MERGED, _MERGE_REACH = ("Fast-forward", "Merge made by the "), 200
_FILE_STAT, _CREATED = lazy(r" (?!.*=>)[^\s|]*/[^|]*\| +(?:\d+(?: [+-]*)?|Bin .*)"), " create mode "
_COMMITTED = lazy(r"(?m)^\[[^\]\n]+ [0-9a-f]{7,}\] .*\n(?: (?:Author|Date): .*\n)* \d+ files changed")
_OPEN = (k.PLAIN, k.FRAME, k.TROUBLE)
_FEWEST_ALIKE = 4
_FEWEST_ASSETS = 20  # fewer are a build's result


def known_shapes(log: Reading) -> Learned:
    found = {}
    words = sorted(log.frequent.intersection(_SHAPES))
    unknown = log.rows_of(*_OPEN) if words else []
    texts = list(map(str.strip, map(log.bodies.__getitem__, unknown)))
    for word in words:
        kind, shape = _SHAPES[word]
        rows = list(compress(unknown, map(shape.fullmatch, texts)))
        if kind != k.PASSED:  # a test's name may be about errors
            rows = [row for row in rows if log.alarms.intersection(log.words_of(row)) <= {word}]
        if len(rows) >= (_FEWEST_ASSETS if shape is _ASSET else _FEWEST_ALIKE):
            found.update(dict.fromkeys(rows[1:] if shape is _ASSET else rows, kind))
    return found


def added_packages(log: Reading) -> Learned:
    """uv's list of them. One that replaces another version stays, under the line that removes that."""
    bodies = log.bodies
    if _INSTALLED not in log.all_words or "==" not in log.text:
        return {}
    start = next(compress(count(), map(_INSTALLED_COUNT.match, bodies)), len(bodies))
    rows = [row for row in range(start + 1, len(bodies)) if _ADDED.fullmatch(bodies[row])]
    rows = [row for row in rows if not bodies[row - 1].startswith(_REMOVED)]
    return dict.fromkeys(rows, k.INSTALL)


def committed_files(log: Reading) -> Learned:
    """The many files that a commit added. Those at the top, and those deleted or renamed, stay."""
    if "mode" not in log.frequent or not _COMMITTED.search(log.text):
        return {}
    rows = [row for row, body in enumerate(log.bodies) if body.startswith(_CREATED) and "/" in body]
    return dict.fromkeys(rows, k.MERGED) if len(rows) >= _LONG_LIST else {}


def merged_files(log: Reading) -> Learned:
    """The many files that a merge brought in. Those at the top, and those deleted or renamed, stay."""
    bodies = log.bodies
    start = next((row for row, body in enumerate(bodies[:_MERGE_REACH]) if body.startswith(_MERGED)), None)
    if start is None:
        return {}
    listed = list(takewhile(lambda row: bodies[row].startswith(" "), range(start + 1, len(bodies))))
    found = {row: k.MERGED for row in listed if _FILE_STAT.fullmatch(bodies[row])}
    if len(found) < _LONG_LIST:
        return {}
    return found | {row: k.BOILERPLATE for row in listed if bodies[row].startswith(_CREATED)}
