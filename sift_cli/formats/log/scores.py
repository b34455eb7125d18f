"""What a row's features are worth. An EXTRA unit's score adds up evidence; nearness gives up to about 1."""

from __future__ import annotations

from sift_cli.formats.log import kinds as k
from sift_cli.formats.log.blocks import Block
from sift_cli.formats.log.features import Features

# Among BODY units, errors rank around 0, and these follow.
WARNING_RANK, AMONG_RARE_RANK, LISTED_RANK, RARE_RANK = -3, -4.85, -4.9, -5
IF_ROUTINE, IF_COMMON = 0.4, 0.7  # factors for a line that only its neighbours speak for

_ANY_LINE, _ALONE, _RED, _DEBUG = 0.15, 0.6, 0.8, 1
_NEW_WORDS = 2
_BY_KIND = {k.WARNING: 0.5, k.TROUBLE: 1.0}
_PER_LOOK_ALIKE = 0.0005
_IN_PASSED_STEP = 1 / 12


def of_line(features: Features, row: int) -> float:
    return _ANY_LINE + features.pull[row] + (_RED if row in features.red else 0)


def of_rare_line(features: Features, row: int) -> float:
    return (
        of_line(features, row)
        + (_ALONE if features.is_alone(row) else 0)
        + _NEW_WORDS * features.share_of_new_words(row)
        - features.crowd[row] * _PER_LOOK_ALIKE
        - (_DEBUG if features.is_for_debugging(row) else 0)
    )


def of_warning(features: Features, block: Block, repeats: int) -> float:
    near = max(features.pull[block.head], features.pull[block.rows.stop - 1])
    score = _BY_KIND[block.kind] / (1 + repeats) + (_RED if block.head in features.red else 0) + 0.7 * near
    return score if features.in_focus[block.head] else score * _IN_PASSED_STEP
