"""Sort findings into rules: messages with one wording, in which only names and values differ."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import islice

from sift_cli.core.patterns import lazy
from sift_cli.formats.findings.finding import CODE, Finding

Rule = dict[str, list[Finding]]  # the findings of each distinct message, in the order of their first

_QUOTED = r"""(?<!\w)(?:"[^"\n]*"|'[^'\n]*'|`[^`\n]*`|‘[^’\n]*’)(?<!\d:\d.)(?<!\d:\d\d.)"""
_TOKEN = lazy(rf"({_QUOTED}|\d+(?::\d+)+|[-/]?[\w$#@][\w$#@./-]*(?<![.])|\S)")
_NAME_AT_START = lazy(
    rf"(?:\S+ )?\[?{CODE}\b|\[\w+::[\w:]+\]|(?:\S+ ){{0,2}}\w+(?:\[[\w/-]+\]|\([\w/-]+\):|(?:/\w+)+[: ])"
)
_NAME_AT_END = lazy(r"(?<=[ ][\[(])(?:-?[A-Za-z]+[-_/.A-Z][\w=/.,+-]+)(?=[\])]$)|(?<=  )[@\w/-]+$")
_FAR_FROM_A_SLOT = lazy(r"(?:^|(?<=\d\}))(?:(?!\{\d+\}).)++")
_NUMBERS = lazy(r"[\d./:]+")
_NEAR_A_SLOT = 3  # words
_MOST_TRIED = 20
_WORDS_FOR_A_NAME = 4  # a wording needs this many tokens for each unquoted one that differs
_MOST_FOR_NAMES = 0.55  # of the messages' characters
_LIST_OF_NAMES = 12
_FEW_NAMES = 3  # in one message
_FEW_NUMBERS = 3  # more are measurements, and no kinds
_WORTH_AN_EXAMPLE = 8  # findings that would each repeat a word


class _Wording:
    def __init__(self, tokens: list[str]) -> None:
        self.rule: Rule = {}
        self._tokens = tokens
        self._names: set[int] = set()  # the unquoted tokens that differ

    def takes(self, tokens: list[str]) -> bool:
        names = self._names.copy()
        for index, (own, other) in enumerate(zip(self._tokens, tokens, strict=True)):
            if own != other and not (_is_value(own) and _is_value(other)):
                if not (_is_name(own) and _is_name(other)):
                    return False
                names.add(index)
        if len(names) * _WORDS_FOR_A_NAME > len(tokens) + 1:
            return False
        self._names = names
        return True


@lru_cache(1024)
def _split(message: str) -> list[str]:
    """Every other item is a token."""
    return _TOKEN.split(message)


def _is_value(token: str) -> bool:
    return is_quoted(token) or token.lstrip("-")[:1].isdigit()


def is_quoted(word: str) -> bool:
    return len(word) > 1 and word[0] in "\"'`‘" and word[-1] in "\"'`’"


def _is_name(token: str) -> bool:
    return len(token) > 1 or token.isalnum() or token == "_"


def rules_of(findings: list[Finding], text_of: Callable[[Finding], str]) -> list[Rule]:
    """`text_of` gives the part of a finding's message that counts."""
    rules: list[Rule] = []
    alike: dict[object, list[_Wording]] = {}
    known: dict[tuple[int, str], Rule] = {}
    for finding in findings:
        message = " ".join(text_of(finding).split())
        if finding.is_wanted:
            rules.append({message: [finding]})
            continue
        if (rule := known.get((finding.level, message))) is None:
            tokens = _split(message)[1::2]
            candidates = alike.setdefault((finding.level, len(tokens), *_names(finding)), [])
            wording = next((each for each in candidates[-_MOST_TRIED:] if each.takes(tokens)), None)
            if not wording:
                candidates.append(wording := _Wording(tokens))
                rules.append(wording.rule)
            rule = known[finding.level, message] = wording.rule
        rule.setdefault(message, []).append(finding)
    return rules


def _names(finding: Finding) -> list[str]:
    """What the tool calls the finding's rule."""
    first, last = finding.message[0], finding.message[-1]
    return [
        name[0]
        for name in (_NAME_AT_START.match(first), _NAME_AT_END.search(last[-80:]))
        if name and finding.title is None
    ]


def parted(rule: Rule) -> Iterator[Rule]:
    """Give a word an example of its own if many findings share it, or if it is no name."""
    columns = [each for each in _columns(rule) if len(set(each)) > 1]
    most = sum(map(len, rule.values())) / _WORTH_AN_EXAMPLE
    quotes_names = any(is_quoted(column[0]) for column in columns)
    for column in sorted(columns, key=lambda words: len(set(words))):
        is_shared = len(set(column)) <= (min(most, _FEW_NUMBERS) if column[0].isdigit() else most)
        if is_shared or (quotes_names and all(map(str.isalpha, column))):
            parts: dict[str, Rule] = {}
            for word, (message, alike) in zip(column, rule.items(), strict=True):
                parts.setdefault(word, {})[message] = alike
            for part in parts.values():
                yield from parted(part)
            return
    yield rule


def _columns(rule: Rule) -> Iterator[tuple[str, ...]]:
    return islice(zip(*map(_split, rule), strict=True), 1, None, 2) if len(rule) > 1 else iter(())


def differs_in_numbers(rule: Rule) -> bool:
    """And in nothing else."""
    return all(len(set(column)) == 1 or _NUMBERS.fullmatch("".join(column)) for column in _columns(rule))


def is_mostly_wording(rule: Rule) -> bool:
    """Long or many names are easier to read in their sentence, and taking them out would save little."""
    columns = [column for column in _columns(rule) if len(set(column)) > 1]
    if len(columns) == 1 and len(rule) >= _LIST_OF_NAMES:
        return True  # what goes is each one's path
    are_few = len({column for column in columns if is_quoted(column[0])}) <= _FEW_NAMES
    return (
        are_few and sum([len("".join(column)) for column in columns]) <= sum(map(len, rule)) * _MOST_FOR_NAMES
    )


def differences(messages: list[str]) -> tuple[str, list[tuple[str, ...]]]:
    """Each message's own words, and the wording with {1}, {2} and so on for them.

    There is no wording if the first message's words say well enough where the others' go.
    """
    columns = list(zip(*map(_split, messages), strict=True))
    varies = [len(set(column)) > 1 for column in columns] + [False, False]
    slots: dict[tuple[str, ...], int] = {}
    fixed = set()
    wording = ""
    index = 0
    while index < len(columns):
        end = index + 1
        if not varies[index]:
            wording += columns[index][0]
            fixed.add(columns[index][0])
        else:
            while varies[end] or (varies[end + 1] and columns[end][0] == " "):  # one phrase
                end += 1
            words = tuple(map("".join, zip(*columns[index:end], strict=True)))
            wording += f"{{{slots.setdefault(words, len(slots) + 1)}}}"
        index = end
    values = list(zip(*slots, strict=True))
    is_clear = len(set(values[0]) - fixed) == len(slots)
    return "" if is_clear else _FAR_FROM_A_SLOT.sub(_shortened, wording), values


def _shortened(stretch: re.Match[str]) -> str:
    """The example has all of the wording, so a few words are enough to show where a slot is."""
    words = stretch[0].split(" ")
    before = words[:_NEAR_A_SLOT] if stretch.start() else []
    after = words[-_NEAR_A_SLOT:] if stretch.end() < len(stretch.string) else []
    return " ".join([*before, "…", *after]) if len(words) > 2 * _NEAR_A_SLOT + 1 else stretch[0]
