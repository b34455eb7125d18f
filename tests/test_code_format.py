"""Source code folds to its outline."""

import argparse
import ast
import inspect
import re

import pytest
from recorded import recordings
from support import FIXTURES, gaps, key_of, sift, view

from sift_cli import sift_request
from sift_cli.formats.code.outline import Outline

SAMPLES = [path for path in recordings("code") if path.stem != "ledger"]
each_language = pytest.mark.parametrize("path", SAMPLES, ids=lambda path: path.name)
ARGPARSE = inspect.getsource(argparse)


def sign_of(path):
    return "#" if path.suffix in (".py", ".rb", ".sh") else "//"


def padded(path):
    """Short input is never folded, so a long comment follows the code."""
    return path.read_text() + "\n" + f"{sign_of(path)} Nothing much is said in this line of filler.\n" * 120


def functions(count, template="def step_{n}(order):\n{body}\n\n"):
    body = "".join(f"    order = transform_{n}(order, 'stage')\n" for n in range(6))
    return "".join(template.format(n=n, body=body) for n in range(count))


def assert_faithful(text, shown):
    """Each line of the view is the next input line, or a gap that skips exactly to the one after."""
    lines, at = text.replace("\r\n", "\n").split("\n"), 0
    for line in shown.split("\n")[:-2]:
        if found := gaps(line):
            assert found[0][0] == at + 1
            at = found[0][1]
        else:
            assert line == lines[at]
            at += 1
    assert at == len(lines) - 1


@each_language
def test_the_outline_stays_and_bodies_fold(path):
    text = padded(path)
    shown = view(text, "--path", path.name)
    assert_faithful(text, shown)
    for line in path.read_text().splitlines():
        if re.search(r"(?i)\b(reserve|audit)(\(| =)|^(import|use|using|#include|require) |Take items", line):
            assert line in shown
    assert "Shelf" in shown
    assert not any(word in shown for word in ("backorder", "shrinkage", "remainder"))
    assert all(line.lstrip().startswith(f"{sign_of(path)} [... ") for line in shown.split("\n") if gaps(line))
    assert view(text) == shown, "the content alone gives the same view"


@each_language
def test_the_function_that_the_query_is_about_stays_whole(path):
    shown = view(padded(path), "--path", path.name, "-q", "when are there backorders?")
    text = path.read_text()
    function = text[text.index("Take items") : text.lower().index("audit")].rpartition("\n\n")[0]
    assert "backorder" in function and function.removesuffix("};").removesuffix("}") in shown
    assert "Shelf" in shown and "audit" in shown.lower()


def test_every_definition_of_a_real_module_is_shown():
    shown = view(ARGPARSE, "--budget", "0")
    assert_faithful(ARGPARSE, shown)
    assert len(shown) < len(ARGPARSE) * 0.3
    hidden = {line for first, last in gaps(shown) for line in range(first, last + 1)}
    tree = ast.parse(ARGPARSE)
    classes = [node for node in tree.body if isinstance(node, ast.ClassDef)]
    for node in [*tree.body, *[member for owner in classes for member in owner.body]]:
        if isinstance(node, ast.FunctionDef | ast.ClassDef | ast.Import):
            assert node.lineno not in hidden


def test_past_the_budget_a_named_function_stays_and_the_rest_is_counted():
    shown = view(ARGPARSE, "--budget", "900", "-q", "what does _read_args_from_files do?")
    assert inspect.getsource(argparse.ArgumentParser._read_args_from_files) in shown
    assert "class ArgumentParser(" in shown
    assert re.search(r"omitted: (\d+ definitions|defines \w+.*)\]", shown)


def test_with_a_query_every_definition_is_shown_or_named():
    text = (FIXTURES / "code" / "ledger.py").read_text()
    shown = view(text, "--path", "ledger.py", "-q", "does parse_amount accept brackets")
    assert_faithful(text, shown)
    named = ", ".join(re.findall(r"omitted: defines (.*)\]", shown)).split(", ")
    assert sorted(named + re.findall(r"(?:def|class) (\w+)", shown)) == sorted(
        re.findall(r"(?:def|class) (\w+)", text)
    )


def test_a_query_about_the_whole_file_keeps_its_outline():
    shown = view((FIXTURES / "code" / "ledger.py").read_text(), "-q", "which methods close a period?")
    assert "def trial_balance(ledger: Ledger" in shown and "self.closed.add(period)" in shown


@pytest.mark.parametrize("query", ["which directory is tried", "is it deleted", "retried environment"])
def test_words_are_found_inside_names_in_short_forms_and_by_synonyms(query):
    wanted = "def gettempdirectory(env):\n" + "    remove(find(env), 'a long enough line of code')\n" * 4
    assert wanted in view(functions(20) + wanted + functions(20), "--path", "a.py", "-q", query)


