"""Choose each rule's form: start from the most literal, and cut where that saves most for least harm."""

from __future__ import annotations

from sift_cli.core.plan import Job
from sift_cli.formats.findings import forms as f
from sift_cli.formats.findings.finding import UNRATED
from sift_cli.formats.findings.writing import Writer

# Whose rules a cut is for. A few errors are each read and quoted; many are a list to work through.
_WARNINGS, _MANY_ERRORS, _SOME_ERRORS, _FEW_ERRORS = 1, 2, 4, 8
_LISTS = _WARNINGS | _MANY_ERRORS
_SINGLE_ERRORS = _SOME_ERRORS | _FEW_ERRORS
_ERRORS = _MANY_ERRORS | _SINGLE_ERRORS
_MANY, _MANY_OF_A_RULE, _SOME = 40, 10, 8

# A cut is made while the layout is over a share of the findings' own tokens, in each rule where it saves
# another share of the input.
_CUTS = [
    (f.EXCERPT, _WARNINGS, 0.15, 0.0),
    (f.OTHER_NOTES, _WARNINGS, 0.2, 0.01),
    (f.IDLE_NOTES, _WARNINGS, 0.2, 0.0),
    (f.IDLE_NOTES, _LISTS | _SOME_ERRORS, 0.3, 0.0),
    (f.SHORT_PLACES, _LISTS, 0.2, 0.1),
    (f.NAMES, _LISTS, 0.2, 0.07),
    (f.EXCERPT, _MANY_ERRORS | _SOME_ERRORS, 0.36, 0.0),
    (f.COLUMNS, _LISTS, 0.36, 0.015),
    (f.SHORT_PLACES, _LISTS, 0.38, 0.005),
    (f.SHORT_PLACES, _SINGLE_ERRORS, 0.38, 0.04),
    (f.NAMES, _LISTS, 0.38, 0.015),
    (f.NAMES, _SOME_ERRORS, 0.38, 0.06),
    (f.BRACES, _LISTS, 0.38, 0.08),
    (f.NOTES, _WARNINGS, 0.38, 0.01),
    (f.TITLES, _MANY_ERRORS, 0.38, 0.02),
    (f.OTHER_NOTES, _MANY_ERRORS, 0.38, 0.01),
    (f.OTHER_NOTES, _SOME_ERRORS, 0.4, 0.05),
]
_CUTS_OF_MANY = [
    (f.SHORT_PLACES, _LISTS, 0.4, 0.0),
    (f.NUMBERS, _LISTS, 0.38, 0.03),
    (f.COLUMNS, _LISTS, 0.4, 0.003),
    (f.FIRST_NAMES, _LISTS, 0.42, 0.01),
    (f.BRACES, _LISTS, 0.42, 0.02),
]
_IMPLIED = {
    f.NAMES: f.SHORT_PLACES,
    f.FIRST_NAMES: f.NAMES | f.SHORT_PLACES,
    f.ALL_NAMES: f.NAMES | f.SHORT_PLACES,
    f.BRACES: f.SHORT_PLACES,
    f.NUMBERS: f.NAMES | f.SHORT_PLACES,
    f.NOTES: f.OTHER_NOTES,
}
_MOST_FOR_A_SHARE = 3000  # tokens; past that, a small saving is still worth a cut
_OF_THE_BUDGET = 0.75  # the estimate may be low, and the log has other lines
_TOKENS_FOR_A_PLACE = 6
_AROUND = 60  # tokens for the heading and the footer
_IN_A_FLOOD = (
    f.SHORT_PLACES | f.FOLDER | f.BRACES | f.COLUMNS | f.NAMES | f.FIRST_NAMES | f.ALL_NAMES | f.TITLES
)


def shorten(writers: list[Writer], size: int, job: Job) -> int:
    """Gives each writer its text, and returns their tokens. `size` is that of the findings as printed."""
    count = sum([len(each.findings) for each in writers])
    errors = sum([len(each.findings) for each in writers if each.first.level <= UNRATED])
    kinds = {each: _kind(each, errors) for each in writers}
    # Where the places alone would fill the budget, trying one cut after another only takes time.
    if count * _TOKENS_FOR_A_PLACE > job.budget:
        for each, kind in kinds.items():
            each.text = each.written(_IN_A_FLOOD if kind & _LISTS else 0)
    total = _AROUND + sum([each.text.tokens for each in writers])
    for cut, whose, goal, least in _steps(size, count, job):
        for writer in _in_turn(cut, whose, least, kinds) if total > goal else ():
            if total > goal:
                text = writer.written(writer.text.form | cut | _IMPLIED.get(cut, 0))
                if (saved := writer.text.tokens - text.tokens) >= max(least, 1):
                    writer.text, total = text, total - saved
    return total


def _kind(writer: Writer, errors: int) -> int:
    if writer.first.level > UNRATED:
        return _WARNINGS
    if errors >= _MANY or len(writer.findings) >= _MANY_OF_A_RULE:
        return _MANY_ERRORS
    return _SOME_ERRORS if errors >= _SOME else _FEW_ERRORS


def _steps(size: int, count: int, job: Job) -> list[tuple[int, int, float, float]]:
    """The cuts with their goals in tokens. Then, only to fit the budget, all of them: for warnings first."""
    steps = [
        (cut, whose, size * share, min(job.tokens, _MOST_FOR_A_SHARE) * least)
        for cut, whose, share, least in _CUTS + (_CUTS_OF_MANY if count >= _MANY else [])
        # Whoever ran a command gets all that its errors say.
        if not (job.whole and cut == f.OTHER_NOTES and whose & _ERRORS)
    ]
    every_cut = dict.fromkeys([f.FOLDER, *[each[0] for each in _CUTS + _CUTS_OF_MANY], f.ALL_NAMES])
    goal = job.budget * _OF_THE_BUDGET
    return steps + [(cut, whose, goal, 0) for whose in (_WARNINGS, _ERRORS) for cut in every_cut]


def _in_turn(cut: int, whose: int, least: float, kinds: dict[Writer, int]) -> list[Writer]:
    """The longest first, but excerpts go from the end, and the first one stays."""
    writers = [each for each, kind in kinds.items() if kind & whose and each.can_cut(cut, least)]
    if cut != f.EXCERPT:
        return sorted(writers, key=lambda each: (kinds[each], -each.text.tokens))
    first = next((each for each in kinds if each.first.has_excerpt), None)
    return [each for each in reversed(writers) if each is not first]
