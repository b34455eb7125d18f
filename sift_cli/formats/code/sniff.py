"""Tell from its content whether text is source code, and in which language."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

from sift_cli.core.patterns import lazy
from sift_cli.formats.code.languages import LANGUAGES, Language

_INTERPRETERS = {
    "python": "python", "node": "javascript", "deno": "typescript", "ruby": "ruby", "php": "php",
    "sh": "shell", "bash": "shell", "dash": "shell", "zsh": "shell", "ksh": "shell",
    "perl": "other with hashes",
}  # fmt: skip
_CODE_ENDS = (";", "{", "}", "(", ")", "[", "]", ",", ":", "\\", "|", "&&", " do", " then", "=>", "->")
_KEYWORDS = frozenset(
    """import from return raise yield pass break continue assert del package use using func fn def class
    module end else elif elsif if unless when case esac fi do done then for while require require_relative
    include export local echo exit set let var val const type private public protected namespace template
    rescue begin defer throw await typedef extern static""".split()
)
_PREPROCESSOR = ("#include", "#define", "#if", "#endif", "#el", "#undef", "#pragma", "#import", "#[", "#![")
# What a tool or a document puts around an excerpt.
_FRAMES = ("```", "~~~", "$ ", "Traceback (most", "E   ", "=====", "_____", "error: ", "error[", "warning: ")
_PLACE = lazy(r"\S+\.\w+[:(]\d+[:,)]|\s+at \S.*:\d+\)?$|\s+File \".*\", line \d|\W?\d\d:\d\d|\W?\d{4}-\d\d-")

# Each pattern is tried at the start of every line, after the indent.
_MARKS = {
    "python": r"(?:async )?def \w+\(.*[:(,]$|class \w+(?:\(.*\))?:$|from [\w.]+ import |import [\w.]+"
    r"(?: as \w+)?$|(?:elif|except|with|if|for) .*:$|try:$|self\.\w+ = .*[^;]$|__\w+__ = ",
    "javascript": r"(?:export )?(?:default )?(?:async )?function\b[^$]*\(|(?:const|let|var) .*(?:require\(|"
    r"=>|= function|= new |= await )|(?:var|const) \w+ = .*;$|(?:module\.)?exports\b|['\"]use strict|"
    r"(?:import|export|\}) .*from ['\"]|export (?:const|class|default) |.* [!=]== [^$]*$|.*\) => \{$|"
    r"[^$]*[=:,(] ?function ?\w* ?\(",
    "typescript": r"(?:export )?(?:declare |interface \w+.*\{|type \w+(?:<.*>)? =)|import type |"
    r".*\w\??: (?:string|number|boolean|void|any|unknown)\b",
    "go": r"package \w+$|func (?:\(\w+ \*?\w+.*\) )?\w+\((?:\)|\w+[ ,][^:]*$)|type \w+ (?:struct|interface) "
    r"\{|import [(\"]|(?:if |for )?[\w, ]+ := |if err != nil|(?:var|const) \($",
    "rust": r"(?:pub(?:\(\w+\))? )?(?:async |const |unsafe )*fn \w|(?:pub )?use \w+::|impl[ <]|#!?\[\w|"
    r"let mut |pub (?:struct|enum|mod|trait|type|const) |mod \w+;|macro_rules!",
    "java": r"package [\w.]+;|import (?:static )?[\w.*]+;|@Override|.*\) throws \w|"
    r"(?:public|private|protected) (?:static |final |abstract )*[\w<>\[\], .]+ [a-z]\w*(?:\(| =|;)",
    "c": r"# *(?:include ?[<\"]|define \w|ifn?def \w|endif|pragma )|typedef |(?:static |extern |const )*"
    r"(?:unsigned|void|int|char|struct|size_t) [\w *]+[(;=]|.*\w->\w+ = [^$]*;$",
    "cpp": r"template ?<|(?:public|private|protected):|using namespace |#include <\w+>|.*\bstd::\w+[< ]|"
    r"\w[\w<>*& ]* \w+::~?\w+\(.*\)[\w ]*\{?$",
    "csharp": r"using [A-Z][\w.]*;|namespace [A-Z][\w.]*;?$|.*\{ get;|#region|foreach \(var |"
    r"(?:public|private|protected|internal) (?:static |async |override )*[\w<>\[\]?, .]+ [A-Z]\w*\(",
    "ruby": r"def (?:self\.)?\w+[?!=]?(?:\(.*\))?$|end$|require(?:_relative)? ['\"]|module [A-Z][\w:]*$|"
    r"class \w+ < |attr_\w+ :|.* do(?: \|.*\|)$|elsif ",
    "php": r"<\?php|(?:public |private |protected )(?:static )?function |(?:namespace|use) \w+\\|.*\$this->",
    "kotlin": r"(?:\w+ )*fun [\w<]|(?:\w+ )?val \w+|(?:data|sealed|enum) class \w+ ?\(|companion object|"
    r"(?:package|import) (?:com|org|io|android\w?|kotlinx?|javax?)\.[\w.*]+$",
    "swift": r"import [A-Z]\w+$|(?:[@\w]+ )*func \w+(?:<.*>)?\((?:\w+ )?\w+:|(?:guard|if) let \w+ |guard |"
    r"(?:public )?(?:extension|protocol) [A-Z]|(?:\w+ )*init\(\w.*:|(?:\w+ )*(?:let|var) \w+: [A-Z\[].*[^;]$",
    "shell": r"(?:fi|esac|done|then)$|.*; (?:then|do)$|case .* in$|[\w-]+ ?\(\) ?\{$(?<!\s\{)|set -[eux]|"
    r"local \w+=|echo [\"$]",
}
# A dialect has the marks of its base too, so a few of its own decide.
_DIALECTS = {"javascript": "typescript", "c": "cpp"}
_PATTERNS = {name: lazy(f"\n(?:{marks})", 8) for name, marks in _MARKS.items()}  # 8 is MULTILINE


def guess(lines: list[str]) -> Language | None:
    """The language of `lines`, if they are source code and nothing else."""
    if lines and lines[0].startswith(("#!", "<?php")):
        names = lines[0][:100].replace("<?", " ").replace("/", " ").split()
        for name in names:
            if known := _INTERPRETERS.get(name.rstrip("0123456789.")):
                return LANGUAGES[known]
    statements = list(islice(_statements(lines), 200))
    like_code = sum([_like_code(line.strip()) for line in statements])
    if like_code < max(2, len(statements) * 0.66):
        return None
    if any(line.startswith(_FRAMES) or _PLACE.match(line) for line in statements):
        return None
    name, votes = _best_marked(statements)
    return LANGUAGES[name] if votes >= max(2, len(statements) // 50) else None


def likeliest(lines: list[str]) -> Language:
    """The language of lines that are known to be code."""
    return guess(lines) or LANGUAGES[_best_marked(list(islice(_statements(lines), 400)))[0]]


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
        elif line and not line.startswith(("//", '"""', "'''", 'r"""')):
            yield whole[:160] + whole[160:].rstrip()[-20:]
            closer = _open_string(line)
        elif not line.startswith("//"):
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
        or line.endswith("*/")
        or " //" in line
    )


def _best_marked(statements: list[str]) -> tuple[str, int]:
    text = "\n" + "\n".join([line.strip() for line in statements])
    votes = {name: len(pattern.findall(text)) for name, pattern in _PATTERNS.items()}
    for base, dialect in _DIALECTS.items():
        if votes[dialect] >= 2:
            votes[dialect] += votes[base]
    name = max(votes, key=votes.__getitem__)
    return name, votes[name]
