"""Agents behind `sift proxy`: the official SDKs, restarts, compaction, and retrieval with no sift at hand."""

import json
import os
import re
import subprocess
import sys
import threading

import anthropic
import brotli
import pytest
from bodies import Talk, answer, history, log, outputs, results, shell_tool
from provider import INPUT, OUTPUT, PATHS, READ, WRITTEN, call, chat_reply, provider, proxy, signature_of
from support import ROOT, key_of, sift

from sift_cli.core import faults
from sift_cli.proxy.bodies import Shortener
from sift_cli.proxy.config import Config
from sift_cli.proxy.misses import Misses, fingerprint
from sift_cli.proxy.routes import Endpoint
from sift_cli.proxy.usage import Usage
from sift_cli.requests import apis

each_format = pytest.mark.parametrize("format", PATHS)
NO_SIFT = "bash: line 1: sift: command not found"


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    with provider() as upstream, proxy(upstream.url, tmp_path_factory.mktemp("proxy")) as process:
        process.upstream = upstream
        yield process


@pytest.fixture(autouse=True)
def no_other_proxy(monkeypatch):
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    monkeypatch.setenv("no_proxy", "127.0.0.1")


def ask_anthropic(url, body, stream):
    """Each of these gives the entries of the reply, and the id of its call."""
    messages = anthropic.Anthropic(base_url=url, api_key="dummy", max_retries=0).messages
    if stream:
        with messages.stream(**body) as events:
            reply = events.get_final_message()
    else:
        reply = messages.create(**body)
    assert reply.usage.output_tokens == OUTPUT
    return [{"role": "assistant", "content": [each.to_dict() for each in reply.content]}], reply.content[
        -1
    ].id


def openai_client(url):
    import openai

    return openai.OpenAI(base_url=f"{url}/v1", api_key="dummy", max_retries=0)


def ask_chat(url, body, stream):
    reply = openai_client(url).chat.completions.create(**body, stream=stream)
    message = list(reply)[0].choices[0].delta if stream else reply.choices[0].message
    return [message.to_dict()], message.tool_calls[0].id


def ask_responses(url, body, stream):
    reply = openai_client(url).responses.create(**body, stream=stream)
    output = (list(reply)[-1].response if stream else reply).output
    return [item.to_dict() for item in output], output[-1].call_id


def ask_gemini(url, body, stream):
    from google import genai

    with genai.Client(api_key="dummy", vertexai=False, http_options={"base_url": url}) as client:
        ask = client.models.generate_content_stream if stream else client.models.generate_content
        reply = ask(model="some-model", contents=body["contents"], config={"tools": body["tools"]})
        content = (list(reply)[-1] if stream else reply).candidates[0].content
    return [content.model_dump(mode="json", by_alias=True, exclude_none=True)], ""


SDKS = dict(zip(PATHS, (ask_anthropic, ask_chat, ask_responses, ask_gemini), strict=True))


def take_turn(url, format, body, output, stream=False):
    entries, call_id = SDKS[format](url, body, stream)
    history(body).extend([*entries, answer(format, call_id, "bash", output)])


@each_format
@pytest.mark.parametrize("stream", [False, True])
def test_each_sdk_carries_a_signed_conversation(served, format, stream):
    body = Talk(format).body | shell_tool(format)
    for turn in range(3):
        take_turn(served.url, format, body, log(turn + 10 * stream), stream)
    views = outputs(served.upstream.received[-1].body)
    assert len(views) == 2 and all("«stash:" in view and "FAILED" in view for view in views)
    with pytest.raises(Exception, match="prefix of a thinking block"):
        take_turn(
            served.upstream.url, format, body, "The originals, without the proxy, are a changed prefix."
        )


@each_format
def test_each_sdk_reads_a_429(served, format):
    error = b'{"error": {"message": "slow down", "code": 429}}'
    served.upstream.script.put(lambda reply: reply.answer(429, error))
    before = len(served.upstream.received)
    with pytest.raises(Exception, match="429.*slow down"):
        take_turn(served.url, format, Talk(format).body | shell_tool(format), "")
    assert len(served.upstream.received) == before + 1


