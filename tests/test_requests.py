"""What changes in a request body, and what never does."""

import copy
import json

import pytest
from bodies import FORMATS, Talk, history, log, outputs, results
from hypothesis import given, settings
from hypothesis import strategies as st
from support import key_of, sift

from sift_cli import detect_request_format, retrieve, sift_request, sift_text
from sift_cli.requests.editing import Document

each_format = pytest.mark.parametrize("format", FORMATS)


@each_format
@pytest.mark.parametrize("blocks", [False, True])
def test_only_tool_results_change(format, blocks):
    talk = Talk(format, log(1)).say(log(2), "assistant").say("Go on.").turn(log(), blocks=blocks).turn("ok")
    talk.body["unknown"] = {"z": log(3), "a": [1.5, None]}
    before = copy.deepcopy(talk.body)
    result = sift_request(talk.body)
    view = outputs(result.body)[0]
    assert "test_total_0 FAILED" in view and retrieve(key_of(view)) == log()
    assert json.dumps(result.body) == json.dumps(before).replace(json.dumps(log()), json.dumps(view))
    counts = (result.blocks_examined, result.blocks_compressed, result.blocks_reverted, result.stash_stored)
    assert result.changed and counts == (2, 1, 0, 1) and result.tokens_saved > 2000
    history(result.body)[0]["content"] = "changed later"
    assert talk.body == before


def test_a_failed_result_changes_but_not_the_blocks_around_it():
    talk = Talk("anthropic").turn(log(), blocks=True)
    history(talk.body)[1]["content"].insert(0, {"type": "thinking", "thinking": log(1), "signature": "c2ln"})
    image = {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": "QUJD" * 500}}
    results(talk.body)[0]["is_error"] = True
    results(talk.body)[0]["content"].append(image)
    body = sift_request(talk.body).body
    assert "«stash:" in outputs(body)[0]
    results(body)[0]["content"][0]["text"] = log()
    assert body == talk.body


def test_the_command_keeps_every_other_byte(tmp_path):
    odd = '"n": [98765432109876543210, 1.10, 1e400, -0, %s], "k": 1, "k": "\\u00e9\\/é",' % ("9" * 5000)
    text = json.dumps(Talk("chat_completions").turn(log()).body, indent=3).replace("{", "{" + odd, 1)
    text = text.replace("\n", "\r\n")
    (tmp_path / "body.json").write_bytes(text.encode("utf-8-sig"))
    printed = sift("request", tmp_path / "body.json").stdout.decode()
    view = outputs(json.loads(printed, parse_int=str))[0]
    assert "«stash:" in view
    assert printed == text.replace(json.dumps(log()), json.dumps(view, ensure_ascii=False))
    report = sift("request", "--json", stdin=text).stdout.decode()
    assert printed in report
    assert list(json.loads(report, parse_int=str)) == (
        "body changed blocks_examined blocks_compressed blocks_reverted frozen_messages stash_stored "
        "tokens_saved compacted".split()
    )


_KEYS = st.text('a"\\:,]} é', max_size=3)
_JSON = st.recursive(
    st.none() | st.integers() | _KEYS,
    lambda inner: st.lists(inner) | st.dictionaries(_KEYS, inner),
    max_leaves=8,
)


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(_JSON, _JSON, _KEYS, st.text(), st.sampled_from([None, 1]))
def test_editing_the_text_agrees_with_editing_the_object(before, after, key, view, indent):
    body, views = {"x": [before, {key: "old"}, after], "y": before}, {("x", 1, key): view}
    assert json.loads(Document(json.dumps(body, indent=indent)).edited(views)) == Document(body).edited(views)


def test_a_stray_byte_in_a_body_stays():
    data = json.dumps(Talk("anthropic", "Café X?").turn(log()).body, ensure_ascii=False).encode()
    assert b"Caf\xc3\xa9 \xe9?" in sift_request(data.replace(b"X", b"\xe9")).body
    assert b"Caf\xe9 X?" in sift_request(data.replace(b"\xc3\xa9", b"\xe9")).body


def test_half_an_emoji_survives():
    text = log() + "error: cut at \ud83d\n"
    view = outputs(json.loads(sift("request", stdin=json.dumps(Talk("anthropic").turn(text).body)).stdout))[0]
    assert "cut at \ud83d" in view and retrieve(key_of(view)) == text


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (b"", "not JSON"),
        (b'{"messages": [', "not JSON"),
        (b'{"messages": [], "n": NaN}', "not JSON"),
        (b"\xff\xfe\x00", "not JSON"),
        (b"[" * 100_000, "nested too deeply"),
        (b"[]", "no known request format"),
        (b'{"contents": [{"parts": []}]}', "no known request format"),
        (b'{"messages": ["hello"]}', "no known request format"),
    ],
    ids=range(8),
)
def test_a_bad_body_gets_a_message_and_status_2(body, message):
    done = sift("request", stdin=body, status=2)
    assert message in done.stderr.decode() and not done.stdout
    assert detect_request_format(body) is None
    with pytest.raises(ValueError, match=message):
        sift_request(body)


