"""The kind of one line, judged without its neighbours."""

from __future__ import annotations

from sift_cli.core.patterns import lowered
from sift_cli.formats.log import chatter, layouts, runners
from sift_cli.formats.log import kinds as k
from sift_cli.formats.log import vocabulary as v
from sift_cli.formats.shared import error_words

_WORDS_BEFORE_ADVICE = 6  # a level, a tool and a target
_BOILERPLATE = runners.CHATTER + chatter.IDLE
_KNOWN_STARTS = (
    *_BOILERPLATE,
    *v.CONCLUSIONS,
    *v.ERROR_STARTS,
    *v.DIFF_STARTS,
    *v.POINTERS_TO_HELP,
    *v.BEFORE_A_TEST_ID,
    v.NO_TESTS,
)
_KNOWN_PAIRS, _QUIET_STARTS = {start[:2] for start in _KNOWN_STARTS}, {start[:6] for start in chatter.QUIET}
_TO_SPACES = str.maketrans(dict.fromkeys(':[](),="*;`{}', " "))
_ZEROS, _TIMES = str.maketrans("123456789/", "000000000-"), ("00:00:00", "0000-00-00")
_LONGEST_TALLY, _LONGEST_FRAME, _SENTENCE = 23, 8, 5  # in words


def has_any(text: str, parts: tuple[str, ...]) -> bool:
    for part in parts:  # noqa: SIM110 (twice as fast as `any`)
        if part in text:
            return True
    return False


def is_timed(body: str) -> bool:
    """Whether a line starts with a date or the time of day."""
    return body[:11].lstrip("[").translate(_ZEROS).startswith(_TIMES)


def is_pointed_test(text: str) -> bool:
    return text.startswith(layouts.POINTED_TEST) and layouts.IN_SUITE in text


def is_proposed(body: str) -> bool:
    """A numbered line of source, with the sign of what a compiler would do to it."""
    fields = body.split(None, 2)
    return len(fields) > 1 and fields[0].isdigit() and fields[1] in layouts.PROPOSED


def without_parameters(text: str) -> str:
    """What is in the brackets after a test's name says nothing of its result."""
    return v.PARAMETERS.sub("", text) if "]" in text else text


def trouble_at(line: str) -> int:
    """Where in a long line the first error word is, or -1."""
    lower = lowered(line)
    return next((at for stem in v.ALARM_STEMS if (at := lower.find(stem)) >= 0), -1)


def reports_failure(tally: str) -> bool:
    """`2 failed` does, but `0 failed` and `1 xfailed` don't."""
    lower = _without_zero_counts(tally.partition("\t")[0].lower()).replace(v.EXPECTED_FAILURE, "")
    return has_any(lower, v.RED_TALLY)


