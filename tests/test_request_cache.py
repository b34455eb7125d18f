"""The prompt cache survives: breakpoints, first views, and their life in the stash."""

import json
import os
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from bodies import FORMATS, TYPED_FORMATS, Talk, history, log, outputs, results
from support import key_of, sift

from sift_cli import Sift, retrieve, sift_request

each_format = pytest.mark.parametrize("format", FORMATS)
EPHEMERAL = {"type": "ephemeral"}


def shortened(body):
    return ["«stash:" in text for text in outputs(body)]


def stored_files(home):
    return [path for path in (home / ".sift" / "stash").rglob("*") if path.is_file()]


def age(paths, days):
    for path in paths:
        os.utime(path, (time.time() - days * 86400,) * 2)


@pytest.mark.parametrize("format", TYPED_FORMATS)
@pytest.mark.parametrize("breakpoint", ["none", "previous", "newest"])
def test_each_of_30_requests_is_a_prefix_of_the_next(format, breakpoint):
    talk, sent = Talk(format), ""
    for turn in range(30):
        talk.say(f"Now test_case_{turn * 1000 + 9}.").turn(log(turn, 150), blocks=turn % 2)
        marked = results(talk.body)[
            {"none": slice(0), "previous": slice(-2, -1), "newest": slice(-1, None)}[breakpoint]
        ]
        for result in marked:
            result["cache_control"] = EPHEMERAL
        # Each query would change the view of an earlier result.
        query = f"test_case_{(turn - 1) * 1000 + 70}" if turn % 3 else None
        body = sift_request(talk.body, query).body
        for result in marked + results(body):
            result.pop("cache_control", None)
        assert shortened(body) == [True] * (turn + 1)
        assert json.dumps(history(body)).startswith(sent)
        sent = json.dumps(history(body)).removesuffix("]")


def test_nothing_up_to_the_last_breakpoint_is_newly_shortened():
    body = Talk("anthropic").turn(log(0)).turn(log(1), blocks=True).turn(log(2)).body
    results(body)[1]["content"][0]["cache_control"] = EPHEMERAL
    result = sift_request(body)
    assert shortened(result.body) == [False, False, True] and result.frozen_messages == 5
    del results(body)[1]["content"][0]["cache_control"]
    assert shortened(sift_request(body).body) == [False, False, True]
    results(body)[2]["cache_control"] = EPHEMERAL
    report = json.loads(sift("request", "--all-turns", "--json", stdin=json.dumps(body)).stdout)
    assert shortened(report["body"]) == [False, False, True] and report["frozen_messages"] == 0
    assert sift_request(body).body == report["body"]


def test_all_turns_shortens_what_sift_never_saw_under_a_breakpoint(tmp_path):
    body = Talk("converse").turn(log(0)).turn(log(1)).body
    history(body)[-1]["content"].append({"cachePoint": {"type": "default"}})
    assert shortened(sift_request(body, stash_dir=tmp_path / "other").body) == [False, True]
    assert shortened(sift_request(body, all_turns=True).body) == [True, True]


@each_format
def test_a_result_that_sift_never_saw_stays_whole_before_signed_reasoning(format):
    talk = Talk(format).turn(log(0)).turn(log(1), signature="c2ln").turn(log(2))
    assert shortened(sift_request(talk.body, all_turns=True).body) == [False, True, True]


@each_format
def test_an_outage_changes_nothing_that_was_sent(format, tmp_path, caplog):
    stash, away, talk = tmp_path / "stash", tmp_path / "away", Talk(format)
    first = sift_request(talk.turn(log(0)).body, stash_dir=stash).body
    stash.rename(away)
    stash.touch()
    during = sift_request(talk.turn(log(1)).body, stash_dir=stash)
    assert outputs(during.body) == [*outputs(first), log(1)] and during.blocks_reverted == 1
    assert len(caplog.records) == 1
    stash.unlink()
    away.rename(stash)
    after = sift_request(talk.turn(log(2)).body, stash_dir=stash).body
    assert outputs(after)[:2] == outputs(during.body) and shortened(after) == [True, False, True]
    assert json.loads(sift("request", "--stash-dir", stash, stdin=json.dumps(talk.body)).stdout) == after


def test_other_processes_know_what_went_out_whole_in_an_outage(tmp_path):
    stash, talk = tmp_path / "stash", Talk("chat_completions")

    def next_request(number):
        body = json.dumps(talk.turn(log(number)).body)
        return shortened(json.loads(sift("request", "--stash-dir", stash, stdin=body).stdout))

    stash.touch()
    assert next_request(0) == [False]
    stash.unlink()
    assert next_request(1) == [False, True]


def test_an_openai_breakpoint_counts_too():
    body = Talk("responses").turn(log(), blocks=True).turn(log(1)).body
    results(body)[0]["output"][0]["prompt_cache_breakpoint"] = {"mode": "explicit"}
    assert shortened(sift_request(body).body) == [False, True]


