"""XML and notebooks. Their ordinary views are among the recorded fixtures."""

import json
import re

import pytest
from support import FIXTURES, GAP, key_of, sift, view

from sift_cli import sift_text

REPORT = (FIXTURES / "xml" / "pytest-junit.xml").read_text()
ORDERS = (FIXTURES / "xml" / "pandas-orders.xml").read_text()
NOTEBOOK = (FIXTURES / "notebook" / "orders.ipynb").read_text()


def pom(count):
    entry = "<dependency>\n <artifactId>part{0}</artifactId>\n <version>1.{0}</version>\n</dependency>\n"
    return f"<project>\n{''.join(map(entry.format, range(count)))}</project>\n"


def test_gaps_have_true_lines_and_counts():
    shown, lines = view(ORDERS), ORDERS.splitlines()
    for first, last, note in GAP.findall(shown):
        hidden = lines[int(first) - 1 : int(last)]
        assert int(note.split()[0]) * 7 == hidden.count("  <order>") * 7 == len(hidden)
    assert len(GAP.findall(shown)) > 3


def test_a_pointer_gives_an_element_of_a_long_line():
    shown = view(REPORT)
    pointer = re.findall(r"passed from (\S+)\]", shown)[-1]
    element = sift("retrieve", key_of(shown), "--pointer", pointer).stdout.decode()
    assert (
        element.startswith('<testcase classname="test_cart" name="test_quantity[0]"')
        and element[:-1] in REPORT
    )
    wrong = sift("retrieve", key_of(shown), "--pointer", "/testsuites/nothing", status=1).stderr
    assert b"/testsuites has testsuite" in wrong


def test_under_run_a_report_loses_its_passes_and_other_xml_nothing():
    shown = sift_text(REPORT, command="./check").text
    assert "120 passed" in shown and "stock service is down" in shown
    assert sift_text(ORDERS, command="./export", budget=20_000).text == ORDERS


@pytest.mark.parametrize("odd", ['status="notrun"/>', "><flakyFailure/></testcase>", 'status="fail"/>'])
def test_only_a_plain_pass_is_counted_as_one(odd):
    cases = [f'<testcase name="t{n}" {odd if n == 90 else "/>"}' for n in range(200)]
    shown = sift_text("\n".join(["<testsuite>", *cases, "</testsuite>"])).text
    assert cases[90] in shown and re.findall(r"(\d+) passed", shown) == ["90", "109"]


def test_a_flood_of_like_failures_does_not_hide_another_cause():
    causes = ["disk is full" if n == 700 else f"port {n} refused" for n in range(900)]
    cases = [
        f'<testcase name="t{n}">\n<error message="{cause}"/>\n</testcase>' for n, cause in enumerate(causes)
    ]
    shown = sift_text("\n".join(["<testsuite>", *cases, "</testsuite>"]), budget=900).text
    assert '"t700">\n<error message="disk is full"' in shown and "not passed]" in shown


def test_reports_in_a_row_and_one_cut_short_are_read():
    assert sift_text(REPORT + "\n" + REPORT).text.count("120 passed") == 2
    cut = sift_text(REPORT[: REPORT.index("test_quantity[9]")]).text
    assert "120 passed" in cut and "assert 220 == 221" in cut


def test_entities_are_never_expanded(tmp_path):
    (tmp_path / "private").write_text("kept to itself")
    laughs = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
    for declared in (f'<!ENTITY e0 "ha">{laughs}', f'<!ENTITY e9 SYSTEM "file://{tmp_path}/private">'):
        rows = "".join(f'<row n="{n}">&e9;</row>\n' for n in range(300))
        text = f'<?xml version="1.0"?>\n<!DOCTYPE rows [{declared}]>\n<rows>\n{rows}</rows>\n'
        assert view(text) == text


def test_settings_stay_config_and_use_the_budget():
    assert sift("detect", stdin=pom(150)).stdout == b"config\n"
    assert sift_text(pom(150)).text == pom(150)
    shown = sift_text(pom(900), query="part777", budget=3000)
    assert "<version>1.777<" in shown.text and shown.tokens_out > 2000


def test_output_in_a_tag_or_two_is_not_xml():
    text = "<result>\n" + "".join(f"step {n} of the build is done\n" for n in range(90)) + "</result>\n"
    assert sift("detect", stdin=text).stdout != b"xml\n"


def test_a_notebook_under_run_loses_only_what_is_no_text():
    notebook = json.loads(NOTEBOOK)
    notebook["cells"][2]["outputs"][0]["text"] = [f"epoch {n}\n" for n in range(200)]
    text = json.dumps(notebook, indent=1)
    shown = sift_text(text, command="./export", budget=20_000).text
    assert shown.count("epoch") == 200 > sift_text(text).text.count("epoch") and "iVBOR" not in shown


def test_every_pointer_of_a_notebook_works():
    shown = view(NOTEBOOK)
    for pointer in re.findall(r" at (/[^\];]+)", shown):
        assert sift("retrieve", key_of(shown), "--pointer", pointer).stdout


def test_a_notebook_of_another_shape_is_json():
    text = json.dumps({"nbformat": 3, "worksheets": [{"cells": [{"cell_type": "code", "input": "x"}] * 300}]})
    assert "300 objects" in sift_text(text).text
