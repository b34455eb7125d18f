"""The `sift_retrieve` tool: selections, pages and bad arguments."""

import re

import pytest
from support import key_of, passes, sift, view

from sift_cli.core.intake import Intake
from sift_cli.engine.retrieve_tool import answer
from sift_cli.stash import open_stash

NOTE = re.compile(r'\[\.\.\. (.*); for the next page, repeat this call with "offset": (\d+)\]\Z')


@pytest.fixture
def stash():
    return open_stash()


def stored(stash, data):
    return stash.put(Intake(data.encode() if isinstance(data, str) else data))


def pages(stash, **arguments):
    """Each page without its note, and the notes."""
    texts, notes = [], []
    while True:
        page = answer(stash, arguments)
        assert len(page.encode()) < 30_000 and page.count("\n") < 1_500
        note = NOTE.search(page)
        if not note:
            return [*texts, page], notes
        texts.append(page[: note.start() - note[1].endswith("goes on")])
        notes.append(note[1])
        arguments["offset"] = int(note[2])


@pytest.mark.parametrize(
    "text",
    [passes(3000), "x\n" * 5000, "é漢😀" * 30_000, "a\r\n" + "b" * 70_000 + "\nc", passes(30_000)],
    ids=["log", "short lines", "one long line", "a long line among others", "several blocks"],
)
def test_pages_add_up_to_the_original(stash, text):
    texts, notes = pages(stash, key=stored(stash, text))
    assert notes and "".join(texts) == text


def test_a_page_names_its_true_lines(stash):
    key = stored(stash, "".join(f"{n}\n" for n in range(1, 5001)))
    texts, notes = pages(stash, key=key, lines="101:4000")
    assert notes == ["that was lines 101:1500", "that was lines 1501:2900"]
    assert [(text.split()[0], text.split()[-1]) for text in texts][1:] == [("1501", "2900"), ("2901", "4000")]


def test_grep_is_paged_and_takes_context(stash):
    key = stored(stash, passes(3000))
    assert "".join(pages(stash, key=key, grep="PASSED")[0]).count("\n") == 3000
    found = answer(stash, {"key": f"«stash:{key}»", "grep": "case_7 ", "context": 1})
    assert [line[:2] for line in found.splitlines()] == ["7-", "8:", "9-"]


def test_pointer(stash):
    key = stored(stash, '{"items": [1, {"price": 1.10}]}')
    assert answer(stash, {"key": key, "pointer": "/items/1/price"}).strip() == "1.10"


def test_unused_arguments_may_be_null_or_empty(stash):
    key = stored(stash, "a\nb\n")
    assert answer(stash, {"key": key, "lines": 2, "grep": "", "pointer": None, "offset": ""}) == "b\n"


def test_bytes_that_are_not_utf8_stay_within_a_page(stash):
    texts, _ = pages(stash, key=stored(stash, b"caf\xe9" * 20_000))
    assert "".join(texts) == "caf\ufffd" * 20_000


@pytest.mark.parametrize(
    ("arguments", "hint"),
    [
        ({"key": None}, "full KEY"),
        ({"key": "last"}, "full KEY"),
        ({"key": "../" * 20_000}, "full KEY"),
        ({"key": "0" * 12}, "nothing is stashed"),
        ({"lines": "9:2"}, "before the start"),
        ({"lines": "99"}, "past the end"),
        ({"lines": [1, 2]}, "must be a string"),
        ({"grep": "("}, "regular expression"),
        ({"grep": "z" * 50_000}, "no line matches"),
        ({"offset": -1}, "whole number"),
        ({"offset": 99}, "past the end"),
        ({"context": "many"}, "whole number"),
        ({"pointer": "/a"}, "JSON"),
    ],
)
def test_bad_arguments_get_a_short_explanation(stash, arguments, hint):
    said = answer(stash, {"key": stored(stash, "a\nb\n")} | arguments)
    assert said.startswith("sift_retrieve failed: ") and hint in said and len(said) < 1000


def test_a_prefix_of_a_key_is_refused(stash):
    assert "full KEY" in answer(stash, {"key": stored(stash, "secret\n")[:8]})


def test_count_query_and_budget_are_those_of_the_command_line():
    key = key_of(view(passes(5000)))
    asked = {"key": key, "lines": "10:4000", "count": False, "query": "test_case_77", "budget": 300}
    printed = sift("retrieve", key, "--lines", "10:4000", "-q", "test_case_77", "-b", 300).stdout.decode()
    assert answer(open_stash(), asked) == printed and "test_case_77 " in printed
    assert answer(open_stash(), {"key": key, "grep": "PASSED", "count": True}) == "5000\n"
    assert "smaller counts" in answer(open_stash(), {"key": key, "grep": "(?:a{5000}){5000}"})
