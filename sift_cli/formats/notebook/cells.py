"""Read a notebook of format 4 as blocks of text."""

from __future__ import annotations

import json
from collections.abc import Iterator
from typing import Any

from sift_cli.core.errors import MalformedError
from sift_cli.core.patterns import ANSI, lazy
from sift_cli.formats.json.pointer import below

SOURCE, OUTPUT, ERROR, NOISE = range(4)

_EMBEDDED_IMAGE = lazy(r"(?<=;base64,)[A-Za-z0-9+/=]{200,}")
_PLACEHOLDER = lazy(r"<IPython\.[\w.]+ object>")
_READABLE = ("text/markdown", "text/latex", "application/json", "text/html")


class Block:
    """The `lines` of one part of a cell, under a `title`. Noise has only a title, which says what it is."""

    def __init__(self, kind: int, title: str, pointer: str, text: str = "") -> None:
        self.kind = kind
        self.title = title
        self.pointer = pointer
        text = (
            _EMBEDDED_IMAGE.sub(lambda data: f"[... {len(data[0])} chars]", text)
            if ";base64," in text
            else text
        )
        self.lines = text.removesuffix("\n").split("\n") if text else []


def read(text: str) -> list[list[Block]]:
    """The blocks of each cell, its source first. The notebook's own metadata comes last, as one more."""
    try:
        notebook = json.loads(text)
        cells = [list(_cell(cell, index)) for index, cell in enumerate(notebook["cells"])]
        return [*cells, list(_metadata(notebook))]
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise MalformedError(f"not a notebook of format 4: {error!r}") from None


def _joined(text: Any) -> str:
    return "".join(text)  # a string, or a list of them


def _compact(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def _cell(cell: Any, index: int) -> Iterator[Block]:
    pointer = f"/cells/{index}"
    facts = [cell["cell_type"], *[f"{key} {cell[key]}" for key in ("id", "execution_count") if cell.get(key)]]
    facts += [f"tags {_compact(tags)}"] if (tags := cell.get("metadata", {}).get("tags")) else []
    yield Block(SOURCE, f"cell {index}: {', '.join(facts)}", f"{pointer}/source", _joined(cell["source"]))
    if cell.get("attachments"):
        yield Block(NOISE, "attachments", f"{pointer}/attachments")
    for number, output in enumerate(cell.get("outputs", ())):
        yield from _output(output, f"{pointer}/outputs/{number}")


def _output(output: Any, pointer: str) -> Iterator[Block]:
    if output["output_type"] == "stream":
        yield Block(OUTPUT, output["name"], f"{pointer}/text", ANSI.sub("", _joined(output["text"])))
    elif output["output_type"] == "error":
        trace = ANSI.sub("", "\n".join(output["traceback"])).rstrip()
        verdict = f"{output['ename']}: {output['evalue']}".rstrip()
        yield Block(
            ERROR,
            "error",
            f"{pointer}/traceback",
            trace if verdict in trace else f"{trace}\n{verdict}".lstrip(),
        )
    else:
        yield from _display(output["data"], f"{pointer}/data")


def _display(data: Any, pointer: str) -> Iterator[Block]:
    """One value in several forms. The plainest that says something speaks for the others."""
    is_plain = "text/plain" in data and not _PLACEHOLDER.fullmatch(_joined(data["text/plain"]))
    form = (
        "text/plain" if is_plain else next((form for form in (*_READABLE, "text/plain") if form in data), "")
    )
    if form:
        text = _compact(data[form]) if form.endswith("json") else ANSI.sub("", _joined(data[form]))
        yield Block(OUTPUT, "output" if is_plain else f"output, {form}", below(pointer, form), text)
    if others := [name for name in data if name not in (form, "text/plain")]:
        yield Block(NOISE, ", ".join(others), pointer)


def _metadata(notebook: Any) -> Iterator[Block]:
    """The kernel, and not the saved state of widgets and editors."""
    metadata = notebook.get("metadata", {})
    language = {
        key: value for key, value in metadata.get("language_info", {}).items() if key in ("name", "version")
    }
    told = {"kernel": metadata.get("kernelspec", {}).get("name"), "language": " ".join(language.values())}
    facts = [
        f"{key} {value}" for key, value in {"nbformat": notebook.get("nbformat"), **told}.items() if value
    ]
    yield Block(SOURCE, f"notebook: {', '.join(facts)}", "/metadata")
    if metadata:
        yield Block(NOISE, "metadata", "/metadata")
