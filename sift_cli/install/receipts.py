"""The record of what each install did, in `~/.sift/installs.json`."""

from __future__ import annotations

import json
from dataclasses import asdict, dataclass

from sift_cli.install.draft import Draft, parsing
from sift_cli.install.edits import Edit, File
from sift_cli.install.json_edits import Hook, JsonItem, JsonValue
from sift_cli.install.setup import Target
from sift_cli.install.toml_edits import TomlDefault, TomlValue
from sift_cli.install.yaml_edits import YamlItem
from sift_cli.stash import files

_VERSION = 1
_KINDS = {kind.__name__: kind for kind in (File, JsonValue, JsonItem, Hook, TomlValue, TomlDefault, YamlItem)}


@dataclass
class Receipt:
    target: Target
    sift: str
    edits: list[Edit]
    created: list[str]  # files and folders that weren't there before


def path() -> str:
    return files.home("installs.json")


def load(draft: Draft) -> dict[str, Receipt]:
    """The receipts, by their target's key."""
    with parsing(path()):
        stored = json.loads(draft[path()] or json.dumps({"version": _VERSION, "installs": {}}))
        try:
            if stored["version"] > _VERSION:
                raise ValueError("a later release of sift wrote it")
            return {
                place: Receipt(
                    Target(**entry["target"]),
                    entry["sift"],
                    [_KINDS[kind](**fields) for kind, fields in entry["edits"]],
                    entry["created"],
                )
                for place, entry in stored["installs"].items()
            }
        except (LookupError, TypeError, AttributeError):
            raise ValueError("it is not sift's record of installs") from None


def save(draft: Draft, receipts: dict[str, Receipt]) -> None:
    installs = {
        place: asdict(receipt) | {"edits": [(type(edit).__name__, asdict(edit)) for edit in receipt.edits]}
        for place, receipt in receipts.items()
    }
    draft[path()] = (
        json.dumps({"version": _VERSION, "installs": installs}, indent=1) + "\n" if installs else None
    )