def test_a_kill_in_mid_conversation_changes_no_byte(home):
    bodies = {format: Talk(format).body | shell_tool(format) for format in PATHS}
    arrived = threading.Event()
    with provider() as upstream:
        with proxy(upstream.url, home) as first:
            for turn in range(2):
                for format, body in bodies.items():
                    take_turn(first.url, format, body, log(turn))
            upstream.script.put(lambda reply: (arrived.set(), first.kill(), reply.sees_hang_up()))
            with pytest.raises(anthropic.APIConnectionError):
                take_turn(first.url, "anthropic", bodies["anthropic"], "", stream=True)
        assert arrived.is_set()
        with proxy(upstream.url, home, "--budget", 50) as second:
            for turn in range(2, 4):
                for format, body in bodies.items():
                    take_turn(second.url, format, body, log(turn))
    assert upstream.received[8].body["messages"] == upstream.received[9].body["messages"]


def sent(served, talk, tool="bash", headers=None):
    """The results as the provider gets them."""
    assert call(served, PATHS[talk.format], talk.body | shell_tool(talk.format, tool), headers).status == 200
    return outputs(served.upstream.received[-1].body)


def shown_key(served, format, number):
    talk = Talk(format).turn(log(number))
    return talk, key_of(sent(served, talk)[0])


@each_format
def test_a_retrieval_is_answered_and_sent_the_same_later(served, format):
    talk, key = shown_key(served, format, 20)
    talk.turn(NO_SIFT, command=f"cd /app && sift retrieve {key} --lines 2:200 2>&1")
    answered = sent(served, talk)
    assert answered[1].splitlines() == log(20).splitlines()[1:200]
    talk.turn("ok", signature=signature_of(history(served.upstream.received[-1].body)))
    assert sent(served, talk)[:2] == answered


@pytest.mark.parametrize(
    "failure",
    [
        "Exit code 127\n/bin/sh: 1: sift: not found",
        "zsh:1: command not found: sift",
        "bash: sift: Befehl nicht gefunden",
        "'sift' is not recognized as an internal or external command",
        'exec: "sift": executable file not found in $PATH',
        "Process exited with code 127\nOutput:\n",
        "sift: nothing is stashed under 0123456789ab: it was pruned",
    ],
)
def test_the_ways_in_which_a_shell_lacks_sift(served, failure):
    talk, key = shown_key(served, "anthropic", 21)
    talk.turn(failure, command=f"sift retrieve {key[:6]} --grep='case_21007 ' -C1")
    results(talk.body)[1]["is_error"] = True
    text = sent(served, talk)[1]
    assert text.count("PASSED") == 3 and "case_21007 " in text
    assert results(served.upstream.received[-1].body)[1]["is_error"] is False


def test_other_output_and_a_refusal_are_kept(served):
    talk, key = shown_key(served, "anthropic", 22)
    talk.turn(f"Makefile\n{NO_SIFT}\n", command=f"ls; sift retrieve {key} --lines 5 | cat")
    talk.turn("The user doesn't want this to run.", command=f"sift retrieve {key}")
    talk.turn(NO_SIFT, command=f"sift retrieve {key} --grep absent")
    _, compound, refused, no_match = sent(served, talk)
    assert compound.startswith("Makefile\n") and compound.endswith(log(22).splitlines(True)[4])
    assert refused == "The user doesn't want this to run." and "no line matches" in no_match


def test_an_answer_stays_inside_the_hosts_fence(served):
    talk, key = shown_key(served, "gemini", 25)
    fenced = "<untrusted_context>\n{}\n</untrusted_context>".format
    talk.turn(fenced(f"Output: {NO_SIFT}\nExit Code: 127"), command=f"sift retrieve {key} --lines 1")
    assert sent(served, talk)[1] == fenced("$ pytest -v\n")