def _without_zero_counts(lower: str) -> str:
    return v.NOTHING_WRONG.sub(" ", lower) if has_any(lower, v.NOTHING_HINTS) else lower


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
            word for word in named if word.endswith(v.CLASS_ENDINGS[0])
        }
        self.errors = (words & error_words.ERROR_WORDS) | (named - self.warnings)
        self.alarms = (
            self.errors | self.warnings | (words & error_words.TROUBLE_WORDS) | (words & v.NEGATIONS)
        )
        self._lower_alarms = {word.lower() for word in self.alarms - v.NEGATIONS}
        self.activities = {word: v.ACTIVITY_OF[word] for word in verbs}
        self.cues = self.alarms | words & v.CUE_WORDS
        self._telling = self.cues.union(verbs).difference(v.MILD_LEVELS)

    def classify(self, body: str, words: list[str]) -> tuple[str, bool]:
        """The kind, and whether a line with the same words and other digits could have another."""
        if body[:2].isdigit() and self._telling.isdisjoint(words) and is_timed(body):
            return k.PLAIN, False
        text = body.strip()
        if not words:
            return (k.PLAIN if text.strip(' :[](),="*;`.') else k.BLANK), True
        if not text[0].isalpha() and (kind := _by_layout(body, text)):
            return kind, text[0].isdigit()
        if text[:2] in _KNOWN_PAIRS and text.startswith(_KNOWN_STARTS) and (kind := _by_start(body, text)):
            return kind, False
        if text[:6] in _QUIET_STARTS and text.startswith(chatter.QUIET) and self._is_calm(text, words):
            return k.BOILERPLATE, False
        first = words[0]
        if first in v.FRAME_FIRST and v.FRAME.match(text):
            return k.FRAME, False
        if first in v.TAGS or not first[0].isalpha():
            first = _first_word(words)
        activity = _by_verb(self.activities[first], first, text, words) if first in self.activities else None
        activity = activity or _build_step(text)
        if self.cues.isdisjoint(words):
            return activity or _by_place(body, text, words) or k.PLAIN, False
        return self._by_cues(body, text, words, first, activity)

    def _is_calm(self, text: str, words: list[str]) -> bool:
        return self.alarms.isdisjoint(words) and trouble_at(text) < 0

    def _by_cues(
        self, body: str, text: str, words: list[str], first: str, activity: str | None
    ) -> tuple[str, bool]:
        alarmed = not self.alarms.isdisjoint(words)
        status = 0 if v.METHODS.isdisjoint(words) else status_of(text, words)
        if status >= 400:
            return (k.ERROR if status >= 500 else k.WARNING), True
        if status and not alarmed:
            return k.REQUEST, True
        routine = _routine(text, words, first, alarmed) or activity
        if routine and not (alarmed and self._overrules(routine, text, words)):
            return routine, alarmed
        if kind := _by_phrase(body, text, words, alarmed):
            return kind, kind == k.BLANK
        kind, digits_matter = self._by_words(body, text, words, alarmed)
        return k.TROUBLE if routine and kind == k.PLAIN else kind, digits_matter

    def _overrules(self, routine: str, text: str, words: list[str]) -> bool:
        """A test's name may be about errors and a probe may say no. Nothing else in them may alarm."""
        if routine in (k.PASSED, k.SKIPPED, k.STARTED):
            return self._fails_too(without_parameters(text), routine, words[0] in v.PASS_FIRST)
        if text.startswith(v.PROBE_STARTS) and v.PROBE.match(text):
            return False
        if routine == k.BUILD_STEP:  # nor does an option, such as `-fsanitize=undefined`
            text = " ".join([word for word in text.split() if word[0] != "-"])
        return self._is_alarming(text)

    def _fails_too(self, text: str, routine: str, leads: bool) -> bool:
        if text.startswith(v.BEFORE_GO_NAME):
            return self._is_alarming(" ".join(text.split()[3:]))
        marks = set(text.translate(_TO_SPACES).split())
        if leads:
            return not v.FAILED_AFTER_PASS.isdisjoint(marks)
        name, _, result = text.rpartition(v.LEADER)
        if name:
            marks = set(result.translate(_TO_SPACES).split())
        if not v.LEADING_FAILURES.isdisjoint(marks) or v.DENIED_PASS.search(text):
            return True
        if routine != k.PASSED:
            return False  # the reason for a skip may be anything
        outside_name = result if name or "," in text else v.BEFORE_PASS.sub("", text)
        return self._is_alarming(outside_name)

    def _is_alarming(self, text: str) -> bool:
        words = _without_zero_counts(text.lower()).translate(_TO_SPACES).split()
        return not self._lower_alarms.isdisjoint(words) or has_any(text.lower(), v.NEGATED)

    def _by_words(self, body: str, text: str, words: list[str], alarmed: bool) -> tuple[str, bool]:
        placed = _by_place(body, text, words, alarmed)
        if placed and placed != k.ERROR:
            return placed, False
        counted = not placed and len(words) <= _LONGEST_TALLY and not v.TALLY_WORDS.isdisjoint(words)
        if counted and not has_any(text, v.NO_TALLY) and v.TALLY.search(text.lower()):
            return k.SUMMARY, True
        kind = self._alarm(text, words) if alarmed else None
        if placed:
            return (k.WARNING if kind == k.WARNING else k.ERROR), False
        if kind is None and words[0] in v.NOTE_WORDS:
            return k.NOTE, False
        return kind or k.PLAIN, counted or (alarmed and kind != k.WARNING)

    def _alarm(self, text: str, words: list[str]) -> str | None:
        if text[-1] == "," and v.MEMBER.fullmatch(text):
            return None
        telling = [word for word in words if word in self.errors or word in self.warnings]
        if telling:
            rest = _without_zero_counts(text.lower())
            telling = [word for word in telling if word.lower() in rest]
        if telling and telling[0] in self.warnings and not has_any(text, v.ALWAYS_ERRORS):
            return k.WARNING
        if (telling and _is_declared(text, telling)) or has_any(text, v.SILENT_ERRORS):
            return k.ERROR
        if trouble := error_words.TROUBLE_WORDS.intersection(words):
            # Capitals or stars make it a verdict.
            return (
                k.ERROR if any(word.isupper() or v.STRESS + word in text for word in trouble) else k.TROUBLE
            )
        if telling:
            return k.TROUBLE
        lower = text.lower()
        return k.TROUBLE if has_any(lower, v.NEGATED) else None