def test_a_guessed_query_never_takes_the_outline_away():
    call = {
        "type": "tool_use",
        "id": "t",
        "name": "Bash",
        "input": {"command": "cat a.py", "description": "step_7"},
    }
    result = {"type": "tool_result", "tool_use_id": "t", "content": functions(200)}
    messages = [{"role": "assistant", "content": [call]}, {"role": "user", "content": [result]}]
    sent = sift_request(
        {"model": "m", "max_tokens": 9, "messages": [{"role": "user", "content": "Go"}, *messages]}
    )
    assert sent.body["messages"][2]["content"][0]["content"].count("def step_") == 200
    assert sent.tokens_saved > 0


def test_hidden_definitions_are_counted_truly():
    shown = view(functions(300), "--path", "steps.py", "--budget", "500")
    counts = re.findall(r"omitted: (\d+) definitions?\]", shown)
    assert sum(map(int, counts)) + shown.count("def step_") == 300


def test_the_query_follows_a_setter_to_where_its_field_is_read():
    text = functions(30) + (
        "class Gate:\n"
        '    def allow_weekends(self):\n        """Open on Saturday and Sunday."""\n'
        "        self.every_day = True\n\n"
        "    def admit(self, guest, day):\n        if day > 4 and not self.every_day:\n"
        "            raise Closed(guest.name, day, 'come back another time')\n        return guest.ticket\n"
    )
    assert "raise Closed" in view(text, "-q", "why is it shut on Sunday?")


def test_comment_signs_in_strings_are_code():
    text = 'g("a/*.c");\nwipe();\nh("*/");\n' + padded(FIXTURES / "code" / "stock.js")
    assert view(text, "--path", "a.js").startswith('g("a/*.c");\nwipe();\nh("*/");\n')


def test_code_after_a_comment_on_its_line_stays():
    text = "/* one\n" + " * more words about nothing at all\n" * 200 + " */ wipe();\n"
    assert " */ wipe();" in view(text + padded(FIXTURES / "code" / "stock.js"), "--path", "a.js")


def test_code_before_a_comment_on_its_line_stays():
    constants = "".join(f"#define ERROR_{n} {n} /* what went wrong in case {n} */\n" for n in range(40))
    shown = view(constants + padded(FIXTURES / "code" / "stock.c"), "--path", "a.c")
    assert shown.startswith(constants) and gaps(shown)


def test_functions_inside_a_wrapper_are_listed():
    inner = functions(30, "  it('handles case {n}', () => {{\n{body}  }});\n")
    shown = view(f"describe('orders', () => {{\n  const shop = open();\n{inner}}});\n", "--path", "a.test.js")
    assert shown.count("handles case") == 30
    assert "const shop" in shown and "transform_" not in shown


def test_a_long_literal_folds_but_not_its_match():
    text = "import os\n\nCODES = {\n" + "".join(f"    'code_{n}': {n * 7},\n" for n in range(900)) + "}\n"
    shown = view(text, "--path", "codes.py", "-q", "value of code_451")
    assert "'code_451': 3157," in shown and "'code_0'" in shown
    assert len(shown) < len(text) / 5


def test_numbered_lines_and_crlf_fold_alike():
    text = padded(FIXTURES / "code" / "stock.py")
    numbered = "".join(f"{n:6}\t{line}\n" for n, line in enumerate(text.splitlines(), 1))
    assert "    13\t    def reserve(" in view(numbered) and "backorder" not in view(numbered)
    assert gaps(view(text.replace("\n", "\r\n"))) == gaps(view(text))


def test_pins_stay_inside_folded_bodies():
    secret = "    api_key = 'q8Zr2LmX9vTb41KdW7sY'\n"
    text = functions(30).replace("def step_7(order):\n", f"def step_7(order):\n{secret}    marker = 1\n")
    shown = view(text, "--keep", "marker")
    assert secret + "    marker = 1\n" in shown
    assert sift("retrieve", key_of(shown)).stdout.decode() == text


def test_short_and_lossless_input_is_untouched():
    assert view(functions(6)) == functions(6)
    assert view(functions(60), "--lossless") == functions(60)


