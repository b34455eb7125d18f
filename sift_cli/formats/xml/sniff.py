"""Tell XML data from XML settings, and both from other text in angle brackets."""

from __future__ import annotations

from sift_cli.core.detect import Sample
from sift_cli.core.errors import MalformedError
from sift_cli.core.patterns import lazy
from sift_cli.formats.html.headers import headers_end
from sift_cli.formats.xml.tree import Document

_ROOT = lazy(
    r"(?s)(?:\s++|<\?.*?\?>|<!--.*?-->|<!DOCTYPE(?:[^>\[]|\[[^\]]*+\])*+>)*+<([^\W\d][\w.:-]*+)[\s>]"
)
_SUFFIXES = frozenset(["", ".txt", ".out", ".xml", ".rss", ".atom", ".trx", ".gpx", ".kml", ".opml", ".svg"])
_SETTINGS = frozenset(
    """project configuration config settings beans manifest plist web-app web-fragment server context module
    ruleset resources package persistence properties phpunit fontconfig busconfig policyconfig policymap
    toolchains assembly ivy-module mapper layout schema stylesheet domain service zone suite""".split()
)
_FEWEST_TAGS = 12


def root_name(text: str) -> str:
    root = _ROOT.match(text, headers_end(text))
    return root[1].rpartition(":")[2] if root else ""


def is_settings(text: str) -> bool:
    name = root_name(text).lower()
    return (name in _SETTINGS or name.endswith(("config", "configuration", "settings"))) and "</" in text


def is_data(sample: Sample) -> bool:
    text = sample.text
    name = root_name(text)
    if not name or is_settings(text):
        return False
    if text.startswith(("<?xml ", "<!DOCTYPE "), headers_end(text)):
        return True
    if sample.suffix not in _SUFFIXES or name == "template":
        return False
    try:
        document = Document(text)
    except MalformedError:
        return False
    # Tools wrap plain output in a tag or two.
    root = document.roots[0]
    is_dense = text.count("<") * 400 > len(text) or name.startswith("testsuite")
    return (
        is_dense
        and bool(root.children)
        and root.end > len(text) / 2
        and text.count("<", root.start) > _FEWEST_TAGS
    )
