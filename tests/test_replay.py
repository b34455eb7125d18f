"""`sift replay`, on one story as each host would have saved it, and on recorded transcripts."""

import json
from pathlib import Path

import pytest
from bodies import log
from support import ROOT, sift
from terminal import on_terminal

TRANSCRIPTS = ROOT / "tests" / "transcripts"
MODEL = "claude-opus-5-5"


def stamp(seconds):
    return f"2027-01-02T10:{seconds // 60:02}:{seconds % 60:02}.000Z"


def claude_code(steps):
    yield {"type": "user", "message": {"role": "user", "content": "Fix the cart."}}
    for n, (seconds, text, tool, arguments, output) in enumerate(steps):
        call = {"type": "tool_use", "id": f"c{n}", "name": tool, "input": arguments}
        for block in ({"type": "text", "text": text}, call):
            message = {"id": f"m{n}", "model": MODEL, "content": [block]}
            yield {"type": "assistant", "timestamp": stamp(seconds), "message": message}
        result = {"type": "tool_result", "tool_use_id": f"c{n}", "content": output}
        yield {"type": "user", "message": {"content": [result]}}


def codex(steps):
    def item(seconds, **payload):
        return {"type": "response_item", "timestamp": stamp(seconds), "payload": payload}

    yield {"type": "turn_context", "payload": {"model": MODEL}}
    yield item(0, type="message", role="user", content=[{"type": "input_text", "text": "Fix the cart."}])
    for n, (seconds, text, tool, arguments, output) in enumerate(steps):
        yield item(seconds, type="message", role="assistant", content=[{"type": "output_text", "text": text}])
        yield item(seconds, type="function_call", call_id=f"c{n}", name=tool, arguments=json.dumps(arguments))
        yield item(seconds, type="function_call_output", call_id=f"c{n}", output=output)


def pi(steps):
    messages = [(0, {"role": "user", "content": "Fix the cart."})]
    for n, (seconds, text, tool, arguments, output) in enumerate(steps):
        call = {"type": "toolCall", "id": f"c{n}", "name": tool, "arguments": arguments}
        reply = {"role": "assistant", "model": MODEL, "content": [{"type": "text", "text": text}, call]}
        result = {"role": "toolResult", "toolCallId": f"c{n}", "content": [{"type": "text", "text": output}]}
        messages += [(seconds, reply), (seconds, result)]
    yield {"type": "session", "version": 3, "id": "s"}
    for n, (seconds, message) in enumerate(messages):
        parent = f"e{n - 1}" if n else None
        yield {
            "type": "message",
            "id": f"e{n}",
            "parentId": parent,
            "timestamp": stamp(seconds),
            "message": message,
        }


def save(path, entries):
    path.parent.mkdir(exist_ok=True)
    path.write_text("".join(json.dumps(entry) + "\n" for entry in entries))
    return path


def replay(*paths):
    return json.loads(sift("replay", "--json", *paths).stdout)


def read(n):
    lines = [
        f"{at}\tprice of item {at} in shelf {n} is {at * n} cents, as the catalogue says" for at in range(90)
    ]
    return n, "Reading.", "read", {"path": f"shelf{n}.txt"}, "\n".join(lines)


QUOTED = "price of item 40 in shelf 2 is 80 cents, as the catalogue says"
RUN = (
    log(1)
    .replace("PASSED", "PASSED\ntests/test_tax.py::test_hidden_rounding PASSED", 150)
    .replace("\ntests/test_tax.py::test_hidden_rounding PASSED", "", 149)
)
STORY = [
    (0, "Testing.", "bash", {"command": "pytest -v"}, RUN),
    (0, "So test_hidden_rounding passes.", "bash", {"command": "true"}, ""),
    *map(read, range(1, 75)),
    (80, "Editing.", "edit", {"path": "shelf2.txt", "oldText": QUOTED, "newText": "free"}, "Done."),
]


