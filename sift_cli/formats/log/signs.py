"""The signs that output is the log of some work, and not what its reader came for."""

from __future__ import annotations

from collections import Counter
from itertools import chain

from sift_cli.core.origin import BY_PRODUCT
from sift_cli.core.plan import Job
from sift_cli.formats.log import kinds as k
from sift_cli.formats.log import layouts, runners
from sift_cli.formats.log import vocabulary as v
from sift_cli.formats.log.blocks import Block
from sift_cli.formats.log.classify import has_any, is_timed
from sift_cli.formats.log.reading import CROWD, Reading
from sift_cli.formats.shared.error_words import ERROR_LABELS

_NOISE_SHARE, _FEWEST_SIGNS = 0.2, 6
_LEVEL_SHARE, _TIME_SHARE = 0.4, 0.8
_SAMPLED_ROWS, _FEWEST_EVENTS = 40, 4
_SURE_NOISE = k.ROUTINE - {k.STEP, k.REFRESH, k.RUN, k.PROGRESS} | {k.BOILERPLATE}


def is_by_product(log: Reading, blocks: list[Block], job: Job) -> bool:
    """Whether the command line or the text shows that this is the log of some work."""
    if has_any(log.text, v.PLAN_HEADINGS) or is_history(log):
        return False
    if job.role == BY_PRODUCT or job.type_given or (job.path or "").endswith(v.LOG_SUFFIX):
        return True
    written = [row for row, kind in enumerate(log.kinds) if kind != k.BLANK]
    if any(runners.is_work_banner(log.bodies[row]) for row in written[:3]):
        return True
    if _is_full_of_noise(log, len(written)) or _sums_up_its_steps(log, written):
        return True
    if log.rows_of(k.SUMMARY) and any(
        log.bodies[row].lstrip().startswith(v.SURE_RESULTS) for row in written[-_SAMPLED_ROWS:]
    ):
        return True
    must_shrink = not job.careful and job.tokens > job.budget
    opening = [row for row in written[:_SAMPLED_ROWS] if log.kinds[row] == k.BUILD_STEP]
    if must_shrink and len(opening) >= _FEWEST_SIGNS:
        return True
    return _has_events(log, blocks, written, must_shrink) or _has_results(log, blocks, written)


def _is_full_of_noise(log: Reading, written: int) -> bool:
    """By lines, or by characters, since a compiler's command lines are few and long."""
    noise = log.rows_of(*_SURE_NOISE)
    if len(noise) < _FEWEST_SIGNS:
        return False
    chars = sum([len(log.bodies[row]) for row in noise])
    return len(noise) >= written * _NOISE_SHARE or chars >= len(log.text) * _NOISE_SHARE * 2


def _sums_up_its_steps(log: Reading, written: list[int]) -> bool:
    """Any program may say `Copying`, but one that ends with how many it copied, or how fast, was at work."""
    steps = len(log.rows_of(k.STEP))
    closing = [log.bodies[row][:200] for row in written[-3:]] if steps * 2 > len(written) else []
    return any(str(steps) in body.split() or v.TOOK.search(body) for body in closing)


def _has_events(log: Reading, blocks: list[Block], written: list[int], trusts_times: bool) -> bool:
    """Listings and ledgers have times too, so those alone count only where something must go anyway.

    But their lines are all of a kind, and a program's events are sentences of many kinds.
    """
    within = {row for block in blocks[:_SAMPLED_ROWS] for row in block.rows}
    sample = [row for row in written[:: len(written) // _SAMPLED_ROWS | 1] if row not in within]
    sample = [row for row in sample if not log.indent(row)] or sample  # an event may have fields below it
    if sum([_has_level(log, row) for row in sample]) > len(sample) * _LEVEL_SHARE:
        return True
    is_timed_throughout = sum([is_event(log, row) for row in sample]) > len(sample) * _TIME_SHARE
    if trusts_times or not is_timed_throughout:
        return is_timed_throughout
    opening = log.rows[sample[len(sample) // 2]]  # a history's entries open with their ids
    return bool(is_timed(opening) or v.EPOCH.match(opening)) and _kinds_of_sentences(log) >= _FEWEST_EVENTS


def _kinds_of_sentences(log: Reading) -> int:
    """How many recur, each with its own wording."""
    crowds = {template for template, size in zip(log.templates, log.crowd, strict=True) if size >= CROWD}
    wordings = {frozenset(filter(str.islower, log.constant_words(each) or ())) for each in crowds}
    wordings = {words for words in wordings if words}
    uses = Counter(chain.from_iterable(wordings))
    return sum([min(map(uses.__getitem__, words)) == 1 for words in wordings])


def _has_level(log: Reading, row: int) -> bool:
    return not v.EVENT_LEVELS.isdisjoint(log.words_of(row)[:6]) or bool(v.EVENT.search(log.rows[row][:80]))


def is_event(log: Reading, row: int) -> bool:
    line = log.rows[row][:80]
    return is_timed(line) or _has_level(log, row) or bool(v.TIME.search(line) or v.EPOCH.match(line))


def _has_results(log: Reading, blocks: list[Block], written: list[int]) -> bool:
    ending = "\n".join([log.bodies[row][:200] for row in written[-_SAMPLED_ROWS:]])
    if runners.RESULT.search(ending) or v.WORK_DONE.search(ending) or v.RESULT_COUNT.search(ending):
        return True
    diagnostics = [
        block for block in blocks if block.kind == k.TITLE or v.DIAGNOSTIC.search(log.bodies[block.head])
    ]
    return len(diagnostics) >= 2 and sum([1 + len(block.rows) for block in diagnostics]) * 3 > len(written)


def has_crashed(log: Reading, blocks: list[Block]) -> bool:
    """A trace or a diagnostic is a weaker sign: the program may have been printing a report."""
    errors = [block for block in blocks if block.kind in (k.ERROR, k.TITLE)]
    return not has_any(log.text, v.PLAN_HEADINGS) and any(
        k.FRAME in log.kinds[block.head : block.rows.stop] or _declares_error(log.bodies[block.head])
        for block in errors[:_SAMPLED_ROWS]
    )


def is_full_of_diagnostics(log: Reading, blocks: list[Block]) -> bool:
    labelled = [
        block
        for block in blocks[:_SAMPLED_ROWS]
        if not v.LOUD_LABELS.isdisjoint(log.words_of(block.head)[:2])
    ]
    return len(labelled) >= _FEWEST_SIGNS


def _declares_error(body: str) -> bool:
    return (
        body.startswith(v.ERROR_STARTS)
        or body[:12].lower().startswith((*ERROR_LABELS, "fatal error"))
        or bool(v.DIAGNOSTIC.search(body))
    )


def is_history(log: Reading) -> bool:
    return layouts.COMMIT_AUTHOR in log.text[:2000] and layouts.COMMIT in log.text[:2000]
