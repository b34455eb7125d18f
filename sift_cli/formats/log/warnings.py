"""Pick a log's warnings, and the lines that may be errors: the first of each kind."""

from __future__ import annotations

from collections import Counter

from sift_cli.core.patterns import lazy
from sift_cli.core.plan import BODY, EXTRA
from sift_cli.formats.log import kinds as k
from sift_cli.formats.log import layouts, notes, scores
from sift_cli.formats.log import vocabulary as v
from sift_cli.formats.log.blocks import Block
from sift_cli.formats.log.classify import is_timed, status_of
from sift_cli.formats.log.messages import place_and_message
from sift_cli.formats.log.picker import Picker
from sift_cli.formats.log.reading import Reading
from sift_cli.formats.log.signs import is_event
from sift_cli.formats.log.traces import is_library
from sift_cli.formats.shared.error_words import ERROR_WORDS, TROUBLE_WORDS

_QUOTED = lazy(r"'[^']*'|‘[^’]*’|\"[^\"]*\"|`[^`']*[`']")
_LONE_NUMBER = lazy(r"(?<![\w-])\d+")
_FEW_VARIANTS, _VARIANTS_IF_GREEN, _FEW_KINDS = 3, 12, 10
_FEW_BESIDE_A_FAILURE, _FEW_PROVOKED = 3, 4
_FEW_IN_A_GREEN_RUN = 6  # a library also warns of the project's own settings
_STAMP = 50  # characters
_MOST_SUSPECTS = 5  # of one template
_MOST_VERDICTS, _MOST_TIMED_VERDICTS, _VERDICT_WORDS = 30, 12, 10


def pick_warnings(picker: Picker, blocks: list[Block], failed: bool) -> None:
    log = picker.log
    seen: Counter[object] = Counter()
    texts: set[str] = set()
    keys = _warning_keys(picker, [block for block in blocks if block.kind == k.WARNING], failed)
    for block in picker.focus_first(blocks):
        head = block.head
        key: object = keys[head] if head in keys else log.templates[head]
        if len(seen) >= _FEW_KINDS and is_timed(log.bodies[head]):
            key = picker.families.get(log.templates[head], key)
        repeats = seen[key]
        seen[key] += 1
        _count(picker, block, failed)
        text = _without_stamp(log.bodies[head])
        if (repeats and block.kind == k.WARNING) or (text in texts and not block.rows):
            picker.noise.update(block.rows, (head,))
            continue
        is_wanted = not repeats or _may_be_verdict(picker, head)
        if is_wanted or repeats < _MOST_SUSPECTS:
            _pick(
                picker, block, repeats, is_wanted and not _can_wait(picker, block, len(texts), failed), failed
            )
            texts.add(text)


def _without_stamp(body: str) -> str:
    """What an event says, and on which host, without its time and its process."""
    time = v.TIME.search(body[:_STAMP])
    if not time:
        return body
    before = _LONE_NUMBER.sub("", body[: time.start()].rstrip("0123456789"))
    return before + body[time.end() :].lstrip("0123456789.,:+-Z]")


def _can_wait(picker: Picker, block: Block, picked: int, failed: bool) -> bool:
    """A library's warning is rarely for the reader to mend, and passing tests provoke theirs.

    Beside a failure, a few others are enough.
    """
    log = picker.log
    if picked >= _FEW_PROVOKED and block.head in picker.of_passes:
        return True
    if block.kind != k.WARNING or picked < (1 if failed else _FEW_IN_A_GREEN_RUN):
        return False
    is_one_more = (
        failed and picked >= _FEW_BESIDE_A_FAILURE and TROUBLE_WORDS.isdisjoint(log.words_of(block.head))
    )
    return (is_one_more and not picker.keeps_context) or is_library(
        log.bodies[block.head][:200].partition(": ")[0]
    )


