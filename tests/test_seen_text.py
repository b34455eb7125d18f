"""A new result points at text that the same request has shown, and what was sent stays as it was."""

import copy
import json
import random
import re

import pytest
from bodies import FORMATS, Talk, history, log, outputs
from support import GAP, key_of

from sift_cli import retrieve, sift_request

NUMBER = re.compile(r"^ *\d+[\t:-]")


def module(name, count=120):
    return [f"    {name}_{n} = ledger.post(account_{n % 9}, cents={n * 37})" for n in range(count)]


def numbered(lines, first=1, width=0):
    return "".join(f"{number:{width}}\t{line}\n" for number, line in enumerate(lines, first))


def sent(talk):
    return outputs(sift_request(talk.body).body)


def after_reading(lines, format="anthropic"):
    talk = Talk(format).turn(numbered(lines), "Read", file_path="/srv/shop/books.py")
    return talk.turn("nothing to commit\n", command="git status")


@pytest.mark.parametrize("format", FORMATS)
def test_a_file_read_again_shows_its_change_and_points_at_the_rest(format):
    old = module("sale")
    new = [*old[:50], "    audit(sale_49)", *old[50:]]
    first, _, second = sent(
        after_reading(old, format).turn(numbered(new), "Read", file_path="/srv/shop/books.py")
    )
    assert first == numbered(old)
    assert second.splitlines()[:-1] == [
        f"1\t{old[0]}",
        "[... 2:48 omitted: same as in the previous `Read shop/books.py` result]",
        *numbered(new[48:53], 49).splitlines(),
        "[... 54:120 omitted: lines 54-120, same as lines 53-119 of "
        "the previous `Read shop/books.py` result]",
        f"121\t{old[-1]}",
    ]
    assert retrieve(key_of(second)) == numbered(new)


def test_a_diff_points_at_the_call_that_wrote_its_lines():
    lines = module("refund", 60)
    diff = "diff --git a/r.py b/r.py\nnew file mode 100644\n--- /dev/null\n+++ b/r.py\n@@ -0,0 +1,60 @@\n"
    talk = Talk("anthropic").turn("Written.", "Write", file_path="r.py", content="\n".join(lines))
    shown = sent(talk.turn(diff + "".join(f"+{line}\n" for line in lines), command="git diff"))[1]
    assert "57 added lines, same as in the previous `Write r.py` call" in shown and "+++ b/r.py" in shown


def test_a_search_keeps_its_hits_and_points_at_their_context():
    lines = module("sale")
    hits = "".join(f"{n + 1}{':' if n == 60 else '-'}{lines[n]}\n" for n in range(30, 91))
    shown = sent(after_reading(lines).turn(hits, command="grep -n -C30 sale_60 books.py"))[2]
    assert f"61:{lines[60]}" in shown and "lines 32-60, same as in the previous `Read" in shown


def test_hits_in_a_file_just_read_are_given_by_their_numbers():
    lines = module("sale", 200)
    hits = "".join(f"{n + 1}:{line}\n" for n, line in enumerate(lines) if n % 5 == 0)
    shown = sent(after_reading(lines).turn(hits, command="grep -n 'sale_.*[05] ' books.py"))[2]
    assert "lines 6, 11, 16, " in shown and ", 191, same as in the previous `Read" in shown


def test_a_rerun_points_at_its_unchanged_failures():
    def run(got, line):
        reports = [
            f"{'_' * 20} test_{name} {'_' * 20}\n"
            + "".join(f"{step}\n" for step in module(name, 8))
            + f">       assert total == 100\nE       assert {value} == 100\n"
            + f"tests/test_books.py:{line}: AssertionError\n"
            for name, value in {"open": 91, "close": got}.items()
        ]
        ending = f"=== 3 failed, 40 passed in 0.{line}s ===\n"
        return f"{log(0, 40)}{'=' * 20} FAILURES {'=' * 20}\n{''.join(reports)}{ending}"

    shown = sent(Talk("anthropic").turn(run(92, 30)).turn(run(72, 34)))[1]
    assert "test_open" in shown and "the same failure as in the previous `pytest -v` result" in shown
    assert "assert 91" not in shown and "assert 72 == 100" in shown


@pytest.mark.parametrize("why", ["twice in a row", "failed edit", "short"])
def test_the_agent_gets_to_look(why):
    lines = module("sale", 12 if why == "short" else 120)
    talk = Talk("anthropic").turn(numbered(lines), "Read", file_path="/srv/books.py")
    if why == "failed edit":
        talk.turn(
            "Error: the text was not found", "Edit", file_path="/srv/books.py", old_string="x", new_string="y"
        )
    elif why == "short":
        talk.turn("ok", command="true")
    assert sent(talk.turn(numbered(lines), "Read", file_path="/srv/books.py"))[-1] == numbered(lines)


