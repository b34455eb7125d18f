"""Sort findings into rules: messages with one wording, in which only names and values differ."""

from __future__ import annotations

import re

from sift_cli.core.patterns import lazy
from sift_cli.formats.findings.reading import Finding

_QUOTED = r"""(?<!\w)(?:"[^"\n]*"|'[^'\n]*'|`[^`\n]*`|‘[^’\n]*’)(?<!\d:\d.)(?<!\d:\d\d.)"""
_TOKEN = lazy(rf"({_QUOTED}|\d+(?::\d+)+|-?[\w$#@][\w$#@./-]*(?<![.])|\S)")
_RULE_NAME = lazy(r"^(?:\S+ )?[A-Z]{1,6}\d{2,5}\b|^\w+\[\w+\]|(?<=[ ][\[(])[A-Za-z-][\w=/.,+-]+(?=[\])]$)")
_FAR_FROM_A_SLOT = lazy(r"(?:^|(?<=\d\}))(?:(?!\{\d+\}).)++")
_NEAR_A_SLOT = 3  # words
_MOST_TRIED = 30
_WORDS_FOR_A_NAME = 4  # a wording needs this many tokens for each unquoted one that differs


class Rule:
    """`by_message` has the findings of each distinct message, in the order of their first."""

    def __init__(self, message: str) -> None:
        self.by_message: dict[str, list[Finding]] = {}
        self._tokens = _TOKEN.findall(message)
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


def _is_value(token: str) -> bool:
    return (len(token) > 1 and token[0] in "\"'`‘") or token.lstrip("-")[:1].isdigit()


def _is_name(token: str) -> bool:
    return len(token) > 1 or token.isalnum() or token == "_"


def rules_of(findings: list[Finding], with_titles: bool) -> list[Rule]:
    """`with_titles` takes a test's name to be part of its message."""
    rules: list[Rule] = []
    alike: dict[object, list[Rule]] = {}
    known: dict[tuple[int, str], Rule] = {}
    for finding in findings:
        title = finding.title if with_titles else None
        message = " ".join(" ".join([title or "", *finding.message]).split())
        if finding.is_wanted:
            rules.append(Rule(message))
            rules[-1].by_message[message] = [finding]
            continue
        if not (rule := known.get((finding.level, message))):
            tokens = _TOKEN.findall(message)
            names = _RULE_NAME.findall(finding.message[0].rstrip())
            candidates = alike.setdefault((finding.level, len(tokens), *names), [])
            rule = next((rule for rule in candidates[-_MOST_TRIED:] if rule.takes(tokens)), None)
            if not rule:
                candidates.append(rule := Rule(message))
                rules.append(rule)
            known[finding.level, message] = rule
        rule.by_message.setdefault(message, []).append(finding)
    return rules


def differences(messages: list[str]) -> tuple[str, list[tuple[str, ...]]]:
    """The wording of one rule's messages, with {1}, {2} and so on, and each message's words for those."""
    columns = list(zip(*map(_TOKEN.split, messages), strict=True))
    varies = [len(set(column)) > 1 for column in columns] + [False, False]
    slots: dict[tuple[str, ...], int] = {}
    wording = ""
    index = 0
    while index < len(columns):
        end = index + 1
        if not varies[index]:
            wording += columns[index][0]
        else:
            while varies[end] or (varies[end + 1] and columns[end][0] == " "):  # one phrase
                end += 1
            words = tuple(map("".join, zip(*columns[index:end], strict=True)))
            wording += f"{{{slots.setdefault(words, len(slots) + 1)}}}"
        index = end
    return _FAR_FROM_A_SLOT.sub(_shortened, wording), list(zip(*slots, strict=True))


def _shortened(stretch: re.Match[str]) -> str:
    """The example has all of the wording, so a few words are enough to show where a slot is."""
    words = stretch[0].split(" ")
    before = words[:_NEAR_A_SLOT] if stretch.start() else []
    after = words[-_NEAR_A_SLOT:] if stretch.end() < len(stretch.string) else []
    return " ".join([*before, "…", *after]) if len(words) > 2 * _NEAR_A_SLOT + 1 else stretch[0]