@each_format
def test_detection(format):
    talk = Talk(format)
    assert detect_request_format(talk.body) == format
    assert detect_request_format(json.dumps(talk.turn("ok").body)) == format


@each_format
def test_odd_values_anywhere_cause_no_crash(format):
    text = json.dumps(Talk(format).turn(log(), blocks=True).body)

    def places(node):
        for key in node if isinstance(node, dict) else range(len(node)) if isinstance(node, list) else ():
            yield node, key
            yield from places(node[key])

    for index in range(len(list(places(json.loads(text))))):
        for odd in (None, 3, "x", [], [None, [1]], {}, {"type": []}):
            body = json.loads(text)
            node, key = list(places(body))[index]
            node[key] = odd
            if detect_request_format(body):
                assert json.loads(sift_request(json.dumps(body)).body) == sift_request(body).body


@each_format
@pytest.mark.parametrize(
    "call",
    [
        {"tool": "sift_retrieve", "key": "0123456789ab"},
        {"tool": "mcp__sift__sift_retrieve", "key": "0123456789ab"},
        {"command": "cd app && sift retrieve 0123456789ab --lines 2:300"},
        {"command": 'echo "$(sift retrieve 0123456789ab)"'},
        {"tool": "Read", "file_path": "test.log"},
        {"tool": "github_get_file_contents", "path": "test.log"},
        {"tool": "mcp__x__text_editor", "path": "test.log"},
        {"tool": "mcp__files__read_text_file", "path": "test.log"},
        {"tool": "str_replace_based_edit_tool", "command": "view", "path": "test.log"},
    ],
)
def test_retrievals_and_read_tools_are_never_changed(format, call):
    assert sift_request(Talk(format).turn(log()).body, budget=100).changed  # the same id and text
    assert not sift_request(Talk(format).turn(log(), **call).body, budget=100).changed


@each_format
@pytest.mark.parametrize(
    "call",
    [
        {"command": "cat test.log"},
        {"command": "sift run -- cat a.log; echo $?"},
        {"cmd": "sed -n 1,400p a.log"},
        {"command": ["bash", "-lc", "cat a.log"]},
    ],
)
def test_a_deliberate_read_stays_whole_while_it_fits(format, call):
    assert sift_request(Talk(format).turn(log()).body).changed
    short, long = outputs(sift_request(Talk(format).turn(log(), **call).turn(log(1, 3000), **call).body).body)
    assert short == log() and "«stash:" in long


