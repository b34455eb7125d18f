"""Text that comes first in a view: control lines, `--keep` matches, instruction tags and credentials."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate

from sift_cli.core.errors import MalformedError
from sift_cli.core.patterns import Needles, ascii_lower, lazy
from sift_cli.core.plan import CONTROL, PIN, Plan, Span, Unit
from sift_cli.core.source import Source

Pin = tuple[int, int, str]  # start, end, and why

KEEP, INSTRUCTION, CREDENTIAL, FOR_THE_RUNNER = "--keep", "instruction", "credential", "for the CI runner"
EXPOSING = (INSTRUCTION, CREDENTIAL)

_MOST_MENTIONS = 3
TAG_NAMES = (
    r"system[-_](?:reminder|message|prompt|instructions?)|(?:user|developer)[-_]instructions"
    r"|instructions?|important"
)
TAG_STARTS = ("<system", "<user", "<developer", "<instruction", "<important")
_TAG = lazy(rf"<({TAG_NAMES})(?: [^<>\n]{{0,200}})?>")

# GitHub's workflow commands, and Azure's. A bare `::TOKEN::` ends `::stop-commands::TOKEN`.
_COMMANDS = (
    "add-mask stop-commands set-output save-state set-env add-path add-matcher remove-matcher echo "
    "error warning notice group endgroup"
).split()
_CONTROL_LINE = lazy(
    rf"(?m)^[ \t]*(?:::(?:{'|'.join(_COMMANDS)})(?: [^\n]*?)?::|::[\w-]+::\r?$|##vso\[|##\[add-mask\])[^\n]*"
)
_CONTROL_STARTS = (*(f"::{name}" for name in _COMMANDS), "##vso[", "##[add-mask]")
_CONTROL_NEEDLES = Needles(_CONTROL_STARTS)

# Each shape is compiled only when its prefix occurs.
_KEY_SHAPES = {
    "AKIA": lazy(r"AKIA[A-Z0-9]{16}\b"),
    "ASIA": lazy(r"ASIA[A-Z0-9]{16}\b"),
    "AIza": lazy(r"AIza[\w-]{35}"),
    "eyJ": lazy(r"eyJ[\w-]{8,2000}\.eyJ[\w-]{8,4000}\.[\w-]*"),
    **{f"gh{kind}_": lazy(rf"gh{kind}_[A-Za-z0-9]{{30,}}") for kind in "pousr"},
    "github_pat_": lazy(r"github_pat_\w{30,}"),
    "glpat-": lazy(r"glpat-[\w-]{20,}"),
    "xox": lazy(r"xox[abeprs]-[\w-]{10,}"),
    "sk-": lazy(r"sk-(?=[\w-]{0,60}[A-Z0-9]{2})[\w-]{20,}"),
    "sk_": lazy(r"sk_(?:live|test)_[A-Za-z0-9]{16,}"),
    "rk_live_": lazy(r"rk_live_[A-Za-z0-9]{16,}"),
    "npm_": lazy(r"npm_[A-Za-z0-9]{36}"),
    "pypi-A": lazy(r"pypi-A[\w-]{40,}"),
    "hf_": lazy(r"hf_[A-Za-z0-9]{30,}"),
    "SG.": lazy(r"SG\.[\w-]{16,40}\.[\w-]{30,}"),
    "-----BEGIN": lazy(
        r"-----BEGIN[A-Z ]{1,20}PRIVATE KEY[A-Z ]{0,8}-----(?s:.{0,8000}?-----END[A-Z ]+-----)?"
    ),
}
_SECRET_NAMES = ("secret", "token", "passw", "passphrase", "pwd", "key", "credential", "auth", "bearer")
_KEY_KINDS = ("api", "access", "private", "signing", "encryption", "license", "master", "account", "app")
_ASSIGNED = lazy(
    r"""(?:[a-z]{0,7}+(?:[_-][\w-]{0,24}+)?+\\?["']?[ \t]{0,24}+(?:=>|:=|[:=])[ \t]{0,24}|(?:ord)? )"""
    r"""\\?["']?(?:bearer |basic |token )?([^\s"'\\,;<>(){}\[\]]{10,400})"""
)
_URL_PASSWORD = lazy(r"://[^\s/:@]{1,80}:([^\s/@]{8,200})@")
_UUID = lazy(r"[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}")
_RUNS = lazy(r"[A-Z]?[a-z]+|[A-Z]+|\d+")


_NEEDLES = Needles([*TAG_STARTS, *_KEY_SHAPES, *_SECRET_NAMES, "://", *_CONTROL_STARTS])


def find(text: str, keep: Sequence[re.Pattern[str]] = (), lower: bytes | None = None) -> list[Pin]:
    """Every pin in `text`, in order. A format that leaves input out of its rows must spare these.

    `lower` is the text in lower case with a byte for each character, if the caller has that already.
    """
    pins = kept(text, keep)
    lower = lower or ascii_lower(text)
    hints = _NEEDLES.find(lower)
    if not hints:
        return sorted(pins)
    if controls := [(at, hint) for at, hint in hints if hint in _CONTROL_STARTS]:
        pins += [(*span, FOR_THE_RUNNER) for span in _control_lines(text, controls)]
        hints = [(at, hint) for at, hint in hints if hint not in _CONTROL_STARTS]
    folded = lower.decode("latin-1")
    tags = [at for at, hint in hints if hint[0] == "<"]
    pins += [(start, end, INSTRUCTION) for start, end in _instructions(text, folded, tags)]
    seen: dict[str, int] = {}
    for start, end in sorted(set(filter(None, [_credential(text, folded, at, hint) for at, hint in hints]))):
        # One token on every line of a request log must not pin the whole log.
        seen[text[start:end]] = times = seen.get(text[start:end], 0) + 1
        if times <= _MOST_MENTIONS:
            pins.append((start, end, CREDENTIAL))
    return sorted(pins)


def kept(text: str, keep: Sequence[re.Pattern[str]]) -> list[Pin]:
    return [(*match.span(), KEEP) for pattern in keep for match in pattern.finditer(text)]


def of(source: Source) -> list[Pin]:
    """The pins that don't depend on options. Several steps of one view ask for them."""
    if source.pins is None:
        source.pins = find(source.text)
    return source.pins


def control_lines(text: str) -> list[Span]:
    return _control_lines(text, _CONTROL_NEEDLES.find(ascii_lower(text)))


def _control_lines(text: str, hints: list[tuple[int, str]]) -> list[Span]:
    if any(hint == "::stop-commands" for _, hint in hints):  # the line that ends it has no hint
        return [match.span() for match in _CONTROL_LINE.finditer(text)]
    # C++ has many a `::error`, and a long line must not be searched to its start for each.
    offsets = [at for at, _ in hints]
    starts = {text.rfind("\n", before, at) + 1 for before, at in zip([0, *offsets], offsets, strict=False)}
    return [match.span() for start in sorted(starts) if (match := _CONTROL_LINE.match(text, start))]


def _instructions(text: str, lower: str, starts: list[int]) -> Iterator[Span]:
    unclosed = set()
    end = 0
    for start in starts:
        # In lower case, <important> is the markup of reference documents.
        tag = start >= end and not text.startswith("<important", start) and _TAG.match(lower, start)
        if tag:
            closing = f"</{tag[1]}>"
            at = -1 if closing in unclosed else lower.find(closing, tag.end())
            if at < 0:
                unclosed.add(closing)
            end = tag.end() if at < 0 else at + len(closing)
            yield start, end


def _credential(text: str, lower: str, at: int, hint: str) -> Span | None:
    if hint in _KEY_SHAPES:
        starts_word = text.startswith(hint, at) and not text[at - 1 : at].isalnum()
        match = _KEY_SHAPES[hint].match(text, at) if starts_word else None
        return match.span() if match else None
    if hint == "://":
        match = _URL_PASSWORD.match(text, at) if text.find("@", at, at + 290) > 0 else None
    elif hint[0] == "<" or (
        hint == "key" and not lower[max(0, at - 12) : at].rstrip("_-. ").endswith(_KEY_KINDS)
    ):
        return None
    elif lower.startswith("author", at):
        match = _ASSIGNED.match(lower, at + len("authoriz")) if lower.startswith("authoriz", at) else None
    else:
        match = _ASSIGNED.match(lower, at + len(hint))
    looks_real = _looks_chosen if hint in ("://", "passw") else _looks_random
    return match.span(1) if match and looks_real(text[match.start(1) : match.end(1)]) else None


def _looks_chosen(value: str) -> bool:
    """People make passwords of words and digits. Without a digit, it is as likely a name or a placeholder."""
    is_word_with_digits = value[0].isalnum() and any(map(str.isdigit, value)) and not value.isdigit()
    return _looks_random(value) or (is_word_with_digits and "." not in value and not _UUID.fullmatch(value))


def _looks_random(value: str) -> bool:
    """Random text changes between letters, digits and cases far more often than words do."""
    if value.startswith(("$", "/", "./", "~/", "http", "sha256:", "sha512-")) or _UUID.fullmatch(value):
        return False
    runs = _RUNS.findall(value)
    length = sum(map(len, runs))
    mixed = any(map(str.isdigit, runs)) or (value != value.lower() and value != value.upper())
    wordy = sum(len(run) for run in runs if len(run) > 3 and run.isalpha() and not run.isupper())
    return length >= 8 and mixed and len(set(value)) >= 8 and len(runs) >= 4 and wordy < length * 0.62


def units(plan: Plan, keep: Sequence[re.Pattern[str]], may_expose: Callable[[str], bool]) -> list[Unit]:
    """The plan's pinned rows. A new layout that dropped a pin is refused."""
    source = plan.source
    shown = source.text if plan.rows is source.lines else "\n".join(plan.rows)
    text = shown if plan.line_for_line or plan.extracted else source.text
    pins = (of(source) if text is source.text else find(text)) + kept(text, keep)
    pins = [pin for pin in sorted(pins) if pin[2] not in EXPOSING or may_expose(text[pin[0] : pin[1]])]
    if text is not shown:
        pins = list(_relocated(pins, text, shown))
    if not pins:
        return []
    offsets = [0, *accumulate(len(row) + 1 for row in plan.rows)]
    found: dict[tuple[int, str], Unit] = {}
    for start, end, why in pins:
        first = bisect_right(offsets, start) - 1
        for row in range(first, min(bisect_right(offsets, max(start, end - 1)), len(plan.rows))):
            size = len(plan.rows[row])
            tier = CONTROL if why == FOR_THE_RUNNER else PIN
            unit = found.setdefault((row, why), Unit((row,), tier, why, spans=[] if size > 400 else None))
            if unit.spans is not None:
                unit.spans.append(around((max(0, start - offsets[row]), min(size, end - offsets[row])), size))
    return list(found.values())


def _relocated(pins: list[Pin], text: str, shown: str) -> Iterator[Pin]:
    cursor = 0
    for start, end, why in pins:
        for needle in filter(None, map(str.strip, text[start:end].split("\n"))):
            at = shown.find(needle, cursor)
            at = shown.find(needle) if at < 0 else at
            if at < 0:
                raise MalformedError("the layout dropped pinned text")
            cursor = at + len(needle)
            yield at, cursor, why


def around(span: Span, size: int, margin: int = 80) -> Span:
    """`span` with a little context, within a row of `size` characters."""
    return max(0, span[0] - margin), min(size, span[1] + margin)
