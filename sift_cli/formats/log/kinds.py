"""The kind of one line, judged without its neighbours."""

from __future__ import annotations

from collections.abc import Mapping

from sift_cli.core.patterns import lazy, lowered
from sift_cli.formats.log import vocabulary as v

# Routine kinds are named as a gap counts them.
PASSED, SKIPPED, STARTED, REQUEST, PROGRESS = "passed", "skipped", "started", "requests", "progress lines"
ROUTINE = frozenset({PASSED, SKIPPED, STARTED, REQUEST, PROGRESS, *v.ACTIVITY_OF.values()})
BLANK, PLAIN, COMMAND, SUMMARY, ADVICE = "blank", "plain", "command", "summary", "advice"
TITLE = "title"  # heads one test's failure report
ERROR = "error"
TROUBLE = "trouble"  # has a word that may or may not mean a failure
WARNING = "warning"
CALL = "call"  # names the function of the frame below it
FRAME, EXCERPT, NOTE, LEAD_IN = "frame", "excerpt", "note", "lead-in"

_EXCERPT = lazy(r"\s*(?:[>❯] *)?\d* *[|│](?: |$)|\s*[\^~]+[\^~\s-]*$")
_TEST_DOTS = lazy(r"(?:\S+ )?[.sxXFE]+ *(?:\[ *\d+%\])?$")
TROUBLE_STEMS = ("error", "fatal", "fail", "panic", "exception", "traceback", "crit", "emerg", "err!")


def trouble_at(line: str) -> int:
    """Where in a long line the first error word is, or -1."""
    lower = lowered(line)
    return next((at for stem in (*TROUBLE_STEMS, "denied", "cannot", "warn") if (at := lower.find(stem)) >= 0), -1)


def reports_failure(tally: str) -> bool:
    """`2 failed` does, but `0 failed` and `1 xfailed` don't."""
    lower = v.NOTHING_WRONG.sub("", tally.partition("\t")[0]).lower().replace("xfail", "")
    return "fail" in lower or "error" in lower or "***" in lower or "stopped" in lower


