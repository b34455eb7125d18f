"""Languages by file name, with their grammars and comment signs."""

from __future__ import annotations

import os

from sift_cli.core.patterns import lazy

_SLASHES, _HASH = ("//", ""), ("#", "")
_NUMBER = lazy(r" {0,7}\d{1,7}(?:[\t→]|$)")


class Language:
    """`grammars` are tried in order. Without any, the layout goes by indentation."""

    def __init__(self, names: str, grammars: str, comment: tuple[str, str] = _SLASHES) -> None:
        self.names = names.split()
        self.grammars = grammars.split()
        self.comment = comment


LANGUAGES = {
    "python": Language(".py .pyi .pyw .bzl", "python", _HASH),
    "javascript": Language(".js .mjs .cjs .jsx", "javascript tsx"),
    "typescript": Language(".ts .mts .cts", "typescript tsx"),
    "tsx": Language(".tsx", "tsx"),
    "go": Language(".go", "go"),
    "rust": Language(".rs", "rust"),
    "java": Language(".java", "java"),
    "c": Language(".c .h", "c cpp"),
    "cpp": Language(".cc .cpp .cxx .c++ .hh .hpp .hxx .inl .tcc .ipp .cu .cuh .ino", "cpp"),
    "csharp": Language(".cs", "csharp"),
    "ruby": Language(".rb .rake .gemspec gemfile rakefile", "ruby", _HASH),
    "php": Language(".php", "php"),
    "kotlin": Language(".kt .kts", "kotlin"),
    "swift": Language(".swift", "swift"),
    "shell": Language(".sh .bash .zsh .ksh .bashrc .zshrc .profile .bash_profile", "bash", _HASH),
    "other with slashes": Language(".scala .dart .groovy .gradle .proto .zig .sol .scss .less .m .mm", ""),
    "other with hashes": Language(
        ".pl .pm .r .jl .ex .exs .tcl .ps1 .pyx .tf .nix .cmake .mk makefile dockerfile cmakelists.txt",
        "",
        _HASH,
    ),
    "other with dashes": Language(".sql .lua .hs", "", ("--", "")),
    "css": Language(".css", "", ("/*", "*/")),
}
_BY_NAME = {name: language for language in LANGUAGES.values() for name in language.names}


def named(path: str | None) -> Language | None:
    name = os.path.basename(path or "").lower()
    return _BY_NAME.get(name) or _BY_NAME.get(os.path.splitext(name)[1])


def unnumbered(lines: list[str]) -> list[str]:
    """The lines without the numbers that `cat -n` or `nl -ba` put before them."""
    if len(lines) < 3 or not lines[0].lstrip()[:1].isdigit() or not all(map(_NUMBER.match, lines[:20])):
        return lines
    return [line[number.end() :] if (number := _NUMBER.match(line)) else line for line in lines]