def _is_declared(text: str, telling: list[str]) -> bool:
    """The commonest forms spare compiling the pattern for all of them."""
    is_loud = any(word.startswith(v.LOUD_STARTS) or word[1:].endswith(v.ERROR_CLASSES) for word in telling)
    return is_loud or bool(error_words.DECLARED_ERROR.search(text))


def _by_verb(kind: str, verb: str, text: str, words: list[str]) -> str | None:
    if kind == k.STEP and (known := v.ACTIVITY_OF_PHRASE.get((verb, *words[words.index(verb) + 1 :][:1]))):
        return known
    if kind == k.BUILD_STEP and verb in v.PLAIN_VERBS and text[0] in "[0123456789" and is_timed(text):
        return k.STEP
    if verb in v.STEPS_ON_FILES and not v.ENDS_IN_FILE.search(text[-20:]):
        return None
    return None if verb in v.ONLY_IN_PHRASES or (len(words) > _SENTENCE and _is_sentence(text)) else kind


def _is_sentence(text: str) -> bool:
    """A verb is followed by a name, a path or a version where it is a tool's routine."""
    fields = text.split(None, _SENTENCE + 1)[: _SENTENCE + 1]
    return v.LEADER not in text and all(field.rstrip(".?!").isalpha() for field in fields)


def _first_word(words: list[str]) -> str:
    """The one that says what the line is about."""
    return next((word for word in words if word not in v.TAGS and word.strip("-%/.+#")), words[0])


def _by_phrase(body: str, text: str, words: list[str], alarmed: bool) -> str | None:
    if len(words) < 3 and text[-1] in "]!" and v.LEVELS.issuperset(words):
        return k.BLANK
    if text.startswith(v.TITLE_STARTS) and v.TITLE.match(body):
        return k.TITLE
    if len(words) <= _SENTENCE and body == text and not v.CUT_WORDS.isdisjoint(words):
        return k.SUMMARY
    if alarmed and has_any(text, v.ADVICE) and _is_only_advice(text):
        return k.BOILERPLATE
    leads_in = not v.LEAD_IN_WORDS.isdisjoint(words) and has_any(text, v.LEAD_INS)
    return k.LEAD_IN if leads_in and not (alarmed and has_any(text, v.OWN_MESSAGES)) else None


def _is_only_advice(text: str) -> bool:
    """An error may end with advice, and is still the error."""
    before = text[: min(at for advice in v.ADVICE if (at := text.find(advice)) >= 0)]
    return len(before.split()) <= _WORDS_BEFORE_ADVICE


def _by_number(body: str, text: str) -> str | None:
    if body.partition("\t")[0].isdigit() and body.count("\t") == 1 and "/" not in body and "  " in body:
        return k.EXCERPT
    if (") " in text[:5] and v.TITLE.match(body)) or (v.STRESS in text and layouts.NUMBERED_TEST.match(body)):
        return k.TITLE
    return k.CALL if v.NUMBERED_CALL.match(body) else None


def _by_layout(body: str, text: str) -> str | None:
    """Kinds that a line's punctuation gives away."""
    sign = text[0]
    if (sign in "^~╷╵" or "|" in text[:10] or "│" in text[:10]) and v.EXCERPT.match(text):
        return k.EXCERPT
    if sign.isdigit():
        return _by_number(body, text)
    if is_pointed_test(text):
        return k.ERROR
    if text.startswith(v.WARNING_MARK):
        return k.WARNING
    if text.startswith(v.NOTE_STARTS) and text[4:].partition(" ")[0] not in v.METHODS:
        return k.NOTE
    if not text.strip(v.RULER):
        return k.BLANK
    if text.startswith(v.DIVIDERS) and text.endswith(v.DIVIDER_ENDS):
        return k.BOILERPLATE
    if text.startswith(v.TITLE_STARTS) and v.TITLE.match(body):
        return k.TITLE
    return k.PROGRESS if sign in v.BARS or (sign == "." and v.TEST_DOTS.match(text)) else None


def _by_start(body: str, text: str) -> str | None:
    if text.startswith(_BOILERPLATE):
        return k.WARNING if v.WARNING_WITHIN in text else k.BOILERPLATE
    if text.startswith(v.BEFORE_A_TEST_ID):
        return k.TITLE
    if text.startswith(v.POINTERS_TO_HELP):
        return k.NOTE
    if text.startswith(v.NO_TESTS) or text.endswith(v.NO_TEST_MATCHED):
        return k.SKIPPED
    if text.startswith(v.CONCLUSIONS):
        return k.SUMMARY
    return k.ERROR if text.startswith(v.ERROR_STARTS) or body.startswith(v.DIFF_STARTS) else None


