"""Every recorded fixture gives the view that stands beside it, and that view holds the labelled facts."""

import pytest
from recorded import FIXTURES, cases, plain, recordings, view_of

CASES = cases()


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_the_view_is_the_expected_one(case):
    shown, expected = (data.decode(errors="replace") for data in (view_of(case), case.expected.read_bytes()))
    assert shown == expected, "run `python tests/recorded.py`, and read the diff"
    assert [fact for fact in case.facts if plain(fact) not in plain(shown)] == []


def test_every_recording_has_a_case_and_every_view_too():
    folders = {case.file.parent.name for case in CASES}
    assert {file for name in folders for file in recordings(name)} == {case.file for case in CASES}
    assert set(FIXTURES.glob("*/*.view")) == {case.expected for case in CASES}
