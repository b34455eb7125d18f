"""What a file's path says about it."""

from __future__ import annotations

import os
from collections.abc import Sequence

from sift_cli.core.patterns import lazy

SOURCE, TEST, DOCS, GENERATED, LOCK = "source", "test", "docs", "generated", "lock file"

_LOCK_ENDINGS = (".lock", "-lock.json", "-lock.yaml", ".lock.json", ".lockfile", "shrinkwrap.json", "go.sum")
_GENERATED_ENDINGS = (
    ".min.js", ".min.mjs", ".min.css", "-min.js", ".js.map", ".mjs.map", ".cjs.map", ".css.map", ".ts.map",
    ".bundle.js", "_pb2.py", "_pb2.pyi", "_pb2_grpc.py", ".pb.go", ".pb.cc", ".pb.h", ".g.dart", ".pyc",
    ".designer.cs", ".tsbuildinfo",
)  # fmt: skip
# `build`, `out` and `target` are missing because projects keep sources in folders of those names too.
GENERATED_FOLDERS = frozenset(
    """.git .hg .svn .next .nuxt .tox .venv .mypy_cache .pytest_cache .ruff_cache __generated__ __pycache__
    bower_components dist htmlcov node_modules site-packages""".split()
)
_TEST = lazy(r"(?:^|[/_.-])(?:tests?|specs?|testdata|fixtures|conftest|e2e)(?:[/_.-]|$)|[a-z]Tests?\.")
_DOCS_ENDINGS = (".md", ".mdx", ".rst", ".adoc")
_DOCS_FOLDERS = frozenset(["doc", "docs", "example", "examples"])
_PATH = lazy(r"(?:[A-Za-z]:[\\/])?[^\s:;=\"'`<>|*?{}]+(?: [^\s:;=\"'`<>|*?{}]+){0,5}")
_BARE_NAMES = ("file", "LICENSE", "README", "CHANGELOG", "NEWS", "COPYING", "AUTHORS", "BUILD")


def suffix(path: str) -> str:
    return os.path.splitext(path)[1].lower()


def looks_like_path(text: str) -> bool:
    """Whether `text` could hardly be anything but the name of a file."""
    if len(text) > 400 or text.startswith("//") or not _PATH.fullmatch(text):
        return False
    _, dot, ending = text.rpartition(".")
    has_suffix = bool(dot) and len(ending) <= 12 and ending.isalnum() and not ending.isdigit()
    in_folder = "/" in text or "\\" in text
    if " " in text:
        first = text.partition(" ")[0]
        is_counter = first.lower() == first.upper() and first[0] not in "./"  # `[7/300]`, or a date
        return (
            not is_counter
            and ("/" in first or "\\" in first)
            and (has_suffix or first.startswith(("./", "/")))
        )
    return has_suffix or text.endswith(_BARE_NAMES) or (in_folder and text.lower() != text.upper())


def roles(paths: Sequence[str]) -> list[str]:
    """What each file is for. Folders that all of them share don't count: the reader chose to look there."""
    paths = [path.replace("\\", "/") for path in paths]
    shared = os.path.commonprefix(paths).rfind("/") + 1
    of_folder: dict[str, str] = {}
    found = []
    for path in paths:
        folder, _, name = path[shared:].rpartition("/")
        if folder not in of_folder:
            of_folder[folder] = _folder_role(folder)
        found.append(_role(name, of_folder[folder]))
    return found


def _folder_role(folder: str) -> str:
    names = folder.split("/")
    if not GENERATED_FOLDERS.isdisjoint(names):
        return GENERATED
    if _TEST.search(folder):
        return TEST
    return SOURCE if _DOCS_FOLDERS.isdisjoint(names) else DOCS


def _role(name: str, folder_role: str) -> str:
    lower = name.lower()
    if lower.endswith(_LOCK_ENDINGS):
        return LOCK
    if lower.endswith(_GENERATED_ENDINGS) or ".generated." in lower:
        return GENERATED
    if folder_role != SOURCE:
        return folder_role
    if lower.endswith(_DOCS_ENDINGS):
        return DOCS
    return TEST if ("test" in lower or "spec" in lower) and _TEST.search(name) else SOURCE
