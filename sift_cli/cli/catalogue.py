"""The command definitions as plain data."""

from __future__ import annotations

import inspect
from collections.abc import Iterator
from typing import Any, NamedTuple

from sift_cli.cli.commands import filter
from sift_cli.cli.commands.options import TYPES
from sift_cli.cli.examples import EXAMPLES
from sift_cli.hosts import installable

# What a value may be goes by its name in help: one of some words, or something for the shell to find.
WORDS = {"TYPE": TYPES, "HOST": installable()}
FILES, FOLDERS, KEYS, PROGRAMS = "files", "folders", "keys", "programs"
SOURCES = {"FILE": FILES, "TRANSCRIPT": FILES, "PATH": FILES, "DIR": FOLDERS, "KEY": KEYS, "CMD": PROGRAMS}


class Parameter(NamedTuple):
    """An option, or without `flags` an operand. `value` is empty for an option that takes none."""

    flags: list[str]
    value: str
    help: str
    repeats: bool = False

    @property
    def label(self) -> str:
        return f"{', '.join(self.flags)} {self.value}".strip()

    @property
    def _name(self) -> str:
        return self.value.removeprefix("-- ").partition(" ")[0].strip("[.]")

    @property
    def words(self) -> list[str]:
        return WORDS.get(self._name, [])

    @property
    def source(self) -> str:
        return SOURCES.get(self._name, "")


class Page(NamedTuple):
    """One command. `name` is its words after `sift`, and is empty for sift itself."""

    name: str
    paragraphs: list[str]
    operand: Parameter | None
    options: list[Parameter]
    children: list[Page]

    @property
    def word(self) -> str:
        return self.name.rpartition(" ")[2]

    @property
    def summary(self) -> str:
        return self.paragraphs[0].partition(". ")[0].removesuffix(".")

    @property
    def usages(self) -> list[str]:
        start = f"sift {self.name}".strip()
        options = " [OPTIONS]" if any("--help" not in option.flags for option in self.options) else ""
        own = [f"{start}{options} {self.operand.value if self.operand else ''}".strip()]
        if not self.children:
            return own
        return [*own, f"{start} COMMAND"] if self.operand else [f"{start} COMMAND"]

    @property
    def examples(self) -> list[tuple[str, str]]:
        return EXAMPLES.get(self.name) or [example for page in self.children for example in page.examples[:1]]

    def walk(self) -> Iterator[Page]:
        yield self
        for child in self.children:
            yield from child.walk()


_HELP = Parameter(["-h", "--help"], "", "Show help and exit.")


def catalogue(command: Any, name: str = "") -> Page:
    """The page of a command that typer has built. Typer doesn't export their common class."""
    commands = getattr(command, "commands", {})
    own = commands.get(filter.NAME, command)
    parameters = [_parameter(parameter) for parameter in own.params if not parameter.hidden]
    return Page(
        name,
        [" ".join(part.split()) for part in inspect.cleandoc(own.help).split("\n\n")],
        next((parameter for parameter in parameters if not parameter.flags), None),
        [*(parameter for parameter in parameters if parameter.flags), _HELP],
        [catalogue(child, f"{name} {word}".strip()) for word, child in commands.items() if not child.hidden],
    )


def _parameter(parameter: Any) -> Parameter:
    value = parameter.metavar or parameter.name.upper()
    if parameter.param_type_name == "argument":
        value = value if parameter.required else f"[{value.strip('[]')}]"
        return Parameter([], value, parameter.help or "", parameter.nargs != 1)
    flags = sorted(parameter.opts + parameter.secondary_opts, key=len)
    return Parameter(flags, "" if parameter.is_flag else value, parameter.help, parameter.multiple)
