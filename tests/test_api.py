"""The Python API for text."""

import json
import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict

import pytest
from bodies import log
from recorded import recordings
from support import FIXTURES, gaps, sift

import sift_cli
from sift_cli import Sift, answer_retrieve, detect_content_type, retrieve, retrieve_lines, sift_text
from sift_cli.formats import FORMATS


def test_importing_the_package_loads_nothing_else():
    code = "import sys; before = set(sys.modules); import sift_cli; print(*set(sys.modules) - before)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == ["sift_cli"]
    assert all(getattr(sift_cli, name) and name in dir(sift_cli) for name in sift_cli.__all__)


@pytest.mark.parametrize(
    ("flags", "keywords"),
    [
        ([], {}),
        (["-q", "test_case_77"], {"query": "test_case_77"}),
        (["-b", 60], {"budget": 60}),
        (["--keep", "case_9 "], {"keep": "case_9 "}),
        (["--lossless"], {"lossless": True}),
        (["--file-hints"], {"file_hints": True}),
        (["-t", "text"], {"type": "text"}),
        (["--path", "notes.md"], {"source_path": "notes.md"}),
    ],
)
def test_the_result_is_the_command_lines(flags, keywords):
    assert asdict(sift_text(log(), **keywords)) == json.loads(sift("--json", *flags, stdin=log()).stdout)


@pytest.mark.parametrize("odd", ["", "\r\n", "é😀\x00", "\ud83d", "\udce9", "\u2028"], ids=ascii)
def test_the_original_comes_back_exactly(odd):
    text = f"\ufeff$ make {odd}\n{log()}done {odd}"
    result = sift_text(text)
    assert result.changed and result.lossy and result.tokens_saved > 0
    assert f"$ make {odd.strip()}".strip() in result.text
    assert retrieve(result.stash_key) == retrieve(f"«stash:{result.stash_key}»") == text


@pytest.mark.parametrize("text", ["", "ok\n"])
def test_short_text_is_unchanged(text):
    result = sift_text(text)
    assert (result.text, result.changed, result.stash_key, result.tokens_saved) == (text, False, None, 0)


def test_only_a_full_key_retrieves():
    key = sift_text(log()).stash_key
    for other in (key[:8], "last", "", "0" * 12, f"../stash/{key}"):
        assert retrieve(other) is None and retrieve_lines(other, 1, 1) is None


def test_retrieving_does_not_make_a_recent_entry_the_last(home):
    first = sift_text(log()).stash_key
    os.utime(home / ".sift" / "stash" / first, (time.time() - 60,) * 2)
    sift_text(log(1))
    assert retrieve(first) == log() and sift("retrieve", "last").stdout.decode() == log(1)


def test_retrieve_lines():
    text = log(lines=2500).removesuffix("\n")
    lines, result = text.splitlines(keepends=True), sift_text(text)

    def part(start, count):
        return tuple(asdict(retrieve_lines(result.stash_key, start, count)).values())

    first, _ = gaps(result.text)[0]
    assert part(first, 2) == ("".join(lines[first - 1 : first + 1]), first, 2, 2503, True)
    assert part(1, 5000) == ("".join(lines[:1000]), 1, 1000, 2503, True)
    assert part(2502, 2) == part(2502, 9) == ("".join(lines[-2:]), 2502, 2, 2503, False)
    assert part(2504, 1) == ("", 2504, 0, 2503, False)
    for start, count in ((0, 1), (1, 0)):
        with pytest.raises(ValueError, match="1 or more"):
            part(start, count)


def test_answering_a_call():
    key = sift_text(log()).stash_key
    assert answer_retrieve({"key": key, "lines": "1"}) == "$ pytest -v\n"
    assert answer_retrieve(json.dumps({"key": key})) == log()
    assert "not JSON" in answer_retrieve("{") and "an object" in answer_retrieve("[]")


def test_instances_keep_to_their_own_stash(tmp_path, monkeypatch, home):
    monkeypatch.chdir(tmp_path)
    one, other = Sift(stash_dir="one"), Sift(stash_dir=tmp_path / "other")
    monkeypatch.chdir(home)
    key = one.sift_text(log()).stash_key
    assert (tmp_path / "one" / key).read_text() == one.retrieve(key) == log()
    assert other.retrieve(key) is None and retrieve(key) is None
    assert not list(home.iterdir())


@pytest.mark.parametrize("place", ["", "s3://", "s3:/bucket", "gs://bucket/prefix"])
def test_a_place_that_is_no_stash_is_an_error(place):
    with pytest.raises(ValueError, match="stash"):
        Sift(stash_dir=place)


@pytest.mark.parametrize(
    "keywords", [{"budget": -1}, {"type": "poem"}, {"keep": ["("]}, {"tokenizer": "none"}]
)
def test_a_bad_option_is_a_value_error(keywords):
    with pytest.raises(ValueError):
        sift_text(log(), **keywords)


def test_wrong_types_and_names_are_type_errors():
    with pytest.raises(TypeError, match="budget"):
        sift_text(log(), bugdet=5)
    with pytest.raises(TypeError, match="bytes"):
        sift_text(b"text")


def test_a_stash_that_cannot_be_written_passes_the_text_through(tmp_path, caplog):
    (tmp_path / "file").touch()
    result = sift_text(log(), stash_dir=tmp_path / "file" / "stash")
    assert (result.text, result.changed, result.stash_key) == (log(), False, None)
    assert len(caplog.messages) == 1 and "can't write" in caplog.text


def test_sift_off(monkeypatch):
    monkeypatch.setenv("SIFT_OFF", "1")
    assert sift_text(log(), budget=50).text == log()


def test_detection():
    assert detect_content_type(log()) == "log"
    assert detect_content_type("x = 1\n", "app.py") == "code"
    assert detect_content_type("\x00\x01" * 100) == "binary"


def test_threads_get_the_views_that_one_thread_gets(tmp_path):
    typical = [
        min(recordings(folder.name), key=lambda path: abs(path.stat().st_size - 8000))
        for folder in FIXTURES.iterdir()
        if folder.name in FORMATS.by_name
    ]
    texts = [log(), *(path.read_text(errors="replace") for path in typical)] * 6
    shared = Sift(tmp_path / "shared")
    with ThreadPoolExecutor(8) as pool:
        together = list(pool.map(lambda text: shared.sift_text(text, "error", budget=300), texts))
    assert together == [shared.sift_text(text, "error", budget=300) for text in texts]
    assert all(
        shared.retrieve(got.stash_key) == text for got, text in zip(together, texts, strict=True) if got.lossy
    )