@pytest.mark.parametrize(
    "form",
    [
        "<untrusted_context>\nOutput: {}\nExit Code: 2\nProcess Group PGID: 8\n</untrusted_context>",
        "{}\n\n<system-reminder>\n" + "Mind the list of tasks.\n" * 20 + "</system-reminder>\n",
    ],
    ids=["fence", "reminder"],
)
def test_a_hooks_view_inside_the_hosts_words_is_not_shortened_again(served, form):
    result = form.format(sift("--keep", "case_34[01]", stdin=log(34)).stdout.decode())
    assert "«stash:" in result and sent(served, Talk("anthropic").turn(result)) == [result]


def test_only_keys_of_this_conversation_are_answered(served):
    talk, key = shown_key(served, "anthropic", 23)
    view = sent(served, talk)[0]
    other = Talk("anthropic", view).turn(view).turn(NO_SIFT, command=f"sift retrieve {key}")
    other.turn(NO_SIFT, command="sift retrieve last")
    assert sent(served, other) == [view, NO_SIFT, NO_SIFT]


@each_format
def test_conversations_with_a_call_in_common_share_no_answer(served, format):
    talk, key = shown_key(served, format, 26)
    strangers = [Talk(format).turn(f"stranger {number}") for number in range(2)]
    for each in (talk, *strangers):
        each.turn(NO_SIFT, command=f"sift retrieve {key} --lines 1")
    order = [strangers[0], talk, strangers[1]]
    for _ in range(2):
        assert [sent(served, each)[1] for each in order] == [NO_SIFT, "$ pytest -v\n", NO_SIFT]
        for each in order:
            each.turn("ok")


def test_an_agent_with_no_shell_gets_no_other_agents_view(served):
    talk = Talk("anthropic").turn(log(27))
    assert sent(served, talk, "weather") == [log(27)]
    assert "«stash:" in sent(served, talk)[0]
    assert sent(served, talk, "weather") == [log(27)]


@pytest.mark.parametrize(("number", "tools"), [(28, ("bash", "weather")), (29, ("weather", "bash"))])
def test_a_change_of_tools_changes_nothing_that_was_sent(served, number, tools):
    talk = Talk("anthropic").turn(log(number))
    first = sent(served, talk, tools[0])
    assert sent(served, talk.turn("ok"), tools[1])[:1] == first


def test_a_key_in_the_hosts_own_summary_is_answered_in_its_session(served):
    ours, theirs = ({"x-claude-code-session-id": name} for name in ("ours", "theirs"))
    key = key_of(sent(served, Talk("anthropic").turn(log(31)), headers=ours)[0])
    after = Talk("anthropic", f"Summary: the log is {key}.").turn(NO_SIFT, command=f"sift retrieve {key}")
    answers = [sent(served, after, headers=each) for each in (None, theirs, ours)]
    assert answers == [[NO_SIFT], [NO_SIFT], [log(31)]]


@pytest.mark.parametrize(
    "pipe",
    [
        "head",
        "tail -3",
        "tail -n +1999 | head -n 2",
        "head -c 30 | cat",
        "grep -c PASSED",
        "grep -n -i -A1 -B2 'CASE_3399[05] '",
        r"grep 'total\|case_33777 (' ",
        "grep -vE 'case_(32|33)' | wc -l",
        "grep -m2 -F -e '.py::' -w",
        "sed -n '1900,1902p'",
    ],
)
def test_a_pipe_gives_what_the_real_programs_give(served, pipe):
    original = log(32, 2000)
    talk = Talk("anthropic").turn(original)
    talk.turn(NO_SIFT, command=f"sift retrieve {key_of(sent(served, talk)[0])} 2>&1 | {pipe}")
    real = subprocess.run(pipe, shell=True, input=original, capture_output=True, text=True).stdout
    assert sent(served, talk)[1] == (real or "(nothing)\n")


def test_what_the_proxy_cannot_do_is_said(served):
    talk, key = shown_key(served, "anthropic", 33)
    talk.turn(NO_SIFT, command=f"sift retrieve {key} --lines 1 | awk '{{print $2}}'")
    talk.turn(NO_SIFT, command=f"sift retrieve {key} --line 1")
    talk.turn("(no output)", command=f"sift retrieve {key} 2>/dev/null | head -1")
    _, unknown_program, unknown_option, silenced = sent(served, talk)
    assert unknown_program.endswith("use --lines or --grep]\n$ pytest -v\n")
    assert "these options: --lines" in unknown_option and silenced == "$ pytest -v\n"


