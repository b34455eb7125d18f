"""The usual filters after a `sift retrieve`, carried out on text. No program is started."""

from __future__ import annotations

import getopt
import re
from collections.abc import Callable, Sequence

from sift_cli.core.source import decode, encode
from sift_cli.stash.grep import Grep

Filter = Callable[[str], str]


def filter_for(argv: Sequence[str]) -> Filter | None:
    """None unless every word is understood."""
    make = _MAKERS.get(argv[0]) if argv else None
    try:
        return make(argv[0], list(argv[1:])) if make else None
    except (getopt.GetoptError, ValueError):
        return None


def _lines(text: str) -> list[str]:
    return re.findall(r"[^\n]*\n|[^\n]+", text)


def _cat(program: str, words: list[str]) -> Filter | None:
    return None if words else str


def _wc(program: str, words: list[str]) -> Filter | None:
    return (lambda text: "{}\n".format(text.count("\n"))) if words == ["-l"] else None


def _end(program: str, words: list[str]) -> Filter | None:
    options, files = getopt.getopt(
        [re.sub(r"^-(?=\d+$)", "-n", word) for word in words[:1]] + words[1:], "n:c:"
    )
    unit, amount = options[-1] if options else ("-n", "10")
    count = int(amount)
    if program == "head":
        part = slice(count)
    elif amount.startswith("+"):
        part = slice(max(0, count - 1), None)
    else:
        part = slice(-abs(count), None) if count else slice(0)
    if files:
        return None
    return lambda text: decode(encode(text)[part]) if unit == "-c" else "".join(_lines(text)[part])


def _sed(program: str, words: list[str]) -> Filter | None:
    found = re.fullmatch(r"-n ([1-9]\d*)(?:,(\d+|\$))?p", " ".join(words))
    if not found:
        return None
    first = int(found[1])
    last = None if found[2] == "$" else max(first, int(found[2] or 0))
    return lambda text: "".join(_lines(text)[first - 1 : last])


def _grep(program: str, words: list[str]) -> Filter | None:
    pairs, rest = getopt.gnu_getopt(words, "EFPacinvwe:m:A:B:C:")
    options = dict(pairs)
    patterns = [value for name, value in pairs if name == "-e"] + rest
    if len(rest) != (0 if "-e" in options else 1) or any(re.search(r"\[:|\\[<>]", p) for p in patterns):
        return None
    if "-F" in options or program == "fgrep":
        patterns = list(map(re.escape, patterns))
    elif program == "grep" and not options.keys() & {"-E", "-P"}:
        patterns = list(map(_extended, patterns))
    pattern = (r"(?<!\w)(?:{})(?!\w)" if "-w" in options else "{}").format("|".join(patterns))
    before, after = (abs(int(options.get(name) or options.get("-C") or 0)) for name in ("-B", "-A"))
    most = abs(int(options["-m"])) if "-m" in options else None

    def run(text: str) -> str:
        grep, lines = Grep(f"(?i){pattern}" if "-i" in options else pattern), _lines(text)
        hits = {number for rows in grep.rows([text] if text else []) for number, _, _ in rows}
        chosen = [n for n in range(1, len(lines) + 1) if (n in hits) != ("-v" in options)][:most]
        return (
            f"{len(chosen)}\n" if "-c" in options else _printed(lines, chosen, before, after, "-n" in options)
        )

    return run


def _extended(pattern: str) -> str:
    """In grep's basic syntax, these signs are special only after a backslash."""
    swapped = {sign: f"\\{sign}" for sign in "|(){}+?"} | {f"\\{sign}": sign for sign in "|(){}+?"}
    return re.sub(r"\\.|.", lambda found: swapped.get(found[0], found[0]), pattern)


def _printed(lines: list[str], chosen: list[int], before: int, after: int, numbered: bool) -> str:
    printed, last, matching = [], 0, set(chosen)
    for hit in chosen:
        for number in range(max(last + 1, hit - before), min(len(lines), hit + after) + 1):
            if last and number > last + 1 and (before or after):
                printed.append("--\n")
            label = f"{number}{':' if number in matching else '-'}" if numbered else ""
            printed.append(label + lines[number - 1].removesuffix("\n") + "\n")
            last = number
    return "".join(printed)


_MAKERS = {"cat": _cat, "wc": _wc, "head": _end, "tail": _end, "sed": _sed}
_MAKERS |= dict.fromkeys(("grep", "egrep", "fgrep", "rg"), _grep)
