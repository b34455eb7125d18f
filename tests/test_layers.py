"""Imports point toward the core, and never in a circle. Those inside functions count too."""

import ast
import re
from graphlib import TopologicalSorter

from support import ROOT

PACKAGE = ROOT / "sift_cli"
LAYERS = (
    "core formats stash settings stats engine commandline process calls conversation requests api "
    "install hosts proxy replay agents cli __init__ __main__"
).split()
HOST_NAMES = re.compile(
    r"claude.?code|(?<!backend-api/)codex|opencode|\bdsh\b|deepseek|gemini.cli|^pi$", re.IGNORECASE
)
MODULES = {
    ".".join(path.relative_to(PACKAGE).with_suffix("").parts).removesuffix(".__init__"): ast.parse(
        path.read_bytes()
    )
    for path in PACKAGE.rglob("*.py")
}


def imports(tree):
    """The modules that are imported at run time."""
    for node in ast.iter_child_nodes(tree):
        if isinstance(node, ast.ImportFrom) and f"{node.module}.".startswith("sift_cli."):
            package = node.module.removeprefix("sift_cli").lstrip(".")
            for name in (f"{package}.{alias.name}".lstrip(".") for alias in node.names):
                yield name if name in MODULES else package or "__init__"
        elif not (isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING"):
            yield from imports(node)


def layer(module):
    return LAYERS.index(module.partition(".")[0])


def test_imports_point_toward_the_core():
    edges = [(name, other) for name, tree in MODULES.items() for other in imports(tree)]
    assert len(edges) > 500
    assert [(name, other) for name, other in edges if layer(other) > layer(name)] == []


def test_there_is_no_cycle():
    graph = {name: set(imports(tree)) - {name} for name, tree in MODULES.items()}
    assert set(TopologicalSorter(graph).static_order()) == set(MODULES)


def test_only_the_hosts_own_packages_name_them_in_code():
    """Comments, docstrings and the manual's examples may."""
    named = []
    for name, tree in MODULES.items():
        prose = {id(node.value) for node in ast.walk(tree) if isinstance(node, ast.Expr)}
        for node in ast.walk(tree) if not name.startswith(("hosts", "agents", "cli.manual.examples")) else ():
            word = getattr(node, "id", None) or getattr(node, "value", None) or getattr(node, "module", None)
            if isinstance(word, str) and id(node) not in prose and HOST_NAMES.search(word):
                named.append((name, word[:60]))
    assert named == []
