"""Split a shell line into its simple commands, without running or expanding anything."""

from __future__ import annotations

import os
from functools import cached_property

from sift_cli.commandline import launchers
from sift_cli.core.patterns import lazy

_TOKEN = lazy(
    r"""(?:[ \t]|\\\n)+|#[^\n]*"""
    r"""|(?P<redirect>\d*(?:<<<|<<-?|>>|>\||[<>]&|[<>](?!\())|&>>?)"""
    r"""|(?P<operator>&&|\|\||\|&?|;;?|[&\n()])"""
    # The first form is how agents quote a commit message, whose text may hold any quotes.
    r"""|(?P<word>(?:"\$\(cat <<'?(?P<end>\w+)'?\n.{0,20000}?\n(?P=end)\s{1,40}\)"|"""
    r"""'[^']*'|"(?:[^"\\]|\\.)*+"|`[^`]*`|\\."""
    r"""|[$<>]\((?:[^()]|\((?:[^()]|\([^()]*\))*+\))*+\)|[^\s;&|<>()])++)""",
    16,  # re.DOTALL
)
_SPECIAL = frozenset("\n\\'\"`#;&|<>()")
_QUOTING = lazy(r"""'([^']*)'|"((?:[^"\\]|\\.)*+)"|\\(.)""", 16)
_ESCAPED = lazy(r"""\\(["\\$`])""")


class Command:
    """`words` are unquoted. `then` is the operator after it: `|`, `&&`, `||`, `;`, `&` or nothing.

    `opens` and `closes` count the round brackets before and after it.
    """

    def __init__(self) -> None:
        self.words: list[str] = []
        self.redirects: list[tuple[str, str]] = []
        self.then = ""
        self.opens = self.closes = 0

    @cached_property
    def layers(self) -> list[list[str]]:
        """The arguments of each launcher, such as `sudo` or `uv run`, and last `argv`."""
        return launchers.layers(self.words)

    @property
    def argv(self) -> list[str]:
        """Those of the program that does the work."""
        return self.layers[-1]

    @property
    def lead(self) -> list[str]:
        """The words before `argv`: keywords, assignments and launchers."""
        return self.words[: len(self.words) - len(self.argv)]

    @cached_property
    def program(self) -> str:
        return os.path.basename(self.argv[0]) if self.argv else ""

    @property
    def script(self) -> str | None:
        return launchers.script_of(self.argv)


def _unquoted(word: str) -> str:
    if not any(sign in word for sign in "'\"\\"):
        return word
    return _QUOTING.sub(lambda m: m[1] or m[3] or _ESCAPED.sub(r"\1", m[2] or ""), word)


def parse(line: str) -> list[Command]:
    """Brackets are flattened, and the bodies of here-documents are skipped."""
    if _SPECIAL.isdisjoint(line):  # most lines, which then need no pattern compiled
        return from_argv(line.split()) if line.strip() else []
    return _parsed(line)


def _parsed(line: str) -> list[Command]:
    commands = [Command()]
    redirect = None
    here_ends: list[str] = []
    at = 0
    while at < len(line):
        token = _TOKEN.match(line, at)
        at = token.end() if token else at + 1
        current = commands[-1]
        if not token or not token.lastgroup:
            continue
        if token["redirect"]:
            redirect = token[0]
        elif token["word"] and redirect:
            current.redirects.append((redirect, _unquoted(token[0])))
            if redirect.lstrip("0123456789") in ("<<", "<<-"):
                here_ends.append(_unquoted(token[0]))
            redirect = None
        elif token["word"]:
            current.words.append(_unquoted(token[0]))
        elif token[0] == "(":
            current.opens += 1
        elif token[0] == ")":
            if not current.words and len(commands) > 1 and commands[-2].then == ";":
                commands.pop()  # in `(a;) && b`, the operator after `a` is the one after the bracket
            commands[-1].closes += 1
        else:
            if current.words:
                current.then = {"\n": ";", ";;": ";", "|&": "|"}.get(token[0], token[0])
                commands.append(Command())
            if token[0] == "\n":
                at = _after_here_documents(line, at, here_ends)
    return [command for command in commands if command.words]


def _after_here_documents(line: str, at: int, ends: list[str]) -> int:
    while ends and at < len(line):
        end = line.find("\n", at) % (len(line) + 1)
        if line[at:end].strip() == ends[0]:
            ends.pop(0)
        at = end + 1
    return at


def from_argv(argv: list[str]) -> list[Command]:
    command = Command()
    command.words = argv
    return [command]


def expanded(commands: list[Command]) -> list[Command]:
    """The commands, with each `sh -c SCRIPT` replaced by those of its script."""
    found = []
    for command in commands:
        inner = expanded(parse(command.script)) if command.script else []
        if inner:
            inner[-1].then = command.then or inner[-1].then
        found += inner or [command]
    return found
