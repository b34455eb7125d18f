"""The child process that runs tree-sitter: source on stdin, its parts in `marshal` form on stdout.

Its arguments are a limit in seconds of processor time, and the grammars to try.
"""

from __future__ import annotations

import gc
import marshal
import os
import re
import sys

from tree_sitter import Node, Tree
from tree_sitter_language_pack import get_parser

# One table serves every grammar, since they agree on what a name means where they share it.
_KINDS = {
    "function": """function_definition function_declaration function_expression function_item arrow_function
        generator_function generator_function_declaration method_definition method_declaration method
        singleton_method constructor_declaration compact_constructor_declaration secondary_constructor
        destructor_declaration operator_declaration conversion_operator_declaration local_function_statement
        init_declaration deinit_declaration accessor_declaration getter setter computed_property
        willset_didset_block static_initializer class_static_block anonymous_initializer func_literal
        closure_expression lambda_expression lambda_literal anonymous_function anonymous_method_expression
        do_block macro_definition preproc_function_def""",
    "type": """class class_definition class_declaration abstract_class_declaration class_specifier module
        interface_declaration enum_declaration type_alias_declaration type_spec record_declaration
        struct_declaration trait_declaration object_declaration protocol_declaration struct_item enum_item
        union_item trait_item impl_item type_item mod_item struct_specifier enum_specifier union_specifier""",
    "data": """list dictionary set tuple array object hash literal_value array_expression array_initializer
        initializer_list initializer_expression array_creation_expression collection_expression array_literal
        dictionary_literal string_array string concatenated_string template_string string_literal
        raw_string_literal verbatim_string_literal multi_line_string_literal heredoc_body nowdoc_body""",
    "comment": "comment line_comment block_comment multiline_comment documentation_comment",
}
_ROLES = {kind: role for role, kinds in _KINDS.items() for kind in kinds.split()}
_BODIES = {
    "function_body",
    "class_body",
    "enum_class_body",
    "block",
    "statement_block",
    "compound_statement",
    "{",
}
_HOLD_DOCSTRINGS = ("module", "block", "expression_statement")
_DEEPEST = 200
# In these, a file is a row of definitions, so that a long one can be cut before any of them.
_FLAT_GRAMMARS = ("python", "go", "rust", "javascript", "typescript", "tsx")
_DEFINITION = rb"\n\n(?=(?:def|class|func|fn|pub|impl|function|export|async) )"
_WORTH_TWO_CORES = 200_000  # bytes

Part = tuple[str, str, int, int, int, bool]  # the arguments of `outline.Part`

_TREES: list[Tree] = []  # freeing one node by node would only keep the reader waiting


def parts(root: Node, code: bytes, docstrings: bool) -> list[Part]:
    """Every function, type and literal, and each comment that shares no line with code. Outer ones first."""
    found: list[Part] = []
    stack = [(node, root, 0) for node in reversed(root.named_children)]
    while stack:
        node, parent, depth = stack.pop()
        first, last = node.start_point[0], _last_row(node)
        role = _ROLES.get(node.type)
        if docstrings and node.type == "string" and parent.type in _HOLD_DOCSTRINGS:
            role = "comment"
        if role == "comment":
            if _has_own_lines(node, code):
                found.append((role, "", first, first, last, True))
            continue
        if role == "function" or (role and last > first):
            head = first if role == "data" else _head_row(node)
            found.append((role, _name(node, parent), first, head, last, not node.has_error))
        if depth < _DEEPEST and (last > first or node.type in _HOLD_DOCSTRINGS):
            children = reversed(node.named_children)
            stack += [(child, node, depth + 1) for child in children if _may_matter(child, code)]
    return found


def _may_matter(node: Node, code: bytes) -> bool:
    """Most nodes are plain statements of one line. This sieve is quicker than asking for their rows."""
    start = node.start_byte
    if node.type in _ROLES or node.type == "block" or code.find(b"\n", start, node.end_byte) >= 0:
        return True
    return node.type == "expression_statement" and code[start : start + 3].lstrip(b"rRuU")[:1] in b"\"'"


