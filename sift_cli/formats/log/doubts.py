"""Pick a log's warnings, and the lines that may be errors: the first of each kind."""

from __future__ import annotations

from collections import Counter

from sift_cli.core.patterns import lazy
from sift_cli.core.plan import BODY, EXTRA
from sift_cli.formats.log import kinds as k
from sift_cli.formats.log.anatomy import Anatomy, place_and_message
from sift_cli.formats.log.blocks import Block
from sift_cli.formats.log.picker import RED, Picker
from sift_cli.formats.shared.error_words import TROUBLE_WORDS

_QUOTED = lazy(r"'[^']*'|‘[^’]*’|\"[^\"]*\"|`[^`']*[`']")
_FEW_VARIANTS, _MOST_VERDICTS = 3, 30
# For each kind: why it is shown, its score as an EXTRA unit, and how many look-alikes may be.
_KINDS = {k.WARNING: ("a warning", 0.5, 1), k.TROUBLE: ("may be an error", 1.0, 5)}


def pick_doubts(picker: Picker, blocks: list[Block], failed: bool) -> None:
    log = picker.log
    seen: Counter[object] = Counter()
    texts = set()
    keys = _warning_keys(picker, [block for block in blocks if block.kind == k.WARNING])
    for block in picker.focus_first(blocks):
        head = block.head
        is_warning = block.kind == k.WARNING
        why, score, most = _KINDS[block.kind]
        key = keys[head] if is_warning else log.templates[head]
        repeats = seen[key]
        seen[key] += 1
        if is_warning:
            # Where nothing failed, the warnings are what is left to fix.
            place = "" if failed or picker.in_ci else place_and_message(log.bodies[head])[0]
            picker.notes.warnings[head] = "" if place[:1].isdigit() else place
        elif repeats and not picker.in_ci:
            picker.notes.doubts.add(head)
        # A few short lines of one kind may be an unknown tool's verdicts, and each names something.
        is_verdict = (
            not picker.in_ci and log.crowd[head] <= _MOST_VERDICTS and len(log.words[log.shapes[head]]) <= 10
        )
        if repeats >= most and (is_warning or not is_verdict):
            continue
        near = max(picker.pull[head], picker.pull[block.rows.stop - 1])
        score = score / (1 + repeats) + RED * (head in picker.red) + 0.7 * near
        score /= 1 if picker.in_focus[head] else 8
        anatomy = Anatomy(log, block)
        rows = [*anatomy.file_heading, head, *anatomy.essential[:2]]
        # Beside a failure, or among all that a CI job prints, a warning has to earn its place.
        is_mild = is_warning and TROUBLE_WORDS.isdisjoint(log.words[log.shapes[head]])
        is_news = log.bodies[head] not in texts and (not repeats or is_verdict)
        texts.add(log.bodies[head])
        if picker.in_ci or not is_news or (failed and is_mild):
            picker.add(rows, EXTRA, why, score, 300)
        else:
            picker.add(rows, BODY, why, score - 3, 300)
        for index, row in enumerate(anatomy.essential[2:30]):
            picker.add((row,), EXTRA, why, score * 0.8 / (1 + index / 8), 240)
        if not (is_warning or repeats or failed):
            picker.attract_around(head, block.rows.stop)


def _warning_keys(picker: Picker, blocks: list[Block]) -> dict[int, str]:
    """A warning's kind is its first words without names, paths and numbers, unless it has few variants."""
    bodies = picker.log.bodies
    found = {}
    variants: dict[str, set[str]] = {}
    for block in blocks:
        message = place_and_message(bodies[block.head])[1]
        if block.rows and " " not in message.strip():
            message += bodies[block.rows[0]]
        words = _QUOTED.sub("", message).split()
        kind = " ".join([word for word in words if word.strip(":,.()[]").replace("-", "").isalpha()][:7])
        found[block.head] = kind, kind + " ".join(_QUOTED.findall(message))
        variants.setdefault(kind, set()).add(found[block.head][1])
    return {
        head: variant if len(variants[kind]) <= _FEW_VARIANTS else kind
        for head, (kind, variant) in found.items()
    }
