"""Tell from its content whether text is a configuration file."""

from __future__ import annotations

from sift_cli.core.patterns import lazy
from sift_cli.formats.config import scan
from sift_cli.formats.shared.error_words import COMPLAINT_LABELS

_ASSIGNMENT = lazy(r"""(?:export )?([A-Za-z_"'@/][\w.\-\[\]@/:"']{0,120}(?: [a-z]+){0,3})[ \t]*=(?!=)""")
_KEY = lazy(r"""(?:- +)*(<<|[\w$/.@][^\s:(]{0,200}(?::[^\s:\d][^\s:]{0,80}){0,3}|"[^"]*"|'[^']*'):(?:\s|$)""")
_DIRECTIVE = lazy(r"[A-Za-z][\w.-]*(?:[ \t]+\S+){1,7}(?<![.,:!?])$|\}$")


def is_config(lines: list[str]) -> bool:
    if len(lines) == 1:
        lines = lines[0].split("\r")[:1500]
    if lines[0].startswith("```") and lines[-1] == "```":  # as pasted from a chat
        lines = lines[1:-1]
    if not _starts_like_config(lines):
        return False
    rows = list(zip(lines, scan.kinds(lines, scan.semicolons_comment(lines)), strict=True))
    settings = [(line[:400].rstrip(), kind) for line, kind in rows if kind in (scan.SETTING, scan.SECTION)]
    comments = [line for line, kind in rows if kind == scan.COMMENT]
    if any(line.startswith("```") for line, _ in settings):
        return False
    return _has_keys(settings[:300], len(comments)) or _has_directives(settings, comments)


def _starts_like_config(lines: list[str]) -> bool:
    first = next((text for line in lines if (text := line.strip()) and text[0] not in "#;"), "")
    if first.startswith(("<", *COMPLAINT_LABELS)) or first.endswith(";") or first in ("[", "{"):
        return False
    commented = sum([line.lstrip()[:1] in ("#", ";") for line in lines[:200]])
    return commented >= 10 or "=" in first or ":" in first or first.startswith(("[", "-", "%YAML", "{{"))


def _has_keys(settings: list[tuple[str, int]], comments: int) -> bool:
    keys = strays = 0
    top_keys: list[tuple[int, str]] = []
    section = 0
    for line, kind in settings:
        text = line.lstrip()
        if kind == scan.SECTION or line.startswith("---"):
            section += 1
            keys += kind == scan.SECTION
        elif key := _KEY.match(text) or _ASSIGNMENT.match(text):
            keys += 1
            if text == line and text[0] != "-":
                top_keys.append((section, key[1]))
        elif not keys or not (text != line or text.startswith(("- ", "]", "}", "{{", "#", "..."))):
            strays += not text.startswith(("%YAML", "#", "{{"))
    # A log says `INFO:` or `time=` again and again.
    distinct = len(set(top_keys)) >= len(top_keys) * 0.6
    enough = keys >= max(3 if comments < 10 else 1, len(settings) * 0.2)
    return enough and distinct and strays <= keys * 0.1 + (1 if keys >= 5 else 0)


def _has_directives(settings: list[tuple[str, int]], comments: list[str]) -> bool:
    """`name value` lines among many comments, as servers ship their files."""
    if len(comments) < max(15, len(settings)) or sum([line[:2] == "##" for line in comments]) * 2 > len(
        comments
    ):
        return False
    return sum([bool(_DIRECTIVE.match(line.lstrip())) for line, _ in settings]) >= len(settings) * 0.9