def abridged(line: str, size: int) -> str:
    """A long line's start and the part around its error word."""
    if len(line) <= size:
        return line
    at = max(size // 2, trouble_at(line) - size // 4)
    return line[: size // 2] + line[at : at + size // 2]


class Vocabulary:
    """The telling words among those of one log. Most lines are settled by set operations alone."""

    def __init__(self, counts: Mapping[str, int], repeated: set[str]) -> None:
        known = counts.keys()
        # A verb makes a line routine only if the log uses it routinely.
        self.activities = {word: v.ACTIVITY_OF[word] for word in known & v.ACTIVITY_OF.keys() if counts[word] > 2 or word in repeated}
        self.errors = (known & v.ERROR_WORDS) | {word for word in known if word.endswith(v.ERROR_ENDINGS)}
        self.warnings = (known & v.WARNING_WORDS) | {word for word in known if word.endswith("Warning")}
        self.alarms = self.errors | self.warnings | (known & (v.TROUBLE_WORDS | v.NEGATIONS))

    def classify(self, body: str, words: list[str]) -> tuple[str, bool]:
        """The kind, and whether a line with the same words and other digits could have another."""
        if not words:
            return (PLAIN if body.strip(" \t:[](),=\"*;`{}\r") or "{" in body or "}" in body else BLANK), True
        text = body.strip()
        first = words[0]
        if len(words) < 3 and text[-1] in "]!" and v.LEVELS.issuperset(word.rstrip("!") for word in words):
            return BLANK, True
        if text.startswith(v.RUNNER_CHATTER + v.PREAMBLE):
            return PROGRESS, False
        if not text[0].isalpha():
            if kind := _by_layout(body, text):
                return kind, text[0].isdigit()
            first = next((word for word in words if word not in v.TAGS and word.strip("-%/.+#")), first)
        elif first in v.TAGS:
            first = next((word for word in words if word not in v.TAGS), first)
        if words[0] in v.FRAME_FIRST and v.FRAME.match(body):
            return FRAME, False
        alarmed = not self.alarms.isdisjoint(words)
        if body[0] in " \t" and not alarmed and (text[-1] in "0123456789)" or " +0x" in text) and ("." in text or "node:" in text) and v.BARE_FRAME.match(body[:400]) and "/" in text:
            return FRAME, True
        if not v.METHODS.isdisjoint(words) and (status := v.STATUS.search(body)):
            if status[1] >= "400":
                return (ERROR if status[1] >= "500" else WARNING), True
            if not alarmed:
                return REQUEST, True
        if text.startswith(v.CONCLUSIONS) or (first == "BUILD" and len(words) < 6):
            return SUMMARY, False
        routine = _routine(text, words, first, alarmed) or self.activities.get(first)
        if routine and not (alarmed and self._overrules(routine, text, words)):
            return routine, alarmed
        return self._telling(body, text, words, alarmed)

    def _overrules(self, routine: str, text: str, words: list[str]) -> bool:
        """A passing test may be about errors, and a probe may fail, but a download may not."""
        if routine in (PASSED, SKIPPED, STARTED):
            return words[0] not in v.PASS_FIRST and not {"FAILED", "FAIL", "ERROR"}.isdisjoint(words[:2])
        if text.startswith(("-- ", "checking ", "Checking ")):
            return False
        return not (self.errors.isdisjoint(words) and self.warnings.isdisjoint(words))

    def _telling(self, body: str, text: str, words: list[str], alarmed: bool) -> tuple[str, bool]:
        if text.startswith(("FAIL", "ERROR", "not ok", "Failure", "Error")) and v.TITLE.match(body):
            return TITLE, False
        if alarmed and any(map(text.__contains__, v.BOILERPLATE)):
            return ADVICE, False
        place = v.LOCATION.match(body) if ":" in text or "): " in text else None
        message = body[place.end() :] if place else text
        if place and message.startswith(v.QUIET_LEVELS):
            return PLAIN, False
        if place and message.startswith(("note", "Note", "help", "info")):
            return (LEAD_IN if message.startswith("note: In ") else NOTE), False
        if ("In" in words or "in" in words or "required" in words) and any(map(text.__contains__, v.LEAD_INS)):
            return LEAD_IN, False
        if place and (not message or message.startswith("in ")):
            return FRAME, False
        counted = not place and not v.TALLY_WORDS.isdisjoint(words) and len(words) < 24
        if counted and v.TALLY.search(text) and ": error" not in text and not text.startswith("E "):
            return SUMMARY, True
        if text.startswith(v.ERROR_STARTS):
            return ERROR, False
        if body.startswith("diff --git "):
            return TROUBLE, False
        kind = self._alarm(message if place else text, words) if alarmed else None
        if place and kind in (None, TROUBLE):
            return ERROR, alarmed
        return kind or (NOTE if words[0] in ("note", "help", "hint", "Hint", "Note") else PLAIN), alarmed or counted

    def _alarm(self, text: str, words: list[str]) -> str | None:
        errors, warnings = not self.errors.isdisjoint(words), not self.warnings.isdisjoint(words)
        if (errors or warnings) and (clean := v.NOTHING_WRONG.sub(" ", text)) != text:
            lower = clean.lower()
            errors = errors and any(word.lower() in lower for word in self.errors.intersection(words))
            warnings = warnings and "warn" in lower
            text = clean
        if warnings and "RACE" not in words and next(word for word in words if word in self.warnings or word in self.errors) in self.warnings:
            return WARNING
        if (errors and v.DECLARED_ERROR.search(text)) or any(map(text.__contains__, v.SILENT_ERRORS)):
            return ERROR
        if errors or not v.TROUBLE_WORDS.isdisjoint(words):
            return TROUBLE
        return TROUBLE if not v.NEGATIONS.isdisjoint(words) and v.NEGATED.search(text) else None


def _by_layout(body: str, text: str) -> str | None:
    """Kinds that a line's punctuation gives away."""
    sign = text[0]
    if (sign in "^~" or "|" in text[:10] or "│" in text[:10]) and _EXCERPT.match(body):
        return EXCERPT
    if text.startswith(("--> ", "::: ", "= note", "= help", "┌─")):
        return NOTE
    if not text.strip("-=_*~#+─━═⎯ "):
        return BLANK
    if (sign in "_●" or text.startswith("---") or ") " in text[:5]) and v.TITLE.match(body):
        return TITLE
    if sign in "━█" or (sign == "." and _TEST_DOTS.match(text)):
        return PROGRESS
    if body[0] == " " and sign.isdigit() and "::" in text and text.partition(": ")[0].isdigit():
        return CALL
    return None


def _routine(text: str, words: list[str], first: str, alarmed: bool) -> str | None:
    if first in v.PASS_FIRST and len(words) > 1 and (first != "Start" or len(words) == 2):
        return STARTED if first in v.STARTED else PASSED
    if not v.PASS_ANYWHERE.isdisjoint(words) and "Failed" not in words and len(words) > 1:
        return PASSED
    if not v.SKIP_WORDS.isdisjoint(words) and ("ignored" not in words or "..." in text) and "Failures" not in words:
        return SKIPPED
    if words[-1] in v.PASS_LAST and len(words) > 2 and (not alarmed or "..." in text) and not v.TALLY.search(text):
        return PASSED
    if "directory" in words and any(map(text.__contains__, v.MAKE_CHATTER)):
        return PROGRESS
    if "%" in words and not alarmed and (_TEST_DOTS.match(text) or "/s" in text or "ETA" in words or "eta" in words):
        return PROGRESS
    return None
