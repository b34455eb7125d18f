"""Tell from its content whether text is source code, and in which language."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

from sift_cli.core.patterns import lazy
from sift_cli.formats.code.languages import LANGUAGES, Language
from sift_cli.formats.code.marks import best_marked

_INTERPRETERS = {
    "python": "python", "node": "javascript", "deno": "typescript", "ruby": "ruby", "php": "php",
    "sh": "shell", "bash": "shell", "dash": "shell", "zsh": "shell", "ksh": "shell",
    "perl": "other with hashes",
}  # fmt: skip
_CODE_ENDS = (";", "{", "}", "(", ")", "[", "]", ",", ":", "\\", "|", "&&", " do", " then", "=>", "->", "*/")
_KEYWORDS = frozenset(
    """import from return raise yield pass break continue assert del package use using func fn def class
    module end else elif elsif if unless when case esac fi do done then for while require require_relative
    include export local echo exit set let var val const type private public protected namespace template
    rescue begin defer throw await typedef extern static""".split()
)
_PREPROCESSOR = ("#include", "#define", "#if", "#endif", "#el", "#undef", "#pragma", "#import", "#[", "#![")
# What a tool or a document puts around an excerpt.
_FRAMES = (
    "```",
    "~~~",
    "$ ",
    "@@ -",
    "Traceback (",
    "E   ",
    "=====",
    "_____",
    "error:",
    "error[",
    "warning:",
)
_PLACE = lazy(r"\S+\.\w+[:(]\d+[:,)]|\s+at \S.*:\d+\)?$|\s+File \".*\", line \d|\W?\d\d:\d\d|\W?\d{4}-\d\d-")

_HEADER = lazy(
    r"package [\w.]+;?$|import (?:[\w.]+;?$|[{*'\"(]|\w+,? .*from )|from [\w.]+ import |#include ?[<\"]|"
    r"#ifndef \w|#pragma once|use \w+::|using [A-Z][\w.]*;|['\"]use strict|"
    r"export (?:declare|default|function) "
)
_YAML_OR_MARKUP = lazy(r"(?:- )?[\w-]+:(?: [^;,]*)?$|---|<[!a-z]")


def guess(lines: list[str]) -> Language | None:
    """The language of `lines`, if they are source code and nothing else."""
    if lines and lines[0].startswith(("#!", "<?php")):
        names = lines[0][:100].replace("<?", " ").replace("/", " ").split()
        for name in names:
            if known := _INTERPRETERS.get(name.rstrip("0123456789.")):
                return LANGUAGES[known]
    statements = list(islice(_statements(lines), 200))
    like_code = sum([_like_code(line.strip()) for line in statements])
    if not like_code or like_code < len(statements) * 0.3 or _YAML_OR_MARKUP.match(statements[0]):
        return None
    # After a line such as `package main`, the rest may be tables or long strings.
    opens_file = bool(_HEADER.match(statements[0]))
    if not opens_file and like_code < len(statements) * 0.66:
        return None
    if any(line.startswith(_FRAMES) or (not opens_file and _PLACE.match(line)) for line in statements):
        return None
    name, votes = best_marked(statements)
    return LANGUAGES[name] if votes >= (2 if opens_file else 3 + len(statements) // 70) else None


def likeliest(lines: list[str]) -> Language:
    """The language of lines that are known to be code."""
    return guess(lines) or LANGUAGES[best_marked(list(islice(_statements(lines), 400)))[0]]


def _statements(lines: list[str]) -> Iterator[str]:
    """Roughly, the lines outside comments and long strings."""
    closer = ""
    for whole in lines:
        line = whole.strip()
        if closer:
            closer = "" if closer in line else closer
        elif line.startswith("/*"):
            closer = "" if "*/" in line else "*/"
        elif line.startswith("#") and not line.replace(" ", "", 4).startswith(_PREPROCESSOR):
            continue
        elif line and not line.startswith("//"):
            if not line.lstrip("r").startswith(('"""', "'''")):
                yield whole[:160] + whole[160:].rstrip()[-20:]
            closer = _open_string(line)


def _open_string(line: str) -> str:
    if line.endswith(("= `", "(`")):
        return "`"
    return '"""' if line.count('"""') % 2 else "'''" if line.count("'''") % 2 else ""


def _like_code(line: str) -> bool:
    return (
        line.endswith(_CODE_ENDS)
        or line.startswith(("#", "@", ".", "}"))
        or line.partition(" ")[0] in _KEYWORDS
        or "= " in line
        or '="' in line
        or " //" in line
        or "  #" in line
    )
