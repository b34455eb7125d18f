"""Lines that give a language away."""

from __future__ import annotations

import re
from collections import Counter

from sift_cli.core.patterns import lazy

# Each pattern is tried at the start of every line, after the indent.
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


def best_marked(statements: list[str]) -> tuple[str, int]:
    """A language and the votes for it."""
    text = "\n" + "\n".join([line.strip() for line in statements])
    votes = {}
    for name, pattern in _PATTERNS.items():
        counts = Counter([match.lastindex for match in pattern.finditer(text)])
        votes[name] = sum([min(count, _MOST_VOTES) + 1 for count in counts.values()])
        votes[name] += bool(pattern.match(text)) * 3 * (len(counts) > 1)  # first lines are seldom shared
    for base, dialect in _DIALECTS.items():
        if votes[dialect] and votes[base] * 2 >= max(votes.values()):
            votes[dialect] += votes[base]
    name = max(votes, key=votes.__getitem__)
    return name, votes[name]