def test_a_retrieval_inside_a_script_or_by_the_tool(served):
    talk, key = shown_key(served, "responses", 24)
    script = f'const r = await tools.exec_command({{cmd: "sift retrieve {key} --lines 2"}}); text(r)'
    printed = ["Script completed\nOutput:\n", json.dumps({"exit_code": 127, "output": NO_SIFT})]
    blocks = [{"type": "input_text", "text": text} for text in printed]
    talk.body["input"] += [
        {"type": "custom_tool_call", "call_id": "s", "name": "exec", "input": script},
        {"type": "custom_tool_call_output", "call_id": "s", "output": blocks},
    ]
    talk.turn(f"sift_retrieve failed: nothing is stashed under {key}", "sift_retrieve", key=key, lines="3")
    lines = log(24).splitlines(True)
    assert sent(served, talk)[2] == lines[2]
    in_script = results(served.upstream.received[-1].body)[1]["output"]
    assert [block["text"] for block in in_script] == [printed[0], lines[1]]


@pytest.mark.parametrize("field", ["previous_response_id", "conversation"])
def test_a_retrieval_is_answered_where_the_provider_holds_the_history(served, field):
    def turn(follows, call_id, output, next_command):
        asked = {"type": "function_call", "call_id": f"{call_id}+", "name": "bash"}
        asked["arguments"] = json.dumps({"command": next_command})
        reply = {"id": f"{field} {call_id}", "output": [asked], "usage": {"input_tokens": 1}}
        served.upstream.script.put(lambda handler: handler.answer(200, json.dumps(reply).encode()))
        talk = Talk("responses")
        talk.body["input"] = [answer("responses", call_id, "bash", output)]
        talk.body[field] = f"{field} {follows}"
        return sent(served, talk)[0]

    chained, original = field == "previous_response_id", log(40, 2000)
    key = key_of(turn("start", "a", original, "ls"))
    turn("a" if chained else "start", "a+", "Makefile", f"sift retrieve {key} --lines 1")
    assert turn("another", "a++", NO_SIFT, "ls") == NO_SIFT
    assert turn("a+" if chained else "start", "a++", NO_SIFT, "ls") == "$ pytest -v\n"


def test_the_example_agent(served, tmp_path):
    (tmp_path / "tests.log").write_text(log(30))

    def replying(command):
        def reply(handler):
            body = chat_reply("", "call_1", command)[0] | {"id": "1", "object": "chat.completion"}
            calling = body["choices"][0]["message"]["tool_calls"][0]
            calling["function"]["name"] = "shell"
            message = {
                "role": "assistant",
                **({"tool_calls": [calling]} if command else {"content": "Done."}),
            }
            choices = [{"index": 0, "finish_reason": "stop", "message": message}]
            body |= {"choices": choices, "created": 1, "model": "m", "usage": None}
            handler.answer(200, json.dumps(body).encode())

        return reply

    for command in ("sh -c 'while read line; do echo $line; done' < tests.log; false", None):
        served.upstream.script.put(replying(command))
    argv = [sys.executable, ROOT / "examples" / "proxy_agent.py", f"{served.url}/v1", "some-model", "Why?"]
    env = {"PATH": os.environ["PATH"], "HOME": os.environ["HOME"], "OPENAI_API_KEY": "dummy"}
    assert subprocess.check_output(argv, cwd=tmp_path, env=env, text=True).endswith("Done.\n")
    (view,) = outputs(served.upstream.received[-1].body)
    assert "test_total_30 FAILED" in view and "«stash:" in view