def _has_own_lines(node: Node, code: bytes) -> bool:
    column = node.start_point[1]
    if column > 200 or code[node.start_byte - column : node.start_byte].strip():
        return False
    after = code[node.end_byte : node.end_byte + 200].partition(b"\n")[0]
    return node.end_point[1] == 0 or not after.strip()


def _last_row(node: Node) -> int:
    row, column = node.end_point
    return row if column else max(row - 1, node.start_point[0])


def _head_row(node: Node) -> int:
    """The last row of a definition's signature."""
    body = node.child_by_field_name("body") or node.child_by_field_name("value")
    children = node.children
    body = body or next((child for child in children if child.type in _BODIES), None)
    if body is None:
        only_signature = _ROLES[node.type] == "function" and node.type != "macro_definition"
        return _last_row(node) if only_signature else node.start_point[0]
    if body.type == "{" or (body.child_count and body.children[0].type == "{"):
        return body.start_point[0]
    before = [child for child in children if child.end_byte <= body.start_byte and child.type != "comment"]
    return _last_row(before[-1]) if before else node.start_point[0]


def _name(node: Node, parent: Node) -> str:
    name = node.child_by_field_name("name")
    inner = node
    while name is None and (declarator := inner.child_by_field_name("declarator")):
        inner = declarator
    if name is None and inner is not node:
        name = inner
    if name is None and node.type.endswith("_declaration"):
        name = next((child for child in node.children if child.type.endswith("_identifier")), None)
    if name is None and node.type == "impl_item":
        name = node.child_by_field_name("type")
    for field in ("name", "left", "key", "property"):
        name = name or parent.child_by_field_name(field)
    text = (name.text or b"")[:200].decode("utf-8", "replace") if name else ""
    return text.rpartition(".")[2].rpartition("::")[2].partition("(")[0].strip("&* ")


def _errors(root: Node) -> int:
    count, stack = 0, [root]
    while stack:
        node = stack.pop()
        count += node.is_error or node.is_missing
        stack += [child for child in node.children if child.has_error]
    return count


def _limit(seconds: float) -> None:
    if sys.platform != "win32":
        import resource
        import signal

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        signal.setitimer(signal.ITIMER_PROF, seconds)


def _whole(code: bytes, grammars: tuple[str, ...]) -> list[Part]:
    roots = []
    for grammar in grammars:
        roots.append(_root(code, grammar))
        if not roots[-1].has_error:
            break
    return parts(min(roots, key=_errors), code, grammars[0] == "python")


def _in_halves(code: bytes, grammar: str, seconds: float) -> list[Part]:
    """Nothing if either half has an error, since the cut may then be within a string or a comment."""
    cut = re.compile(_DEFINITION).search(code, len(code) * 9 // 20, len(code) * 2 // 3)
    if not cut:
        return []
    from sift_cli.core.aside import Aside

    def sound_parts(half: bytes) -> list[Part]:
        root = _root(half, grammar)
        return [] if root.has_error else parts(root, half, grammar == "python")

    def second_half() -> list[Part]:
        _limit(seconds)  # a fork has no timer
        return sound_parts(b"\n" * code.count(b"\n", 0, cut.end()) + code[cut.end() :])

    aside = Aside(second_half)
    first = sound_parts(code[: cut.end()])
    second: list[Part] = first and aside.result()
    aside.close()
    return second and first + second


def _root(code: bytes, grammar: str) -> Node:
    _TREES.append(get_parser(grammar).parse(code))  # type: ignore[arg-type]
    return _TREES[-1].root_node


def main(seconds: str, *grammars: str) -> None:
    _limit(float(seconds))
    gc.disable()  # the process is short-lived, and makes no cycles
    code = sys.stdin.buffer.read()
    if grammars[0] == "php" and b"<?" not in code:
        code = b"<?php " + code
    is_long = len(code) > _WORTH_TWO_CORES and grammars[0] in _FLAT_GRAMMARS
    found = _in_halves(code, grammars[0], float(seconds)) if is_long else []
    sys.stdout.buffer.write(marshal.dumps(found or _whole(code, grammars)))
    sys.stdout.buffer.flush()
    os._exit(0)


if __name__ == "__main__":
    main(*sys.argv[1:])
