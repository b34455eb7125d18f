"""A log that is skimmed keeps or counts whatever a shorter one keeps."""

import os
import random
import re
import string
import sys
from functools import partial

import pytest
from support import sift, view

from sift_cli import sift_text

NAMES = ["".join(random.Random(n).choices(string.ascii_lowercase, k=7)) for n in range(5000)]
SKIMMED, LOADED = 70_000, 3000


def clock(n):
    return f"2026-03-02T{n // 36_000:02}:{n // 600 % 60:02}:{n // 10 % 60:02}.{n % 10}00Z"


def service(count, seed=0):
    """Lines of a few wordings, with names, base62 ids, paths and measurements."""
    rng = random.Random(seed)
    ids = ["".join(rng.choices(string.ascii_letters + string.digits, k=20)) for _ in range(997)]
    wordings = [
        "INFO user {name} signed in from 10.0.{small}.7 session={id}",
        "INFO GET /files/{name}/{id} status=200 ms={small}",
        "DEBUG cache warmed for {name} entries={small} dropped=0",
    ]
    return [
        f"{clock(n)} "
        + rng.choice(wordings).format(
            name=rng.choice(NAMES), id=f"{ids[n % 997]}{n}", small=rng.randrange(200)
        )
        for n in range(count)
    ]


def planted(lines, events):
    """Spreads the events over the log, each with the time of the line that it replaces."""
    for index, event in enumerate(events, 1):
        at = len(lines) * index // (len(events) + 1)
        lines[at] = f"{clock(at)} {event}"
    return "\n".join(lines) + "\n"


def counted(shown, noun):
    notes = " ".join(re.findall(r"omitted: (.*)\]", shown))
    return sum(map(int, re.findall(rf"(\d+) (?:more |other |repeats? of (?:an )?earlier )?{noun}", notes)))


@pytest.mark.parametrize("count", [LOADED, SKIMMED])
def test_rare_lines_and_odd_values_stay(count):
    events = [
        "INFO disk vol3 is nearly full now",
        "INFO user root signed out from 10.0.3.7 session=none",
        "INFO GET /files/a/b status=503 ms=12",
        "DEBUG cache warmed for all entries=7 dropped=41",
        "INFO user KeyError signed in from 10.0.3.7 session=x",
    ]
    shown = view(planted(service(count), events), "-t", "log")
    assert [event for event in events if event not in shown] == []
    assert len(shown) < 4000


def test_every_config_change_of_an_incident_stays():
    events = [f"INFO config changed key={NAMES[n]}.limit old={n} new={n * 7}" for n in range(15)]
    shown = view(planted(service(SKIMMED), events), "-t", "log")
    assert [event for event in events if event not in shown] == []


def test_a_noisy_start_hides_nothing_that_follows():
    rng = random.Random(2)
    boot = "".join(["".join(rng.choices("abc de=(),;[]", k=70)) + "\n" for _ in range(5000)])
    event = "INFO GET /files/a/b status=503 ms=12"
    assert event in view(boot + planted(service(SKIMMED), [event]), "-t", "log")


def test_a_query_counts_every_line_that_has_its_id():
    lines = service(SKIMMED)
    lines[500::50] = [f"{clock(n)} INFO order-77 moved on" for n in range(500, SKIMMED, 50)]
    shown = view("\n".join(lines) + "\n", "-t", "log", "-q", "order-77")
    note = next(line for line in shown.splitlines() if f"{len(lines[500::50])} lines" in line)
    assert clock(500)[11:19] in note and clock(SKIMMED - 50)[11:19] in note