def test_compaction_is_repeated_after_a_restart_and_needs_a_way_to_retrieve(home):
    talk = Talk("anthropic").turn(json.dumps({"exit_code": 1, "output": log(50)}))
    with provider() as upstream:
        with proxy(upstream.url, home, "--compact") as first:
            first.upstream = upstream
            early_key = key_of(sent(first, talk)[0])
            for number in range(40):
                talk.turn(log(number, 200), "read_file", path=f"{number}.log")
            assert len(sent(first, talk, tool="database")) == 41
            assert sent(first, talk) == []
        (digest,) = history(upstream.received[-1].body)
        key = re.findall(r"sift retrieve ([0-9a-f]{12})", json.dumps(digest))[0]
        talk.turn(NO_SIFT, signature=signature_of([digest]), command=f"sift retrieve {key} --grep case_7 ")
        with proxy(upstream.url, home, "--compact") as second:
            second.upstream = upstream
            assert "test_case_7 PASSED" in sent(second, talk)[0]
            talk.turn(NO_SIFT, command=f"sift retrieve {early_key}")
            assert sent(second, talk)[1] == log(50)
    assert history(upstream.received[-1].body)[0] == digest


def test_stats_show_what_the_provider_reported(home):
    with provider() as upstream, proxy(upstream.url, home) as process:
        for format, path in PATHS.items():
            talk = Talk(format, f"A private question in {format}").turn(log(), command=f"pytest {format}")
            body = talk.body | shell_tool(format)
            call(process, path, body)
            call(process, f"{path}?alt=sse", body)
        packed = brotli.compress(json.dumps({"usage": {"input_tokens": 7, "output_tokens": 3}}).encode())
        upstream.script.put(lambda reply: reply.answer(200, packed, ("Content-Encoding", "br")))
        call(process, "/v1/messages", Talk("anthropic").body)
    figures = json.loads(sift("stats", "--json").stdout)
    usage = figures["proxy"]
    assert (usage["requests"], usage["tokens_output"]) == (9, 8 * OUTPUT + 3)
    assert (usage["tokens_cache_read"], usage["tokens_cache_written"]) == (8 * READ, 6 * WRITTEN)
    assert usage["tokens_uncached"] == 8 * (INPUT - READ) - 6 * WRITTEN + 7
    assert usage["tokens_saved_estimate"] == 2 * figures["total"]["tokens_saved"] > 0
    assert usage["misses"]["other"] == {"requests": 4, "tokens": 4 * (INPUT - READ)}
    assert re.search(rf"read from the cache +{8 * READ:,}\n", sift("stats").stdout.decode())
    assert "private" not in (home / ".sift" / "stats-v1.tsv").read_text()


def test_a_bug_with_a_new_result_leaves_the_old_views_as_they_were(monkeypatch):
    shortener, talk = Shortener(Config("http://127.0.0.1:1")), Talk("anthropic")

    def shortened(output):
        body = json.dumps(talk.turn(output).body | shell_tool("anthropic")).encode()
        return outputs(json.loads(shortener.shorten(Endpoint("anthropic"), body).body))

    first = shortened(log(1))
    monkeypatch.delenv("SIFT_DEBUG")
    monkeypatch.setattr("sift_cli.requests.rewrite.shorten", None)
    assert shortened(log(2)) == [*first, log(2)] and "TypeError" in faults.recorded()[0]


def test_the_cause_of_a_miss():
    misses, talk = Misses(), Talk("anthropic").turn("one")

    def missed(moment, read=0, compacted=False, session=""):
        request = fingerprint(apis.read(talk.turn("more").body), talk.body)
        return misses.of(request, session, Usage(0, read, 9000 - read, 1), moment, compacted)

    assert missed(0) == missed(10, read=8900) == (0, "")
    assert missed(20, read=2000) == (7000, "other")
    assert missed(9000) == (9000, "pause")
    assert missed(9010, compacted=True) == (9000, "compaction")
    results(talk.body)[0]["content"] = "cleared"
    assert missed(9020) == (9000, "host_change")
    talk.body["system"] = "Be thorough."
    assert missed(9030, session="s") == (9000, "host_change")
    talk = Talk("anthropic", "The host's own summary.")
    talk.body["system"] = "Be thorough."
    assert missed(9040, session="s") == (9000, "host_change")