def test_an_unclosed_brace_hides_no_later_function():
    text = functions(30, "int step_{n}(int order)\n{{\n{body}}}\n\n").replace("'stage')\n", "1);\n")
    shown = view(text.replace("{\n", "{\n    if (order) {\n", 1), "--path", "steps.c")
    assert len(re.findall(r"^int step_", shown, re.MULTILINE)) == 30
    assert gaps(shown)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("deep.py", "".join(" " * n + "if x:\n" for n in range(600)) + " " * 600 + '"a"\n'),
        ("templates.kt", '"${' * 13000 + "\n"),
        ("comments.js", "/* \n" * 60000),
    ],
    ids=["segfault", "abort", "stall"],
)
def test_input_that_breaks_a_grammar_still_gets_a_view(name, text):
    shown = view("first_line()\n" + text, "--path", name, "--budget", "300")
    assert shown.startswith("first_line()\n")
    assert sift("retrieve", key_of(shown)).stdout.decode() == "first_line()\n" + text


def test_the_parser_imports_nothing_from_the_current_folder(tmp_path):
    (tmp_path / "tree_sitter.py").write_text("raise SystemExit(3)\n")
    assert b"transform_" not in sift(stdin=functions(30), cwd=tmp_path).stdout


def test_a_language_without_a_grammar_is_cut_only_past_the_budget():
    text = functions(40, "function step_{n}(order)\n{body}end\n")
    assert view(text, "--path", "steps.lua") == text
    shown = view(text, "--path", "steps.lua", "--budget", "1500")
    assert shown.count("function step_") == 40 and "    -- [... " in shown


def test_minified_code_is_clipped_around_the_match():
    calls = [f"function f{n}(a){{return a+{n}}}" for n in range(3000)]
    shown = view(";".join(calls) + "\n", "--path", "app.min.js", "-q", "f1777")
    assert calls[1777] in shown and len(shown) < 2000


@pytest.mark.parametrize(
    "text",
    [
        f"# Steps\n\nCall them in order:\n\n```python\n{functions(8)}```\n",
        f'Traceback (most recent call last):\n  File "a.py", line 3, in <module>\n{functions(8)}',
        f"{functions(8)}E   AssertionError: assert 1 == 2\n",
        "steps:\n  - run: |\n" + '      if [ -f "$a" ]; then\n        echo "$a"\n      fi\n' * 20,
    ],
    ids=["markdown", "traceback", "pytest", "workflow"],
)
def test_an_excerpt_does_not_make_its_surroundings_code(text):
    assert sift("detect", stdin=text).stdout != b"code\n"


def test_an_options_default_comes_with_the_function_that_reads_it():
    defaults = "".join(f"    choice_{n}: {n * 7},\n" for n in range(20))
    body = "    a = turn(a, 1);\n" * 8
    text = (
        f"var defaults = {{\n{defaults}    ceiling: 4096,\n{defaults.replace('choice', 'pick')}}};\n\n"
        + "".join(f"function step{n}(a) {{\n{body}    return a;\n}}\n\n" for n in range(30))
        + "function truncate(text, options) {\n    return text.slice(0, options.ceiling);\n}\n"
    )
    shown = view(text, "--path", "a.js", "-q", "where is text truncated?")
    assert "ceiling: 4096" in shown
    assert "a = turn" not in shown


def test_constants_come_with_those_that_they_are_made_from():
    text = (
        "_LETTERS = 'abcdef'\n\n" + functions(15) + "_ALLOWED = frozenset(_LETTERS)\n\n" + functions(15)
    ) + "def validate_slug(slug):\n    return set(slug) <= _ALLOWED\n"
    assert "_LETTERS = 'abcdef'" in view(text, "--path", "a.py", "-q", "how is a slug validated?")


def test_of_many_lines_that_pass_a_field_on_the_one_with_its_value_stays():
    passing = "".join(f"def wrap_{n}(app, floor):\n    return Part(app, floor=floor)\n\n" for n in range(5))
    text = "def make(app,\n         floor: int = 500):\n    return app\n\n" + functions(30) + passing
    text += "class Part:\n    def compress(self, body):\n        return len(body) > self.floor and body\n"
    assert "floor: int = 500" in view(text, "--path", "a.py", "-q", "what is compressed?")


@pytest.mark.parametrize(
    "middle", ["", 'SAMPLE = """\n' + "\n\ndef quoted():\n    pass\n" * 3000 + '"""\n'], ids=["cut", "uncut"]
)
def test_a_file_that_is_parsed_in_halves_has_the_parts_of_the_whole(middle):
    def functions(start):
        return "".join(
            f"def step_{n}(order):\n    total = order.net\n    return total + {n}\n\n\n"
            for n in range(start, start + 2000)
        )

    lines = (functions(0) + middle + functions(2000)).splitlines()
    with Outline(lines, ["python"]) as outline:
        found = [
            (part.name, lines[part.first], len(part)) for part in outline.parts() if part.role == "function"
        ]
    assert found == [(f"step_{n}", f"def step_{n}(order):", 3) for n in range(4000)]
