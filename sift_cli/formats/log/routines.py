"""Routine lines that no verb gives away, and that are known by their whole shape instead."""

from __future__ import annotations

from sift_cli.core.patterns import lazy
from sift_cli.formats.log import kinds as k
from sift_cli.formats.log.reading import CROWD, Reading

_SIZE = r"[\d.,]+ (?:[kKM]i?B|B|bytes)"
_ASSET = lazy(rf"(?:ESM |CJS |DTS )?\S+\.\w+ +{_SIZE}(?: │ (?:gzip|map): +{_SIZE})*")
_STORY_STEP = lazy(r"(?:Given|When|Then|And|But|Scenario:) .* # \S+:\d+")
_MODULE = lazy(
    rf"\.\.?/\S+ (?:\[\d+\] )?{_SIZE}(?: [\[{{][\w ]+[\]}}])+|\[(?:no exports used|used exports unknown)\]"
    r"|(?:cjs|harmony) [a-z ]+ (?:\S+ )?(?:\[\d+\] )?\S+ [\d:-]+"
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
    "->": (
        k.STEP,
        lazy(r"(?=\S++ -> )(?:\S*/)?([^\s/]+)\.\w+ -> \S*/\1\.\w+"),
    ),  # a source and its output
    "mv": (k.BUILD_STEP, lazy(r"mv -f \S*\.deps/\S+\.Tpo \S+")),  # Automake
    "s": (k.PASSED, lazy(r"\S+#\S.* = [\d.]+ s = \.")),  # Minitest
    "Given": (k.STEP, _STORY_STEP),
    "skipping": (k.SKIPPED, lazy(r"skipping: \[[^\]]+\](?: => \(item=\S+\))?")),  # Ansible
}
_OPEN = (k.PLAIN, k.FRAME, k.TROUBLE)
_FEWEST_ASSETS = 20  # fewer are a build's result


def known_shapes(log: Reading) -> dict[int, str]:
    found = {}
    for word in sorted(log.frequent.intersection(_SHAPES)):
        kind, shape = _SHAPES[word]
        rows = [row for row in log.rows_of(*_OPEN) if shape.fullmatch(log.bodies[row].strip())]
        rows = [row for row in rows if log.alarms.intersection(log.words_of(row)) <= {word}]
        if len(rows) >= (_FEWEST_ASSETS if shape is _ASSET else CROWD):
            found.update(dict.fromkeys(rows[1:] if shape is _ASSET else rows, kind))
    return found
