"""Tell from its content whether text is source code, and in which language."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from sift_cli.core.patterns import lazy
from sift_cli.formats.code.languages import LANGUAGES, Language
from sift_cli.formats.shared.error_words import COMPLAINT_LABELS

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
    *COMPLAINT_LABELS,
)
_PLACE = lazy(r"\S+\.\w+[:(]\d+[:,)]|\s+at \S.*:\d+\)?$|\s+File \".*\", line \d|\W?\d\d:\d\d|\W?\d{4}-\d\d-")

_HEADER = lazy(
    r"package [\w.]+;?$|import (?:[\w.]+;?$|[{*'\"(]|\w+,? .*from )|from [\w.]+ import |#include ?[<\"]|"
    r"#ifndef \w|#pragma once|use \w+::|using [A-Z][\w.]*;|['\"]use strict|"
    r"export (?:declare|default|function) "
)
WRITTEN_SENTENCE = lazy(r"(?:[A-Z][a-z'’]*,? )(?:[^\s=;{}]{1,40} {1,2}){11}")
_YAML_OR_MARKUP = lazy(r"(?:- )?[\w-]+:(?: [^;,]*)?$|---|<[!a-z]")

# Lines that give a language away. Each pattern is tried at the start of every line, after the indent.
_MARKS = {
    "python": [
        r"(?:async )?def \w+\((?:.*[:,])?$",
        r"class \w+(?:\(.*\))?:$",
        r"from [\w.]+ import ",
        r"import \w+(?:\.\w+)?(?: as \w+)?$",
        r"(?:elif|except|with|if|for) .*:$|try:$",
        r"__\w+__ = ",
    ],
    "javascript": [
        r"(?:export )?(?:default )?(?:async )?function\b[^$\n]*\(",
        r"(?:const|let|var) .*(?:require\(|= function|= await |\) => )",
        r"(?:var|const) \w+ = .*;$",
        r"(?:module\.)?exports\b|['\"]use strict",
        r"(?:import|export|\}) .*from ['\"]",
        r"export (?:const|class|default) ",
        r"[^$\n]* [!=]== [^$\n]*$",
        r"[^$\n]*[=:,(] ?(?:function ?\w* ?\(|\(\) => \{$)",
    ],
    "typescript": [
        r"(?:export )?(?:declare |interface \w+.*\{|type \w+(?:<.*>)? =.*;$)|import type ",
        r".*[\w)]\??: (?:string|number|boolean|void|any|unknown)\b",
    ],
    "go": [
        r"package \w+$",
        r"func (?:\(\w* ?\*?\w+[^)\n]*\) \w+\(|\w+\(\w+[ ,][^:\n]*$|[A-Z]\w*\(\)|(?:main|init)\(\))",
        r"type \w+ (?:struct|interface) \{",
        r"import [(\"]|(?:var|const) \($",
        r"(?:if |for )?[\w, ]+ := ",
        r"if err != nil",
    ],
    "rust": [
        r"(?:pub(?:\(\w+\))? )?(?:async |const |unsafe )*fn \w",
        r"(?:pub )?use [a-z]\w*::",
        r"impl[ <]|let mut ",
        r"#!?\[\w",
        r"pub (?:struct|enum|mod|trait|type|const) |mod \w+;",
        r"macro_rules!|\w+!\(",
    ],
    "java": [
        r"package [a-z][\w.]+;",
        r"import (?:static )?[\w.*]+;",
        r"@Override|.*\) throws \w",
        r"(?:public|private|protected) [\w<>\[\], .]+ [a-z]\w*\(",
        r"(?:private|public) (?:static )?final ",
    ],
    "c": [
        r"# *include ?[<\"]",
        r"# *(?:define \w|ifn?def \w|pragma )",
        r"typedef |extern \w",
        r"(?:static |const )*(?:unsigned|void|int|char|struct|size_t) [\w *]+[(;=]",
        r"[^$\n]*\w->\w+ = [^$\n]*;$",
    ],
    "cpp": [
        r"template ?<",
        r"(?:public|private|protected):",
        r"using namespace |#include <\w+>",
        r"(?!use ).*\bstd::\w+[< ]",
        r"\w[\w<>*& ]* \w+::~?\w+\(.*\)[\w ]*\{?$",
    ],
    "csharp": [
        r"using [A-Z][\w.]*;",
        r"namespace [A-Z][\w.]*;?$",
        r".*\{ get;|#region|foreach \(var ",
        r"(?:public|private|protected|internal) [\w<>\[\]?, .]+ [A-Z]\w*\(",
    ],
    "ruby": [
        r"def (?:self\.)?\w+[?!=]?(?:\(.*\))?$",
        r"end$",
        r"require(?:_relative)? ['\"].*[^;\n]$",
        r"module [A-Z][\w:]*$|class \w+ < ",
        r"(?:attr_\w+|autoload) :",
        r"[^;\n]* do(?: \|.*\|)?$",
    ],
    "php": [
        r"(?:public |private |protected )(?:static )?function ",
        r"(?:namespace|use) \w+\\",
        r".*\$this->\w",
    ],
    "kotlin": [
        r"(?:\w+ )*fun [\w<]",
        r"(?:\w+ )?val \w+",
        r"(?:data|sealed|enum) class \w+ ?\(|companion object",
        r"package \w+\.[\w.]+$",
        r"import (?:com|org|io|android\w?|kotlinx?|javax?)\.[\w.*]+$",
    ],
    "swift": [
        r"import [A-Z]\w+$",
        r"(?:[@\w]+ )*func [a-z]\w*(?:<.*>)?\((?:(?:\w+ )?\w+:|\) (?:->|throws|async))",
        r"if let \w+ |guard ",
        r"(?:\w+ )?(?:extension|protocol) [A-Z]|(?:\w+ )*init\(\w.*:",
        r"(?:\w+ )*(?:let|var) \w+: [A-Z\[].*[^;\n]$",
    ],
    "shell": [
        r"(?:fi|esac|done|then)$",
        r".*; (?:then|do)$|case .* in$",
        r"[\w-]+ ?\(\) ?\{$",
        r"set -[eux]|local \w+=",
        r"echo [\"$].*[^;\n]$",
    ],
    "other with hashes": [r"my [$@%(]", r"sub \w+", r"use (?:strict|warnings)", r"end(?:if|function)\("],
}
# A dialect has the marks of its base too, so a few of its own decide.
_DIALECTS = {"javascript": "typescript", "c": "cpp"}
_MOST_VOTES = 4  # for one mark, so that variety counts
_PATTERNS = {name: lazy(f"\n(?:({')|('.join(marks)}))", re.MULTILINE) for name, marks in _MARKS.items()}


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
    if not opens_file and any(map(WRITTEN_SENTENCE.match, statements[:6])):
        return None  # someone's words about the code that follows
    name, votes = _best_marked(statements)
    return LANGUAGES[name] if votes >= (2 if opens_file else 3 + len(statements) // 70) else None


def likeliest(lines: list[str]) -> Language:
    """The language of lines that are known to be code."""
    return guess(lines) or LANGUAGES[_best_marked(list(islice(_statements(lines), 400)))[0]]


def _best_marked(statements: list[str]) -> tuple[str, int]:
    """A language and the votes for it."""
    text = "\n" + "\n".join([line.strip() for line in statements])
    votes = {}
    for name, pattern in _PATTERNS.items():
        counts = Counter([match.lastindex for match in pattern.finditer(text)])
        votes[name] = sum([min(count, _MOST_VOTES) + 1 for count in counts.values()])
        if len(counts) > 1 and pattern.match(text):
            votes[name] += 3  # first lines are seldom shared
        if name == "python" and len(counts) > 2 and text.count("):\n") > 2 + text.count(";\n"):
            break  # no other language has these, and their patterns take long to compile
    for base, dialect in _DIALECTS.items():
        if votes.get(dialect) and votes[base] * 2 >= max(votes.values()):
            votes[dialect] += votes[base]
    name = max(votes, key=votes.__getitem__)
    return name, votes[name]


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