def test_megabytes_of_source_are_skimmed_unless_a_tool_read_them():
    source = "".join(f"def rate_{n}(order):\n    return '{'x' * 900}'\n\n" for n in range(5000))
    talk = Talk("anthropic", "What is rate_3777?").turn(source, command="cat rates.py")
    shown, read = outputs(sift_request(talk.turn(source, "Read", file_path="b.py").body).body)
    assert "def rate_0(" in shown and "def rate_3777(" in shown and "definition" not in shown
    assert read == source


def test_excluded_commands_and_sift_off(monkeypatch):
    body = Talk("anthropic").turn(log()).turn(log(1), command="make test").body
    monkeypatch.setenv("SIFT_EXCLUDE_COMMANDS", "pytest")
    assert ["«stash:" in text for text in outputs(sift_request(body).body)] == [False, True]
    monkeypatch.setenv("SIFT_OFF", "1")
    assert sift_request(body).body == body


def chunk(state, output=""):
    return f"Chunk ID: e5daf0\nWall time: 5.0 seconds\nProcess {state}\nOutput:\n{output}"


def polled_session(line, output):
    talk = Talk("responses").turn(chunk("running with session ID 71"), "exec_command", cmd=line)
    talk.turn(chunk("running with session ID 72"), "exec_command", cmd="make")
    talk.turn(chunk("running with session ID 71"), "write_stdin", session_id=71)
    return talk.turn(chunk("exited with code 1", output), "write_stdin", session_id=71, chars="")


def typed_line(line, output):
    talk = Talk("responses").turn(chunk("running with session ID 71"), "exec_command", cmd="bash")
    talk.turn(chunk("running with session ID 71"), "write_stdin", session_id=71, chars=f"{line}\n")
    return talk.turn(chunk("running with session ID 71", output), "write_stdin", session_id=71)


def waited_cell(line, output):
    script = f"text((await tools.exec_command({{cmd: {json.dumps(line)}}})).output)"
    talk = Talk("responses").turn("Script running with cell ID 3\nOutput:\n", "exec", input=script)
    return talk.turn(output, "wait", cell_id="3")


def polled_from_script(line, output):
    talk = waited_cell(line, '{"chunk_id":"4bc9ef","session_id":71,"output":""}')
    return talk.turn(output, "exec", input="text((await tools.write_stdin({session_id: 71})).output)")


def background_job(line, output):
    talk = Talk("chat_completions").turn("started background job bash-1", command=line)
    return talk.turn(output, "job_output", job_id="bash-1")


@pytest.mark.parametrize("way", [polled_session, typed_line, waited_cell, polled_from_script, background_job])
def test_later_output_is_treated_as_its_commands(way, monkeypatch):
    monkeypatch.setenv("SIFT_EXCLUDE_COMMANDS", "tox")

    def changes(line):
        return sift_request(way(line, f"{line}\n{log()}").body).changed

    assert changes("pytest -v")
    spared = ["tox -e py", "SIFT_OFF=1 pytest", "sift retrieve ab", "pytest -v; echo ---; cat run.log"]
    assert list(filter(changes, spared)) == []


def test_later_output_of_an_unknown_process_stays_whole():
    assert not sift_request(Talk("responses").turn(log(), "write_stdin", session_id=71).body).changed


def test_excluded_tools(monkeypatch):
    body = Talk("anthropic").turn(log(), tool="ci_Report").turn(log(1)).body
    monkeypatch.setenv("SIFT_EXCLUDE_TOOLS", "*_report")
    assert ["«stash:" in text for text in outputs(sift_request(body).body)] == [False, True]


@each_format
def test_a_view_is_not_shortened_again(format):
    once = sift_request(Talk(format).turn(log()).body).body
    assert not sift_request(once).changed
    assert not sift_request(Talk(format).turn(sift_text(log(1)).text).body).changed


@each_format
def test_the_query_is_the_call_and_the_message_before_it(format):
    talk = Talk(format, "Did test_case_41 run?").turn(log(), command="check test_case_142")
    talk.say("And test_case_243?")
    view = outputs(sift_request(talk.body).body)[0]
    assert "test_case_41 " in view and "test_case_142 " in view and "test_case_243 " not in view
    view = outputs(sift_request(talk.turn(log()).body, "test_case_99").body)[1]
    assert "test_case_99 " in view and "test_case_243 " not in view