def test_each_hosts_transcript_gives_the_same_report_and_nothing_is_written(tmp_path, home):
    for host in (claude_code, codex, pi):
        save(tmp_path / "saved" / f"{host.__name__}.jsonl", host(STORY))
    (tmp_path / "saved" / "other.jsonl").write_text('{"level": "info"}\n[1]\nnot JSON\n')
    before = set(tmp_path.rglob("*"))
    report = replay(tmp_path / "saved", tmp_path / "saved" / "pi.jsonl")
    assert set(tmp_path.rglob("*")) == before

    files = report["files"]
    assert [each.pop("host") for each in files] == ["claude-code", "codex", "pi"]
    lines = {each["path"]: Path(each["path"]).read_text().split("\n") for each in files}
    assert len({json.dumps({**each, "path": ""}) for each in files}) == 1 and report["replies"] == 3 * len(
        STORY
    )
    assert report["with_compaction"]["share"] < 0.85 and report["with_compaction"]["compactions"] >= 3
    assert [tool["tool"] for tool in report["tools"][:2]] == ["read", "bash: pytest"]
    assert [each["reason"] for each in report["skipped"]] == ["it is no transcript"]
    assert {(miss["mode"], miss["used"], miss["source"]) for miss in report["misses"]} == {
        ("with_sift", "test_hidden_rounding", "bash: pytest"),
        ("with_compaction", "test_hidden_rounding", "bash: pytest"),
        ("with_compaction", QUOTED, "read"),
    }
    assert all(miss["used"] in lines[miss["path"]][miss["source_line"] - 1] for miss in report["misses"])


def test_the_bill_follows_the_cache(tmp_path):
    def bill(*seconds):
        steps = [(at, "", "bash", {}, "") for at in seconds]
        return replay(save(tmp_path / "t.jsonl", claude_code(steps)))["without_sift"]["bill"]

    # 10,000 tokens stand for the system prompt: written at 1.25, and read at 0.05.
    assert bill(0, 60) == pytest.approx(12_500 + 500, rel=0.01)
    assert bill(0, 600) == pytest.approx(12_500 + 12_500, rel=0.01)


def test_pis_branches_and_summaries_take_text_out_of_the_context(tmp_path):
    entries = list(pi([read(1), read(2), read(3)]))
    straight = replay(save(tmp_path / "a.jsonl", entries))
    branched = [*entries[:-2], entries[-2] | {"parentId": "e2"}, entries[-1]]
    summary = {
        "type": "compaction",
        "id": "x",
        "parentId": "e4",
        "summary": "Read.",
        "firstKeptEntryId": "e3",
    }
    summarised = [*entries[:-2], summary, entries[-2] | {"parentId": "x"}, entries[-1]]
    for changed in (branched, summarised):
        report = replay(save(tmp_path / "b.jsonl", changed))
        assert (report["replies"], report["tools"][0]["results"]) == (3, 3)
        assert report["without_sift"]["bill"] != straight["without_sift"]["bill"]


def test_the_report_for_people_shows_text_as_text(tmp_path):
    steps = [(0, "", "[bold]\x1b[2Jrun", {"command": "pytest -v"}, RUN), STORY[1]]
    shown = sift("replay", save(tmp_path / "t.jsonl", claude_code(steps)), TRANSCRIPTS).stdout.decode()
    assert shown.startswith("3 conversations, ") and "\x1b" not in shown
    assert "line 5 used `test_hidden_rounding`, from line 4 ([bold]run: pytest)" in shown


def test_a_terminal_shows_progress():
    shown = on_terminal("replay", TRANSCRIPTS)
    assert "Replaying" in shown and "2/2" in shown and "without sift" in shown


def test_other_files_are_refused(tmp_path):
    assert b"no transcript" in sift("replay", ROOT / "pyproject.toml", status=2).stderr
    assert b"no transcript was found" in sift("replay", tmp_path, status=2).stderr
    assert b"No such file" in sift("replay", tmp_path / "missing", status=2).stderr


def test_the_hosts_rule_can_be_replayed_on_pis_transcript(tmp_path):
    entries = list(pi([(0, "", "bash", {"command": "git commit -qm Cents"}, ""), read(1)]))
    for entry in entries[2::2]:
        entry["message"]["usage"] = {"input": 10_000, "cacheRead": 200_000}
    report = sift("compact", "report", "--replay", save(tmp_path / "t.jsonl", entries)).stdout.decode()
    assert "Would have compacted: 1\n  turn 1, at 210,000 tokens, commit\n" in report