def test_utf16_gives_the_same_lines():
    text = planted(service(SKIMMED // 2), ["ERROR café is closed"])
    assert "ERROR café is closed" in view(text.encode("utf-16"), "-t", "log")


def test_failing_tests_are_named_or_counted_exactly():
    lines = [f"t.py::test_sum[{n}] {'PASSED' if n % 20 else 'FAILED'}\n" for n in range(1, 160_001)]
    shown = view("$ pytest -v\n" + "".join(lines))
    assert shown.count("FAILED") + counted(shown, "failing") == 8000


def test_an_error_stands_out_of_a_flood_of_another():
    lines = service(SKIMMED)
    lines[::9] = [f"{clock(n)} ERROR upstream reset for {NAMES[n % 5000]}" for n in range(0, SKIMMED, 9)]
    lines[50_001] = "ERROR journal is read-only"
    shown = view("\n".join(lines) + "\n", "-t", "log")
    assert "ERROR journal is read-only" in shown
    assert shown.count("upstream reset") + counted(shown, "error") == len(lines[::9])


def test_a_flood_of_bad_statuses_is_counted_without_the_good_ones():
    lines = [
        f"shard {n} stopped with status={500 + n % 4 if n % 3 else 200} on GET /s" for n in range(120_000)
    ]
    shown = view("\n".join(lines) + "\n", "-t", "log")
    assert shown.count("status=50") + counted(shown, "error") == 80_000


def test_a_new_error_is_found_among_thousands_of_shapes_with_an_error_word():
    rng = random.Random(5)
    words, signs = NAMES[:30], "=(),;[] "
    lines = ["".join(rng.choice(words) + rng.choice(signs) for _ in range(8)) for _ in range(SKIMMED)]
    lines[::12] = [f"retry {' '.join(rng.choices(words, k=4))} if it should fail" for _ in lines[::12]]
    lines[66_001] = "FATAL journal is read-only"
    assert "FATAL journal is read-only" in view("\n".join(lines) + "\n", "-t", "log")


def test_a_skim_that_follows_its_input_gives_the_view_of_one_that_waits():
    text = planted(service(2 * SKIMMED), ["INFO disk vol3 is nearly full now", "ERROR journal is read-only"])
    assert len(text) > 10 << 20
    waited = sift_text(text, type="log").text
    assert "nearly full" in waited and view(text, "-t", "log") == waited
    one_core = (
        partial(os.sched_setaffinity, 0, sorted(os.sched_getaffinity(0))[:1])
        if sys.platform == "linux"
        else None
    )
    assert sift("-t", "log", stdin=text, preexec_fn=one_core).stdout.decode() == waited


def test_every_mask_reaches_the_runner():
    lines = service(SKIMMED)
    masks = [f"::add-mask::{name}" for name in NAMES[:700]]
    lines[::100] = masks
    shown = set(view("\n".join(lines) + "\n", "-t", "log").splitlines())
    assert shown.issuperset(masks)


def test_lines_that_share_nothing_still_give_up_their_error():
    rng = random.Random(3)
    lines = ["".join(rng.choices("abc de=(),;[]", k=70)) for _ in range(SKIMMED)]
    lines[65_000] = "fatal: the index is locked"
    shown = view("\n".join(lines) + "\n", "-t", "log")
    assert "fatal: the index is locked" in shown
    assert counted(shown, "rare line") > 55_000


def test_since_a_green_run_the_new_line_is_the_evidence(tmp_path):
    usual = ["ERROR optional plugin is missing", "INFO schema is at version 7"]
    (tmp_path / "green").write_text(planted(service(SKIMMED), usual))
    red = planted(service(SKIMMED, seed=1), [*usual, "INFO fell back to the old parser"])
    shown = view(red, "-t", "log", "--since", tmp_path / "green")
    assert "fell back to the old parser" in shown and "optional plugin" not in shown


def test_a_log_too_varied_for_patterns_keeps_its_bad_status():
    rng = random.Random(4)
    values = [*NAMES[:9], "7", "412"]
    lines = [
        " ".join(
            f"{rng.choice(NAMES[:8])}={rng.choice([*values, f'x{n}Q{NAMES[n % 5000]}'])}" for _ in range(5)
        )
        for n in range(SKIMMED)
    ]
    events = ["GET /pay status=502"]
    shown = view(planted(lines, events), "-t", "log")
    assert events[0] in shown and counted(shown, "error") == 0