def test_only_a_breakpoint_on_a_message_freezes():
    body = Talk("anthropic").turn(log()).turn("ok", cache_control=EPHEMERAL).body
    results(body)[1]["cache_control"] = None
    body |= {
        "cache_control": EPHEMERAL,
        "system": [{"type": "text", "text": "Hi", "cache_control": EPHEMERAL}],
    }
    result = sift_request(body)
    assert result.changed and result.frozen_messages == 0


@each_format
def test_keep_recent(format):
    talk = Talk(format).turn(log(0)).turn(log(1)).turn(log(2))
    printed = sift("request", "--keep-recent", 2, stdin=json.dumps(talk.body)).stdout
    assert shortened(json.loads(printed)) == [True, False, False]
    assert shortened(sift_request(talk.turn(log(3)).body, keep_recent=2).body) == [True, False, False, False]


@each_format
def test_parallel_calls_are_one_turn(format):
    body = Talk(format).turn(log(0)).turn(log(1)).turn(log(2)).body
    items = history(body)
    items[-3], items[-2] = items[-2], items[-3]
    assert shortened(sift_request(body, keep_recent=1).body) == [True, False, False]


def test_a_result_that_first_went_whole_stays_whole():
    body = Talk("anthropic").turn(log()).body
    assert not sift_request(body, keep="PASSED").changed
    assert not sift_request(body).changed


def test_a_lossless_view_that_is_resent_stays_as_it_is():
    value = {f"setting_{n}": {"values": [n, n + 1]} for n in range(100)}
    first = sift_request(Talk("anthropic").turn(json.dumps(value, indent=4)).body, keep=".")
    assert first.changed and first.stash_stored == 0
    assert sift_request(first.body, budget=100).body == first.body


def test_the_first_view_holds_across_processes_but_not_for_another_call_or_text():
    talk = Talk("anthropic").turn(log())
    first = sift("request", "-q", "test_case_41", stdin=json.dumps(talk.body)).stdout
    assert sift("request", "-q", "test_case_99", stdin=json.dumps(talk.body)).stdout == first
    again = sift_request(talk.turn(log()).body, "test_case_99")
    assert ["test_case_99 " in text for text in outputs(again.body)] == [False, True]
    assert (again.blocks_compressed, again.stash_stored) == (2, 1)
    assert "test_total_5 " in outputs(sift_request(Talk("anthropic").turn(log(5)).body).body)[0]


def test_requests_at_the_same_time_agree(tmp_path):
    talk = Talk("anthropic")
    for _ in range(10):
        talk.turn(log())
    with ThreadPoolExecutor(8) as pool:
        sent = list(
            pool.map(
                lambda n: Sift(tmp_path / "s").sift_request(talk.body, f"test_case_{n}").body, range(50, 58)
            )
        )
    assert all(shortened(sent[0])) and all(body == sent[0] for body in sent)


def test_replaying_renews_and_restores(home):
    body = Talk("anthropic").turn(log()).body
    first = sift_request(body, "test_case_41")
    age(stored_files(home), 40)
    assert sift_request(body).tokens_saved == first.tokens_saved
    sift("stash", "prune")
    assert len(stored_files(home)) == 2
    key = key_of(outputs(first.body)[0])
    (home / ".sift" / "stash" / key).unlink()
    assert sift_request(body).body == first.body and retrieve(key) == log()


def test_first_views_are_private_unlisted_and_pruned(home):
    sift("request", stdin=json.dumps(Talk("anthropic").turn(log()).body), umask=0)
    files = stored_files(home)
    assert {(path.stat().st_mode & 0o777, path.parent.stat().st_mode & 0o777) for path in files} == {
        (0o600, 0o700)
    }
    listed = sift("stash", "list").stdout.decode()
    assert {path.parent.name: path.name[:12] in listed for path in files} == {
        "stash": True,
        ".first-views-v1": False,
    }
    age(files, 31)
    sift("stash", "prune")
    assert not stored_files(home)


def test_a_damaged_record_is_replaced(home):
    body = Talk("anthropic").turn(log()).body
    sift_request(body)
    (record,) = (home / ".sift" / "stash" / ".first-views-v1").iterdir()
    record.write_bytes(record.read_bytes()[:20])
    second, third = (sift("request", "-q", f"test_case_{n}", stdin=json.dumps(body)).stdout for n in (41, 99))
    assert b"test_case_41 " in second and third == second


def test_a_record_of_version_1_is_read(home):
    records = home / ".sift" / "stash" / ".first-views-v1"
    records.mkdir(parents=True)
    record = '{"text": "the first view", "key": null, "tokens_saved": 7, "frozen": false}'
    (records / "b245d89bffc8830d2dc78adcf7e1b914").write_text(record)
    assert outputs(sift_request(Talk("anthropic").turn("line\n" * 200).body).body) == ["the first view"]