def _count(picker: Picker, block: Block, failed: bool) -> None:
    log, head = picker.log, block.head
    if block.kind == k.TROUBLE:
        if not (picker.in_ci or ERROR_WORDS.issuperset(log.words_of(head))):  # not a list's heading
            picker.notes.count(head, notes.SUSPECT)
    elif _status(log, head):
        picker.notes.count(head, notes.REFUSED)
    else:
        # Where nothing failed, the warnings are what is left to fix.
        place = "" if failed or picker.in_ci else place_and_message(log.bodies[head])[0]
        picker.notes.count(head, notes.WARNING, "" if place[:1].isdigit() or is_library(place) else place)


def _status(log: Reading, row: int) -> int:
    """That of a refused request, or 0."""
    words = log.words_of(row)
    status = 0 if v.METHODS.isdisjoint(words) else status_of(log.bodies[row], words)
    return status if status >= 400 else 0


def _may_be_verdict(picker: Picker, row: int) -> bool:
    """A few short lines of one kind may be an unknown tool's verdicts, and each names something."""
    log = picker.log
    is_numbered = log.shape_counts[log.shapes[row]] > 1 and is_event(log, row)
    most = _MOST_TIMED_VERDICTS if is_numbered else _MOST_VERDICTS
    return not picker.in_ci and log.crowd[row] <= most and len(log.words_of(row)) <= _VERDICT_WORDS


def _pick(picker: Picker, block: Block, repeats: int, is_news: bool, failed: bool) -> None:
    head, is_warning = block.head, block.kind == k.WARNING
    why = "a warning" if is_warning else "may be an error"
    score = scores.of_warning(picker.features, block, repeats)
    anatomy = picker.anatomy(block)
    # Beside a failure, a warning has to earn its place, and then gives little more than that.
    is_mild = failed and is_warning and (anatomy.place or TROUBLE_WORDS.isdisjoint(picker.log.words_of(head)))
    said = anatomy.essential[:2]
    if is_mild:
        said = [row for row in said if picker.log.kinds[row] != k.EXCERPT]
    rows = [*(anatomy.file_heading or picker.headings.parents(head)), head, *said]
    if is_news and not picker.in_ci and (not is_mild or anatomy.place or picker.keeps_context):
        picker.add(rows, BODY, why, scores.WARNING_RANK + score, 300)
    else:
        # A long line is weighed alone, and its excerpt would stay where it doesn't.
        picker.add(rows if len(picker.plan.rows[head]) <= 300 else [head], EXTRA, why, score, 300)
    if not is_mild or picker.in_ci:
        picker.add_passages(
            anatomy.essential[2 : 6 if is_warning and not picker.in_ci else 30], why, score * 0.8
        )
    if not (is_warning or repeats or failed):
        picker.features.attract_around(head, block.rows.stop)


def _files_in(message: str, words: list[str]) -> list[str]:
    """Those that an event is about. Elsewhere a path is only where a warning arose."""
    return (
        [word for word in words if "/" in word and layouts.FILE_NAME.search(word)]
        if is_timed(message)
        else []
    )


def _warning_keys(picker: Picker, blocks: list[Block], failed: bool) -> dict[int, str]:
    """A warning's kind is its first words without names, paths and numbers, unless it has few variants.

    A count can give warnings' places but not their names, so a green run keeps more variants.
    """
    bodies = picker.log.bodies
    found = {}
    most = _FEW_VARIANTS if failed or picker.in_ci else _VARIANTS_IF_GREEN
    variants: dict[str, set[str]] = {}
    for block in blocks:
        message = place_and_message(bodies[block.head])[1]
        if block.rows and " " not in message.strip():
            message += bodies[block.rows[0]]
        words = _QUOTED.sub("", message).split()
        kind = " ".join([word for word in words if word.strip(":,.()[]").replace("-", "").isalpha()][:7])
        kind = str(_status(picker.log, block.head) or kind)
        is_untimed = most > _FEW_VARIANTS and not v.TIME.search(message[:_STAMP])
        names = message if is_untimed else " ".join(_QUOTED.findall(message) + _files_in(message, words))
        found[block.head] = kind, kind + names
        variants.setdefault(kind, set()).add(found[block.head][1])
    return {head: variant if len(variants[kind]) <= most else kind for head, (kind, variant) in found.items()}
