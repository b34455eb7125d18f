"""The rule, row by row, and the three lines."""

import pytest

from sift_cli.conversation.prices import prices_for
from sift_cli.conversation.rule import COMPACT, NOTHING, WAIT, Facts, Lines, decide, lines_for
from sift_cli.settings import Settings

LINES = Lines(200_000, 60_000, 260_000)
READY = Facts(size=220_000, kept=40_000, finished="commit")
BUSY = {"red": "pytest", "failures": 5, "running": "npm start", "finished": ""}


@pytest.mark.parametrize(
    ("changes", "action", "reason"),
    [
        ({"paused": True, "size": 900_000}, NOTHING, "paused"),
        ({"size": None}, NOTHING, "unknown"),
        ({"size": 199_999}, NOTHING, "allow line"),
        ({"size": 200_000}, COMPACT, "commit"),
        ({"kept": 160_001}, WAIT, "minimum"),
        ({"kept": 160_000}, COMPACT, "commit"),
        ({"size": 300_000, "kept": 250_000}, WAIT, "minimum"),
        ({"size": 260_001, **BUSY}, COMPACT, "grace line"),
        ({"size": 260_000, **BUSY}, WAIT, "red: pytest"),
        ({"red": "make"}, WAIT, "red: make"),
        ({"failures": 3}, WAIT, "3 tool calls"),
        ({"failures": 2}, COMPACT, "commit"),
        ({"running": "npm start"}, WAIT, "npm start"),
        ({"finished": ""}, WAIT, "nothing was finished"),
        ({"too_soon": True, "size": 900_000}, WAIT, "only just"),
        ({"expired": True, "size": 100_000, **BUSY}, COMPACT, "expired"),
        ({"expired": True, "size": 99_999}, WAIT, "minimum"),
        ({"prompted": True, **BUSY}, COMPACT, "new prompt"),
    ],
)
def test_first_row_that_fits_decides(changes, action, reason):
    decision = decide(READY._replace(**changes), LINES)
    assert decision.action == action
    assert reason in decision.reason


@pytest.mark.parametrize(
    ("window", "settings", "expected"),
    [
        (None, {}, LINES),
        (1_000_000, {}, LINES),
        (200_000, {}, (120_000, 36_000, 156_000)),
        (200_000, {"ALLOW": "150000"}, (150_000, 45_000, 195_000)),
        (200_000, {"ALLOW": "400000"}, (120_000, 36_000, 156_000)),
        (1_000_000, {"ALLOW": "400000"}, (400_000, 60_000, 520_000)),
        (None, {"MINIMUM": "0", "GRACE": "2"}, (200_000, 0, 400_000)),
        (None, {"GRACE": "300000"}, (200_000, 60_000, 300_000)),
        (None, {"GRACE": "1000"}, (200_000, 60_000, 200_000)),
    ],
)
def test_lines(monkeypatch, window, settings, expected):
    for name, value in settings.items():
        monkeypatch.setenv(f"SIFT_COMPACT_{name}", value)
    assert lines_for(window, Settings()) == expected


@pytest.mark.parametrize(
    ("model", "cache_seconds", "expected"),
    [
        ("claude-opus-5-5", None, (1, 20, 25, 100)),
        ("us.anthropic.claude-sonnet-5-6-v1:0", 3600, (1, 20, 40, 100)),
        ("claude-fable-5-2", None, (1, 40, 50, 200)),
        ("claude-sonnet-4-20250514", None, (1, 10, 12.5, 50)),
        ("claude-3-5-sonnet-20241022", None, (1, 10, 12.5, 50)),
        ("gpt-5.5", None, (1, 10, 10, 80)),
        ("gpt-5.6-codex", 3600, (1, 10, 12.5, 80)),
        ("openai/gpt-6.1", None, (1, 20, 25, 160)),
        ("models/gemini-4-pro", None, (1, 20, 20, 160)),
        ("", None, (1, 10, 12.5, 50)),
    ],
)
def test_prices_go_by_model(model, cache_seconds, expected):
    assert prices_for(model, Settings(), cache_seconds) == pytest.approx(expected)