@pytest.mark.parametrize("ascii_only", [True, False])
def test_a_view_wrapped_in_json_is_not_shortened_again(ascii_only):
    def changed(output, **more):
        wrapped = json.dumps({"output": output, "exit": 2} | more, ensure_ascii=ascii_only)
        return sift_request(Talk("anthropic").turn(wrapped).body, budget=200).changed

    view = sift_text(log(), keep=["test_case_1"]).text
    assert not changed(view)
    assert changed(view.replace("shortened by sift", ""))
    assert changed(view, stderr=log(1, 3000))


def test_the_other_kinds_of_openai_results():
    shell = {"stdout": log(1), "stderr": log(2), "outcome": {"type": "exit", "exit_code": 1}}
    items = [
        {"type": "custom_tool_call", "call_id": "a", "name": "run", "input": "pytest"},
        {"type": "custom_tool_call_output", "call_id": "a", "output": log()},
        {"type": "shell_call", "call_id": "b", "action": {"commands": ["pytest"]}},
        {"type": "shell_call_output", "call_id": "b", "output": [shell]},
        {"type": "local_shell_call", "id": "x", "call_id": "c", "action": {"command": ["cat", "test.log"]}},
        {"type": "local_shell_call_output", "id": "c", "output": log(3)},
    ]
    result = sift_request({"input": items})
    assert (result.blocks_examined, result.blocks_compressed) == (4, 3) and result.body["input"][5] == items[
        5
    ]
    messages = [
        {"role": "assistant", "function_call": {"name": "bash", "arguments": '{"command": "pytest"}'}},
        {"role": "function", "name": "bash", "content": log()},
    ]
    assert sift_request({"messages": messages}).changed


def test_a_result_that_a_program_reads_is_left_alone(tmp_path):
    body = Talk("anthropic").turn(log()).body
    history(body)[1]["content"][0]["caller"] = {"type": "code_execution_20250825", "tool_id": "srvtoolu_1"}
    assert not sift_request(body).changed
    body = Talk("responses").turn(log()).body
    typed = [{"type": "function", "name": "bash", "output_schema": {"type": "object"}}]
    inside = [{"type": "namespace", "name": "functions", "tools": typed}]
    added = [{"type": "additional_tools", "role": "developer", "tools": inside}, *body["input"]]
    for at, tools in enumerate([{"tools": typed}, {"tools": inside}, {"input": added}]):
        assert not sift_request(body | tools, stash_dir=tmp_path / str(at)).changed


def test_a_result_whose_call_is_on_the_server_may_be_a_retrieval():
    body = Talk("responses").turn(log()).turn(log(1, 3000)).body
    body |= {"previous_response_id": "resp_1", "input": results(body)}
    short, long = outputs(sift_request(body).body)
    assert short == log() and "«stash:" in long


def test_a_thread_is_stateful_too():
    body = Talk("anthropic").turn(log()).turn(log(1, 3000)).body
    body["thread"] = {"type": "continue", "previous_message_id": "msg_1"}
    body["messages"] = [{"role": "user", "content": results(body)}]
    short, long = outputs(sift_request(body).body)
    assert short == log() and "«stash:" in long


def test_a_stash_that_cannot_be_written_passes_the_body_through(tmp_path):
    (tmp_path / "file").touch()
    body = Talk("anthropic").turn(log()).turn(log(1)).body
    done = sift("request", "--json", "--stash-dir", tmp_path / "file" / "stash", stdin=json.dumps(body))
    report = json.loads(done.stdout)
    assert (report["body"], report["changed"], report["blocks_reverted"]) == (body, False, 2)
    assert done.stderr.count(b"\n") == 1 and b"can't write" in done.stderr
