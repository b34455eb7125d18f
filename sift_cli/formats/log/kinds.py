"""The kind of one line, judged without its neighbours."""

from __future__ import annotations

import re

from sift_cli.core.patterns import lazy, lowered
from sift_cli.formats.log import vocabulary as v
from sift_cli.formats.shared import error_words

# Routine kinds are named as a gap counts them.
PASSED, SKIPPED, STARTED, REQUEST, PROGRESS = "passed", "skipped", "started", "requests", "progress lines"
ACTIVITIES = frozenset(v.ACTIVITY_OF.values())
ROUTINE = ACTIVITIES | {PASSED, SKIPPED, STARTED, REQUEST, PROGRESS}
BLANK, PLAIN, COMMAND, SUMMARY = "blank", "plain", "command", "summary"
BOILERPLATE = "boilerplate"  # what a tool prints with every run or every failure
TITLE = "title"  # heads one test's failure report
ERROR, WARNING = "error", "warning"
TROUBLE = "trouble"  # has a word that may or may not mean a failure
FRAME, EXCERPT, NOTE, LEAD_IN = "frame", "excerpt", "note", "lead-in"
CALL = "call"  # names the function of the frame below it

TROUBLE_STEMS = error_words.STEMS
_EXCERPT = lazy(r"[>❯ ]*\d* *[|│](?: |$)|[\^~][\^~\s-]*$")
_COUNTED = lazy(r"\[\d+/\d+\] (?:Building|Linking|Compiling|Generating|/|: )")
_TEST_DOTS = lazy(r"(?:\S+ )?[.sxXFE]+ *(?:\[ *\d+%\])?$")
_KNOWN_STARTS = v.RUNNER_CHATTER + v.PREAMBLE + v.CONCLUSIONS + v.ERROR_STARTS + v.DIFF_STARTS


def trouble_at(line: str) -> int:
    """Where in a long line the first error word is, or -1."""
    lower = lowered(line)
    return next(
        (at for stem in (*TROUBLE_STEMS, "denied", "cannot", "warn") if (at := lower.find(stem)) >= 0), -1
    )


def reports_failure(tally: str) -> bool:
    """`2 failed` does, but `0 failed` and `1 xfailed` don't."""
    lower = _without_zero_counts(tally.partition("\t")[0].lower()).replace("xfail", "")
    return "fail" in lower or "error" in lower or "***" in lower or "stopped" in lower


def _without_zero_counts(lower: str) -> str:
    return v.NOTHING_WRONG.sub(" ", lower) if any(map(lower.__contains__, v.NOTHING_HINTS)) else lower