def test_a_pointer_goes_only_while_its_text_is_there_and_a_fork_keeps_it():
    lines = module("sale")
    talk = after_reading(lines).turn(numbered(lines), "Read", file_path="/srv/shop/books.py")
    pointer = sent(talk)[2]
    cleared = copy.deepcopy(talk)
    history(cleared.body)[2]["content"][0]["content"] = "[cleared]"
    assert "same as" in pointer and sent(cleared)[2] == numbered(lines)
    assert sent(talk)[2] == pointer


def test_nothing_is_pointed_at_that_the_provider_may_clear():
    lines = module("sale")
    talk = after_reading(lines).turn(numbered(lines), "Read", file_path="/srv/shop/books.py")
    talk.body["context_management"] = {"edits": [{"type": "clear_tool_uses_20250919"}]}
    assert sent(talk)[2] == numbered(lines)


def test_line_numbers_lose_their_padding_and_nothing_else():
    lines = module("sale")
    assert sent(Talk("anthropic").turn(numbered(lines, width=6), "Read", file_path="a.py")) == [
        numbered(lines)
    ]


def test_output_in_a_json_string_is_read_as_the_output():
    output = log() + "<system-reminder>Push</system-reminder>\n"
    wrapper = json.dumps({"exit_code": 1, "output": output, "seconds": 2.50}).replace("<", "\\u003c")
    script = 'text(await tools.exec_command({cmd: "pytest -v"}))'
    (shown,) = sent(Talk("responses").turn(wrapper, "exec", input=script))
    assert shown.startswith(
        '{"exit_code": 1, "output": [... the lines below], "seconds": 2.5}\n$ pytest -v\n'
    )
    assert "300 passed]" in shown and "<system-reminder>" not in shown and retrieve(key_of(shown)) == output


def test_a_hosts_lines_around_the_output_hide_nothing_of_its_type():
    records = json.dumps([{"id": n, "state": "open", "owner": f"team {n}"} for n in range(80)], indent=2)
    text = f"<returncode>0</returncode>\n<output>\n{records}\n</output>\n"
    (shown,) = sent(Talk("anthropic").turn(text, command="tracker list"))
    assert shown.startswith("<returncode>0</returncode>\n<output>\n") and shown.endswith("\n</output>\n")
    assert shown.count("owner") == 1 and all(f"team {n}" in shown for n in range(80))


def random_turn(seeded, talk, files):
    name = seeded.choice(sorted(files))
    lines, start = files[name], seeded.choice([0, 0, seeded.randrange(60)])
    part = lines[start : start + seeded.randint(30, 150)]
    action = seeded.choice(["read", "read", "cat", "edit", "test"])
    if action == "read":
        talk.turn(
            numbered(part, start + 1, seeded.choice([0, 6])),
            "Read",
            signature="s",
            file_path=name,
            offset=start,
        )
    elif action == "cat":
        talk.turn(
            "\n".join(part) + "\n", signature="s", command=f"sed -n {start + 1},{start + len(part)}p {name}"
        )
    elif action == "edit":
        lines[start:start] = added = module(f"new{talk.calls}", seeded.randint(1, 20))
        talk.turn("Done.", "Edit", signature="s", file_path=name, new_string="\n".join(added))
    else:
        talk.turn(log(seeded.randrange(3), 60), signature="s")


@pytest.mark.parametrize("format", FORMATS)
def test_each_request_extends_the_last_and_every_pointer_resolves_inside_it(format):
    seeded, pointers = random.Random(format), 0
    talk, before = Talk(format), []
    files = {f"{name}.py": module(name) for name in ("sale", "refund")}
    for _ in range(30):
        random_turn(seeded, talk, files)
        body = sift_request(talk.body).body
        assert history(body)[: len(before)] == before
        before, original, shown = history(body), outputs(talk.body)[-1], outputs(body)[-1]
        earlier = json.dumps(before[:-1])
        for first, last, note in GAP.findall(shown):
            assert retrieve(key_of(shown)) == original
            if "same as" in note:
                pointers += 1
                hidden = original.splitlines()[int(first) - 1 : int(last)]
                assert all(NUMBER.sub("", line) in earlier for line in hidden)
    assert pointers > 5
