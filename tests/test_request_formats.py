"""The five formats give one history, take a digest, and keep every promise over seeded conversations."""

import json
import random
import re

import pytest
from bodies import FORMATS, Talk, history, log, outputs, results
from provider import changed_prefix, signature_of

from sift_cli import retrieve, sift_request
from sift_cli.requests import apis, asking
from sift_cli.requests.editing import Document

each_format = pytest.mark.parametrize("format", FORMATS)
IMAGES = {
    "anthropic": {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": "QUJD"}},
    "chat_completions": {"type": "image_url", "image_url": {"url": "data:image/png;base64,QUJD"}},
    "responses": {"type": "input_image", "image_url": "data:image/png;base64,QUJD", "detail": "auto"},
    "gemini": {"inlineData": {"mimeType": "image/png", "data": "QUJD"}},
    "converse": {"image": {"format": "png", "source": {"bytes": "QUJD"}}},
}
MARK = {"cache_control": {"type": "ephemeral", "ttl": "1h"}}


def with_digest(body, count=None):
    """The list of a body whose first messages became a digest. Editing its text must give the same."""
    read = apis.read(body)
    images = [image for message in read.messages for image in message.attachments]
    head = apis.digest_head(read, count or len(read.messages), ["So far…", *images])
    edited = Document(body).edited({}, head)
    assert json.loads(Document(json.dumps(body, indent=1)).edited({}, head)) == edited
    return history(edited)


@each_format
def test_each_format_reads_as_the_same_history(format):
    talk = Talk(format).turn("one", signature="c2ln", command="ls").say("Done.", "assistant").say("More.")
    read = apis.read(talk.turn("two", "search", pattern="x").body)
    said = [(each.role, text) for each in read.messages for text in each.texts if each.role != "system"]
    assert said == [("user", "Why does the build fail?"), ("assistant", "Done."), ("user", "More.")]
    assert [(each.text, each.call.tool, each.call.arguments, read.is_new(each)) for each in read.results] == [
        ("one", "bash", {"command": "ls"}, False),
        ("two", "search", {"pattern": "x"}, True),
    ]
    assert read.format == format and 0 < read.signed_messages <= read.results[0].message


@each_format
def test_a_digest_takes_the_users_image_and_leaves_later_messages(format):
    talk = Talk(format)
    history(talk.body).append(apis.APIS[format].user_message(["Look.", IMAGES[format]], None))
    count = len(history(talk.turn("one", signature="c2ln").body))
    *instructions, digest = with_digest(talk.body)
    assert [each["role"] for each in instructions] == (["system"] if format == "chat_completions" else [])
    text, image = digest.get("content") or digest["parts"]
    assert (digest["role"], text["text"], image) == ("user", "So far…", IMAGES[format])
    later = history(talk.turn("two").body)[count:]
    assert with_digest(talk.body, count) == [*instructions, digest, *later]


def test_a_digest_takes_over_the_breakpoint_and_system_messages_follow_it():
    talk = Talk("anthropic").say("Use low effort.", "system").turn("one")
    history(talk.body)[-1]["content"][0] |= MARK
    assert apis.read(talk.body).cache_seconds == 3600
    assert with_digest(talk.body) == [
        {"role": "user", "content": [{"type": "text", "text": "So far…", **MARK}]},
        {"role": "system", "content": "Use low effort."},
    ]
    talk = Talk("converse").turn("one")
    history(talk.body)[-1]["content"].append({"cachePoint": {"type": "default"}})
    assert with_digest(talk.body)[0]["content"] == [{"text": "So far…"}, {"cachePoint": {"type": "default"}}]


def test_a_digest_does_not_bring_back_an_instruction_that_has_lapsed():
    talk = Talk("anthropic").say("Old.", "system").turn("one").say("New.", "system")
    for message in history(talk.body)[1::3]:
        message["clear_at"] = "next_user_message"
    assert [message["content"] for message in with_digest(talk.body)[1:]] == ["New."]


def test_what_the_provider_ran_is_read_but_never_changed():
    search = {"type": "server_tool_use", "id": "s", "name": "web_search", "input": {"query": "tariffs"}}
    found = {"type": "web_search_tool_result", "tool_use_id": "s", "content": [{"title": log()}]}
    remote = {"type": "mcp_call", "id": "m", "name": "ci", "arguments": "{}", "output": log()}
    for format, entry in (
        ("anthropic", {"role": "assistant", "content": [search, found]}),
        ("responses", remote),
    ):
        body = Talk(format).body
        history(body).append(entry)
        (result,) = apis.read(body).results
        assert "test_total_0 FAILED" in result.text and result.call.tool and not sift_request(body).changed


def test_declarations_stay_in_force_after_a_digest():
    tools = [{"type": "function", "name": "deploy"}]
    declared = {"type": "additional_tools", "role": "developer", "tools": tools}
    talk = Talk("responses").say("No network.", "developer").turn("one", signature="c2ln")
    summary = {"type": "compaction", "encrypted_content": "abc"}
    search = [{"type": "tool_search_call", "call_id": "s"}, {"type": "tool_search_output", "tools": tools}]
    talk.body["input"] = [declared, summary, *talk.body["input"], *search]
    assert with_digest(talk.body)[:-1] == [declared, summary, talk.body["input"][3], declared]


def test_gemini_pairs_calls_without_ids_by_their_order():
    calls = [
        {"function_call": {"name": "bash", "args": {"command": line}}} for line in ("cat a.log", "pytest")
    ]
    answers = [{"name": "bash", "response": {"stdout": log(n), "exit": n}} for n in range(2)]
    parts = [{"function_response": answer} for answer in answers]
    body = {"contents": ["Why?", {"role": "model", "parts": calls}, {"role": "user", "parts": parts}]}
    read, run = (
        part["function_response"]["response"] for part in sift_request(body).body["contents"][2]["parts"]
    )
    assert read == answers[0]["response"] and "«stash:" in run["stdout"] and run["exit"] == 1


def test_a_view_outlives_the_hosts_cut_of_its_result():
    talk = Talk("gemini").turn(log()).turn(log(1), command="cat test.log")
    for number, entry in enumerate(history(talk.body)[1:]):
        next(iter(entry["parts"][0].values()))["id"] = f"call_{number // 2}"
    view, whole = outputs(sift_request(talk.body).body)
    note = "\n... [Tool output collapsed from previous turn: {} bytes omitted to conserve memory] ..."
    for result in results(talk.body):
        result["output"] = result["output"][:2048] + note.format(len(result["output"]) - 2048)
    talk.turn("ok", signature="c2ln")
    assert outputs(sift_request(talk.body).body) == [view, outputs(talk.body)[1], "ok"]
    assert "«stash:" in view and whole == log(1)


@pytest.mark.parametrize(
    ("tool", "possible"),
    [
        ({"type": "bash_20250124", "name": "bash"}, True),
        ({"name": "mcp__sift__sift_retrieve"}, True),
        ({"name": "run_terminal_cmd", "input_schema": {"properties": {"command": {}}}}, True),
        ({"name": "execute_command", "input_schema": {"properties": {"command": {}}}}, True),
        ({"name": "BashOutput", "input_schema": {"properties": {"bash_id": {}}}}, False),
        ({"name": "str_replace_editor", "input_schema": {"properties": {"command": {}}}}, False),
        ({"name": "run_redis_command", "input_schema": {"properties": {"command": {}}}}, False),
    ],
)
def test_which_tools_can_retrieve(tool, possible):
    assert asking.is_possible(apis.read(Talk("anthropic").body | {"tools": [tool]})) == possible


def source(rng, name):
    lines = [f"def {name}_{n}(value):\n    return value * {n * 7919 % 1009} + OFFSET\n" for n in range(120)]
    lines[rng.randrange(120)] = f"LIMIT = {rng.randrange(100)}\n"
    return "".join(lines)


def some_turn(rng, number):
    name = rng.choice(["cart", "tax", f"part{number}", f"item{number}"])
    return rng.choice(
        [
            (log(rng.randrange(3), 80), {"command": "pytest -v"}),
            (source(rng, name), {"command": f"cat {name}.py"}),
            (source(rng, name), {"tool": "read_file", "path": f"{name}.py"}),
            (source(rng, name), {"command": f"sed -n 1,400p {name}.py"}),
            ("ok", {"tool": "edit", "path": f"{name}.py"}),
        ]
    )


@each_format
@pytest.mark.parametrize("compact", [False, True])
def test_each_request_extends_the_last_unless_it_compacts(format, compact):
    rng, talk = random.Random(f"{format} {compact}"), Talk(format)
    sent, compactions, originals = history(talk.body)[:], 0, []
    for number in range(45 if compact else 15):
        output, call = some_turn(rng, number)
        originals.append(output)
        talk.turn(output, signature=signature_of(sent), **call)
        if rng.random() < 0.2 and format != "converse":  # its roles must alternate
            talk.say(f"Now step {number}.")
        options = {"all_turns": rng.random() < 0.5, "keep_recent": int(rng.random() < 0.1)}
        result = sift_request(talk.body, compact=compact, budget=rng.choice([None, 3000]), **options)
        now = history(result.body)
        assert result.compacted or now[: len(sent)] == sent
        assert not changed_prefix(now)
        compactions += result.compacted
        sent = now
    assert bool(compactions) == compact
    for view, original in zip(outputs(result.body)[::-1], originals[::-1], strict=False):
        keys = re.findall(r"(?m)^«stash:(\w+)»", view)
        assert not keys or retrieve(keys[-1]) == original


@pytest.mark.parametrize("ascii_only", [False, True])
@pytest.mark.parametrize("name", ["output", "résultat"])
def test_bytes_and_text_give_the_same_body_in_any_alphabet(name, ascii_only):
    body = Talk("gemini", "Répare ça 🙂").turn("").body
    body["contents"][-1]["parts"][0]["functionResponse"]["response"] = {name: f"Überall 🙂\n{log()}"}
    text = json.dumps(body, ensure_ascii=ascii_only)
    assert sift_request(text.encode()).body.decode() == sift_request(text).body != text