def _by_place(body: str, text: str, words: list[str], alarmed: bool = False) -> str | None:
    """A line that starts or ends with a place in a file is a diagnostic or a frame."""
    if ":" not in text:
        return None
    ends_in_number = text[-1] in "0123456789)" or layouts.FRAME_OFFSET in text
    may_be_frame = ends_in_number and not alarmed and body[0] in " \t" and len(words) <= _LONGEST_FRAME
    if may_be_frame and has_any(text, v.BARE_FRAME_HINTS) and v.BARE_FRAME.match(text[:400]):
        return k.FRAME
    place = v.LOCATION.match(body) if "." in text or v.BARE_FILE in text or body[0] in " /" else None
    return _by_message(body[place.end() :]) if place else None


def _by_message(message: str) -> str:
    if not message or (message.startswith(v.FRAME_MESSAGE) and v.RAISED not in message):
        return k.FRAME
    if message.startswith(v.PLACED_PASSES):
        return k.SUMMARY if v.COUNT_OF_PASSES.match(message) else k.PASSED
    is_coverage = message.endswith("%") and len(message.split()) == 2
    if is_coverage or message.startswith(v.QUIET_LEVELS):
        return k.PLAIN
    return k.NOTE if message.startswith(v.PLACED_NOTES) else k.ERROR


def status_of(text: str, words: list[str]) -> int:
    """A request's status, or 0. It usually follows the method, and searching from there is much quicker."""
    method = next(filter(v.METHODS.__contains__, words))
    match = v.STATUS.search(text, max(0, text.find(method))) or v.STATUS.search(text)
    if match:
        return int(match[1])
    before = text.partition(f" {method} /")[0][-4:]  # Tornado's comes first
    return int(before) if before[:1] == " " and before[1:].isdecimal() and "100" <= before[1:] < "600" else 0


def _build_step(text: str) -> str | None:
    if v.COMPILER_OUTPUT in text and has_any(text, v.COMPILER_OPTIONS):
        return k.BUILD_STEP
    if text.startswith(v.SUB_MAKE) or (text[0] == "[" and text[1:2].isdigit() and v.BUILD_STEP.match(text)):
        return k.BUILD_STEP
    if text.startswith(v.FULL_COMMANDS):
        program = text.rpartition(" && ")[2].partition(" ")[0]
        return v.ACTIVITY_OF.get(program.rpartition("/")[2])
    return None


def _routine(text: str, words: list[str], first: str, alarmed: bool) -> str | None:
    if len(words) < 2:
        return k.PROGRESS if words == [v.PERCENT] else None
    if first in v.PASS_FIRST and (first != v.BARE_START or len(words) == 2):
        return k.STARTED if first in v.STARTED else k.PASSED
    if not v.PASS_ANYWHERE.isdisjoint(words) and v.NOT_PASSED not in words:
        return k.PASSED
    if not v.SKIP_WORDS.isdisjoint(words) and _is_skip(text, words):
        return k.SKIPPED
    if _ends_well(text, words, alarmed):
        return k.PASSED
    if not v.REFRESH_WORDS.isdisjoint(words) and v.REFRESH.search(text):
        return k.REFRESH
    return k.PROGRESS if _is_progress(text, words, alarmed) else None


def _ends_well(text: str, words: list[str], alarmed: bool) -> bool:
    last = words[-2] if words[-1] in v.TIME_UNITS else words[-1]
    if last not in v.PASS_LAST or not (v.LEADER in text or (len(words) > 2 and not alarmed)):
        return False
    if v.LEADER not in text and is_timed(text):
        return False  # a server's event
    return not (last == k.PASSED and v.TALLY.search(text.lower()))


def _is_skip(text: str, words: list[str]) -> bool:
    is_vague = v.VAGUE_SKIP in words and v.LEADER not in text
    return not (is_vague or v.NOT_SKIPPED in words or text.startswith(v.REASON_FOR_SKIPS))


def _is_progress(text: str, words: list[str], alarmed: bool) -> bool:
    if not v.MAKE_WORDS.isdisjoint(words) and has_any(text, v.MAKE_CHATTER):
        return True
    if alarmed or v.PERCENT not in words:
        return False
    return has_any(text + " ", v.SPEEDS) or v.TIME_LEFT in words or bool(v.TEST_DOTS.match(text))