def abridged(line: str, size: int) -> str:
    """A long line's start and the part around its error word."""
    if len(line) <= size:
        return line
    at = max(size // 2, trouble_at(line) - size // 4)
    return line[: size // 2] + line[at : at + size // 2]


class Classifier:
    """Knows the telling words of one log, so that most lines are settled by set operations alone."""

    def __init__(self, words: set[str], verbs: set[str]) -> None:
        """`verbs` are those that the log uses routinely. Only they make a line routine."""
        named = {word for word in words if word.endswith(v.CLASS_ENDINGS)}
        self.warnings = (words & error_words.WARNING_WORDS) | {
            word for word in named if word.endswith("Warning")
        }
        self.errors = (words & error_words.ERROR_WORDS) | (named - self.warnings)
        self.alarms = (
            self.errors | self.warnings | (words & error_words.TROUBLE_WORDS) | (words & v.NEGATIONS)
        )
        self.activities = {word: v.ACTIVITY_OF[word] for word in verbs}
        self.cues = self.alarms | words & v.CUE_WORDS

    def classify(self, body: str, words: list[str]) -> tuple[str, bool]:
        """The kind, and whether a line with the same words and other digits could have another."""
        text = body.strip()
        if not words:
            return (PLAIN if text.strip(' :[](),="*;`.') else BLANK), True
        first = words[0]
        if not text[0].isalpha() and (kind := _by_layout(body, text)):
            return kind, text[0].isdigit()
        if text.startswith(_KNOWN_STARTS) and (kind := _by_start(body, text)):
            return kind, False
        if first in v.FRAME_FIRST and v.FRAME.match(text):
            return FRAME, False
        if first in v.TAGS or not first[0].isalpha():
            first = next((word for word in words if word not in v.TAGS and word.strip("-%/.+#")), first)
        activity = self.activities.get(first) or _build_step(text)
        if self.cues.isdisjoint(words):
            return activity or _by_place(body, text, words) or PLAIN, False
        alarmed = not self.alarms.isdisjoint(words)
        status = None if v.METHODS.isdisjoint(words) else _status(text, words)
        if status and (status[1] >= "400" or not alarmed):
            return (ERROR if status[1] >= "500" else WARNING if status[1] >= "400" else REQUEST), True
        routine = _routine(text, words, first, alarmed) or activity
        if routine and not (alarmed and self._overrules(routine, text, words)):
            return routine, alarmed
        return self._by_words(body, text, words, alarmed)

    def _overrules(self, routine: str, text: str, words: list[str]) -> bool:
        """A passing test may be about errors, and a probe may fail, but a download may not."""
        if routine in (PASSED, SKIPPED, STARTED):
            return words[0] not in v.PASS_FIRST and not {"FAILED", "FAIL", "ERROR"}.isdisjoint(words[:2])
        if text.startswith(("-- ", "checking ", "Checking ")):
            return False
        return not (self.errors.isdisjoint(words) and self.warnings.isdisjoint(words))

    def _by_words(self, body: str, text: str, words: list[str], alarmed: bool) -> tuple[str, bool]:
        if len(words) < 3 and text[-1] in "]!" and v.LEVELS.issuperset(words):
            return BLANK, True
        if text.startswith(("FAIL", "ERROR:", "not ok", "Failure:", "Error:")) and v.TITLE.match(body):
            return TITLE, False
        if alarmed and any(map(text.__contains__, v.ADVICE)):
            return BOILERPLATE, False
        if not v.LEAD_IN_WORDS.isdisjoint(words) and any(map(text.__contains__, v.LEAD_INS)):
            return LEAD_IN, False
        placed = _by_place(body, text, words, alarmed)
        if placed and placed != ERROR:
            return placed, False
        counted = not placed and len(words) < 24 and not v.TALLY_WORDS.isdisjoint(words)
        if counted and ": error" not in text and v.TALLY.search(text.lower()):
            return SUMMARY, True
        kind = self._alarm(text, words) if alarmed else None
        if placed:
            return (WARNING if kind == WARNING else ERROR), False
        if kind is None and words[0] in v.NOTE_WORDS:
            return NOTE, False
        return kind or PLAIN, counted or (alarmed and kind != WARNING)

    def _alarm(self, text: str, words: list[str]) -> str | None:
        telling = [word for word in words if word in self.errors or word in self.warnings]
        if telling:
            rest = _without_zero_counts(text.lower())
            telling = [word for word in telling if word.lower() in rest]
        if telling and telling[0] in self.warnings and "RACE" not in telling:
            return WARNING
        if (telling and error_words.DECLARED_ERROR.search(text)) or any(
            map(text.__contains__, v.SILENT_ERRORS)
        ):
            return ERROR
        if trouble := error_words.TROUBLE_WORDS.intersection(words):
            # Capitals or stars make it a verdict.
            return ERROR if any(word.isupper() or "***" + word in text for word in trouble) else TROUBLE
        if telling:
            return TROUBLE
        lower = text.lower()
        return TROUBLE if any(map(lower.__contains__, v.NEGATED)) else None


def _by_layout(body: str, text: str) -> str | None:
    """Kinds that a line's punctuation gives away."""
    sign = text[0]
    if (sign in "^~" or "|" in text[:10] or "│" in text[:10]) and _EXCERPT.match(text):
        return EXCERPT
    if sign.isdigit():
        if body.partition("\t")[0].isdigit() and body.count("\t") == 1 and "/" not in body and "  " in body:
            return EXCERPT
        if ") " in text[:5] and v.TITLE.match(body):
            return TITLE
        return CALL if body[0] == " " and "::" in text and text.partition(": ")[0].isdigit() else None
    if text.startswith(("--> ", "::: ", "= note", "= help", "┌─")):
        return NOTE
    if not text.strip("-=_*~#+─━═⎯ "):
        return BLANK
    if (sign in "_●" or text.startswith("---")) and v.TITLE.match(body):
        return TITLE
    return PROGRESS if sign in "━█" or (sign == "." and _TEST_DOTS.match(text)) else None


def _by_start(body: str, text: str) -> str | None:
    if text.startswith(v.RUNNER_CHATTER):
        return PROGRESS
    if text.startswith(v.PREAMBLE):
        return BOILERPLATE
    if text.startswith(v.CONCLUSIONS):
        return SUMMARY
    return ERROR if text.startswith(v.ERROR_STARTS) or body.startswith(v.DIFF_STARTS) else None


def _by_place(body: str, text: str, words: list[str], alarmed: bool = False) -> str | None:
    """A line that starts or ends with a place in a file is a diagnostic or a frame."""
    if ":" not in text:
        return None
    ends_in_number = text[-1] in "0123456789)" or " +0x" in text
    may_be_frame = ends_in_number and not alarmed and body[0] in " \t" and len(words) < 9
    if may_be_frame and ("/" in text or "node:" in text) and v.BARE_FRAME.match(text[:400]):
        return FRAME
    place = v.LOCATION.match(body) if "." in text or "file:" in text or body[0] == " " else None
    if not place:
        return None
    message = body[place.end() :]
    if not message or message.startswith("in "):
        return FRAME
    is_coverage = message.endswith("%") and len(message.split()) == 2
    if is_coverage or message.startswith(v.QUIET_LEVELS):
        return PLAIN
    return NOTE if message.startswith(("note", "Note", "help", "info")) else ERROR


def is_served(text: str, words: list[str]) -> bool:
    """Whether a request's line has a status below 400."""
    status = _status(text, words)
    return status is not None and status[1] < "400"


def _status(text: str, words: list[str]) -> re.Match[str] | None:
    """It usually follows the method, and searching from there is much quicker."""
    method = next(filter(v.METHODS.__contains__, words))
    return v.STATUS.search(text, max(0, text.find(method))) or v.STATUS.search(text)


def _build_step(text: str) -> str | None:
    """A build tool's command line, under any name, or a step that Ninja counts."""
    compiles = " -o " in text and (" -c " in text or " -I" in text or " --mode=" in text)
    if compiles or text.startswith("make  ") or (text[0] == "[" and _COUNTED.match(text)):
        return v.ACTIVITY_OF["cc"]
    if text.startswith(("/usr/", "cd /")):
        program = text.rpartition(" && ")[2].partition(" ")[0]
        return v.ACTIVITY_OF.get(program.rpartition("/")[2])
    return None


def _routine(text: str, words: list[str], first: str, alarmed: bool) -> str | None:
    if len(words) < 2:
        return PROGRESS if words == ["%"] else None
    if first in v.PASS_FIRST and (first != "Start" or len(words) == 2):
        return STARTED if first in v.STARTED else PASSED
    if not v.PASS_ANYWHERE.isdisjoint(words) and "Failed" not in words:
        return PASSED
    if (
        not v.SKIP_WORDS.isdisjoint(words)
        and ("ignored" not in words or "..." in text)
        and "Failures" not in words
    ):
        return SKIPPED
    if words[-1] in v.PASS_LAST and (not alarmed or "..." in text) and (len(words) > 2 or "..." in text):
        return None if words[-1] == "passed" and v.TALLY.search(text.lower()) else PASSED
    if "directory" in words and any(map(text.__contains__, v.MAKE_CHATTER)):
        return PROGRESS
    if "%" in words and not alarmed and ("/s" in text or "ETA" in words or _TEST_DOTS.match(text)):
        return PROGRESS
    return None
