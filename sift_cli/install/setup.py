"""One install, and what the installer and the doctor ask of a host about it."""

from __future__ import annotations

import os
import sys
import sysconfig
from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

from sift_cli.core.errors import SiftError
from sift_cli.install.draft import Draft
from sift_cli.install.edits import Edit


@dataclass(frozen=True)
class Target:
    """A host, for the user or for one project."""

    host: str
    project: str | None = None
    compact: bool = False

    @property
    def flags(self) -> str:
        """What follows `sift install` to make this install."""
        given = {"--project": self.project, "--compact": self.compact}
        return " ".join([self.host, *(flag for flag, value in given.items() if value)])


@dataclass(frozen=True)
class Sample:
    """A failed command, for the doctor to send through an adapter."""

    text: str
    status: int
    folder: Path  # for any file that the host would have written


class Setup(Target, ABC):
    folder_variable: ClassVar[str]  # moves the user's folder
    usual_folder: ClassVar[str]
    project_folder: ClassVar[str]
    needs_trust: ClassVar[bool] = True  # before it loads a project's files

    @property
    def user_folder(self) -> str:
        return os.path.abspath(os.path.expanduser(os.environ.get(self.folder_variable) or self.usual_folder))

    @property
    def folder(self) -> str:
        return os.path.join(self.project, self.project_folder) if self.project else self.user_folder

    @property
    def key(self) -> str:
        return f"{self.host} {self.folder} project" if self.project else f"{self.host} {self.folder}"

    @property
    def sift(self) -> str:
        """The script by its absolute path, since a host's PATH may lack it."""
        for script in (sys.argv[0], os.path.join(sysconfig.get_path("scripts"), "sift")):
            if os.path.basename(script) == "sift" and os.access(script, os.X_OK):
                return os.path.abspath(script)
        raise SiftError("can't find the `sift` script for the host to run; install sift with pip or pipx")

    @abstractmethod
    def edits(self) -> list[Edit]:
        """A file comes before the setting that names it."""

    def compact_edits(self) -> list[Edit]:
        """What `--compact` adds; nothing, if the host can't."""
        return []

    def adopt(self, edit: Edit) -> None:
        """Fill in what an edit replaced, for one that is found in place without a receipt."""

    def spare(self, before: Draft, after: Draft) -> list[str]:
        """Put back what an uninstall must leave for a running session, and say so."""
        return []

    def next_steps(self) -> list[str]:
        """What is left for the user to do or know after an install."""
        return []

    def problems(self) -> Iterable[str]:
        """Settings that silence or break an adapter which is itself in order."""
        return []

    def notes(self) -> Iterable[str]:
        return []

    @abstractmethod
    def trial(self, sift: str, edits: list[Edit], sample: Sample) -> Trial:
        """How the host would hand the sample to what is installed."""


@dataclass(frozen=True)
class Trial:
    argv: list[str]
    event: Any = None  # goes to stdin
    variables: dict[str, str] | None = None
    status: int = 0
    retrieves_by_mcp: bool = True
