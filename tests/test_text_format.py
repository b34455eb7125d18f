"""Prose, Markdown, manual pages and help."""

import json
import random

import pytest
from recorded import recordings
from support import FIXTURES, gaps, key_of, passes, sift, view

from sift_cli import sift_text

TEXT = FIXTURES / "text"
GUIDE = (TEXT / "guide.md").read_text()
HARBOUR = (TEXT / "harbour-en.txt").read_text()
# Input under 1,000 tokens loses only repetition, so shorter fixtures get company.
APPENDIX = "\n## History\n\n" + HARBOUR
NOTICE = "This message is confidential, and is meant only for the person to whom it was sent."


def detect(text):
    return view(text, "detect").strip()


def book(chapters):
    """Distinct paragraphs in the fixture's words."""
    words = HARBOUR.replace(".", "").lower().split()
    pick = random.Random(1).choices

    def paragraph():
        return " ".join(" ".join(pick(words, k=14)).capitalize() + "." for _ in range(6)) + "\n\n"

    return "".join(
        f"## Chapter {n}\n\nChapter {n} opens here. " + "".join(paragraph() for _ in range(5))
        for n in range(chapters)
    )


@pytest.mark.parametrize("path", recordings("text"), ids=lambda path: path.name)
def test_fixtures_are_text_without_their_names(path):
    assert detect(path.read_bytes()) == "text"


@pytest.mark.parametrize(
    "text",
    [
        "Маяк стоит на северной скале. Его свет виден за девятнадцать миль. Смотритель давно уехал.\n",
        "灯台は北の岩の上に立っている。光は遠くからも見える。最後の番人はもういない。\n",
        "تقف المنارة على الصخرة الشمالية. ويمكن رؤية ضوئها من بعيد. وقد غادر آخر حارس.\n",
        "ประภาคารตั้งอยู่บนโขดหินทางเหนือ แสงของมันมองเห็นได้จากระยะไกล\n",
    ],
)
def test_prose_in_other_scripts(text):
    assert detect(text * 8) == "text"


@pytest.mark.parametrize(
    "log",
    [
        passes(40),
        "".join(f"Checking that the module named {name} is present.\n" for name in set(HARBOUR.split())),
        "".join(f"warning: {line}.\n" for line in HARBOUR.replace("\n\n", " ").split(". ")),
        (TEXT / "help-venv.txt").read_text() + "venv: error: unrecognized arguments: --fast\n",
    ],
    ids=["tests", "progress", "warnings", "usage error"],
)
def test_logs_are_not_text(log):
    assert detect(log) != "text"


def test_text_that_fits_is_untouched_without_a_query():
    assert view(GUIDE + APPENDIX) == GUIDE + APPENDIX


def test_a_query_about_something_else_removes_nothing():
    assert view(GUIDE + APPENDIX, "-q", "fix the flaky checkout test on the branch") == GUIDE + APPENDIX


def test_repeats_go_and_the_gap_says_so():
    variants = [NOTICE, NOTICE.upper(), NOTICE.replace(",", ""), NOTICE.replace("is meant", "is also meant")]
    text = HARBOUR + "".join(f"\n{variant}\n" for variant in variants * 10)
    shown = view(text)
    assert shown.startswith(HARBOUR)
    assert shown.lower().count("confidential") == 1
    assert "omitted: repeats" in shown


def test_a_different_number_or_a_not_is_no_repeat():
    facts = [
        f"The inner gate {verb} be closed when the tide passes {n} metres."
        for n in (4, 5)
        for verb in ("must", "must not")
    ]
    shown = view(HARBOUR + "".join(f"\n{line}\n" for line in [NOTICE] * 40 + facts))
    assert "«stash:" in shown
    assert all(fact in shown for fact in facts)


def test_the_same_sentence_stays_under_each_option():
    options = "".join(f"--{name}\n\n    {NOTICE}\n\n" for name in ("red", "green", "blue"))
    text = (
        options + HARBOUR + "\nSent from the harbour office, where the kettle is always on the boil.\n" * 40
    )
    shown = view(text, "-t", "text")
    assert "«stash:" in shown
    assert shown.count(NOTICE) == 3


@pytest.mark.parametrize(
    ("name", "question", "answer"),
    [
        ("harbour-en.txt", "When did the lighthouse get electricity?", "an electric lamp in 1934."),
        ("harbour-en.txt", "How long does the ferry take?", "The crossing takes forty minutes."),
        ("harbour-zh.txt", "划船比赛的奖品是什么？", "奖品历来是一只火腿。"),
    ],
)
def test_a_question_gets_its_answer_in_a_short_view(name, question, answer):
    text = (TEXT / name).read_text() + "\n" + GUIDE.split("## Questions")[1]
    shown = view(text, "-q", question)
    assert answer in shown
    assert len(shown) < len(text) / 4


def test_a_task_keeps_headings_fences_and_caveats():
    shown = view(GUIDE + APPENDIX, "-q", "send through the office gateway")
    assert "```sh\nexport FERRY_PROXY=socks5://gateway.example:1080\n\nferry send" in shown
    assert "However, a password in that address is refused." in shown
    assert shown.count("```") % 2 == 0
    assert all(line in shown for line in GUIDE.splitlines() if line.startswith("## "))
    assert "Seals breed" not in shown


def test_shown_lines_and_gaps_account_for_every_line():
    lines = (GUIDE + APPENDIX).splitlines()
    shown = view(GUIDE + APPENDIX, "-q", "audit the checksum")
    hidden = {number for first, last in gaps(shown) for number in range(first, last + 1)}
    kept = [line for number, line in enumerate(lines, 1) if number not in hidden]
    assert hidden
    assert [line for line in shown.splitlines()[:-1] if not line.startswith("[... ")] == kept


def test_an_exact_id_wins_under_a_small_budget():
    assert "ENOSPC-41" in view(GUIDE + APPENDIX, "-q", "transfer of each file gave ENOSPC-41", "-b", "150")


def test_a_table_row_comes_with_its_header():
    rows = "".join(f"| option{n} | changes behaviour number {n} of the program |\n" for n in range(200))
    shown = view(f"# Options\n\n| Name | Effect |\n|---|---|\n{rows}", "-t", "text", "-q", "option137")
    assert "| Name | Effect |\n|---|---|\n" in shown
    assert "| option137 |" in shown
    assert "| option20 |" not in shown


def test_part_of_a_long_fence_is_still_fenced():
    code = "".join(f"step_{n} = prepare({n})\n" for n in range(2000))
    shown = view(f"# Steps\n\n```python\n{code}```\n", "-t", "text", "-q", "step_1234")
    assert shown.index("```python\n") < shown.index("step_1234 =") < shown.index("\n```\n")


@pytest.mark.parametrize("name", ["man-ferry.txt", "man-ferry-overstruck.txt"])
def test_a_manual_gives_the_option_with_its_description(name):
    shown = view((TEXT / name).read_bytes(), "-q", "what does --streams do", "-b", "200")
    assert "connections at once" in " ".join(shown.split())
    assert "Sparse" not in shown


def test_past_the_budget_headings_openings_and_the_end_stay():
    text = book(60) + "That was the last word on the matter.\n"
    result = json.loads(view(text, "--json"))
    assert 6500 < result["tokens_out"] <= 8000
    assert all(f"## Chapter {n}\n\nChapter {n} opens here." in result["text"] for n in range(60))
    assert "the last word on the matter" in result["text"]
    assert sift("retrieve", key_of(result["text"])).stdout.decode() == text


def test_badges_give_way_to_the_opening():
    badges = "".join(f"[![Check {n}](https://example.org/{n}.svg)](https://example.org/)\n" for n in range(4))
    shown = view(GUIDE.replace("# Ferry\n\n", f"# Ferry\n\n{badges}\n") + APPENDIX, "-b", "400")
    assert "Ferry copies folders" in shown
    assert ".svg" not in shown


def test_sentences_are_chosen_within_one_long_line():
    text = (
        book(40)
        .replace("\n", " ")
        .replace("Chapter 17 opens here.", "Dr. Quill hid the zinc whistle by the pump.")
    )
    shown = view(text, "-t", "text", "-q", "Where is the zinc whistle?")
    assert "Dr. Quill hid the zinc whistle by the pump." in shown
    assert len(shown) < 2000


def test_pins_stay_whatever_the_query():
    key = "AKIA" + "Q7RT2MXW9ZL4KB8N"
    text = GUIDE + APPENDIX.replace("The key is kept", f"The key {key} is kept")
    shown = view(text, "-q", "proxy gateway", "--keep", "Trout")
    assert key in shown
    assert "Trout were put in" in shown
    assert "Seals breed" not in shown


def test_crlf_gives_the_same_view():
    plain, windows = (
        view(text, "-q", "proxy") for text in (GUIDE + APPENDIX, (GUIDE + APPENDIX).replace("\n", "\r\n"))
    )
    assert gaps(plain)
    assert plain.splitlines()[:-1] == windows.splitlines()[:-1]


def test_a_section_that_mostly_matches_stays_whole():
    remedy = "Leave a pause between two sailings, and the trouble goes away."
    matching = "".join(
        f"The ballast pump number {n} overheats when its filter is blocked.\n\n" for n in range(6)
    )
    asides = "Ships are large.\n\n" + "".join(f"Crews differ, as crew {n} shows.\n\n" for n in range(3))
    section = f"## Pumps\n\n{remedy}\n\n{asides}{matching}"
    assert remedy in view(book(3) + section + APPENDIX, "-q", "fix the ballast filter that overheats")


def sections(count):
    """Paragraphs of several sentences, none like another, under headings."""
    paragraph = (
        "Shelf {0} holds part {1}. Team {0} counted it on day {1}, and found bin {0}{1} in good order."
    )
    return [
        f"## Aisle {n}\n\n" + "".join(paragraph.format(n, m) + "\n\n" for m in range(5)) for n in range(count)
    ]


@pytest.mark.parametrize("sign", "*#+\"'`:._")
def test_restructured_text_underlines_with_any_sign(sign):
    notes = "".join(
        f"2.{n}.0\n{sign * 6}\n\n" + "".join(f"- Room {n}{m} has a new lamp.\n" for m in range(5)) + "\n"
        for n in range(90)
    ).replace("Room 713 has a new lamp", "The zeppelin is gone")
    text = view("=======\nChanges\n=======\n\n" + notes, "-q", "zeppelin", "--path", "NEWS.rst")
    assert f"2.71.0\n{sign * 6}\n" in text and "Changes" in text and "Room 300" not in text


@pytest.mark.parametrize(
    "title",
    ["**{}**", "== {}", "=head2 {}", "\\section{{{}}}", "Release {} (May 2024)", "[{}] - 2024-05-01", "v{}:"],
)
def test_an_answer_keeps_its_heading_in_other_markup_or_none(title):
    notes = "".join(
        title.format(f"2.{n}.0") + "\n\n" + "".join(f"- Room {n}{m} has a lamp.\n" for m in range(5)) + "\n"
        for n in range(90)
    ).replace("Room 713 has a lamp", "The zeppelin is gone")
    text = sift_text(notes, "zeppelin", "NEWS").text
    assert title.format("2.71.0") in text and "zeppelin" in text and "Room 300" not in text


def test_a_text_that_a_command_printed_keeps_its_repeats():
    text = "Always check the door before you leave the building at night.\n\n" * 60
    assert view(text) != text
    assert view(text, "--command", "tracker show 7") == text


def test_just_past_the_budget_whole_paragraphs_go_from_few_places():
    parts = sections(12)
    parts[10] += "Never stack the crates above the red line.\n\n"
    text = view("".join(parts), "-b", 1700)
    assert text.startswith("".join(parts[:6]))
    assert "Never stack" in text and "## Aisle 11" in text and "chars]" not in text


def test_a_huge_text_keeps_its_ending():
    parts = sections(1500)
    text = view("".join(parts) + "That was the last aisle.\n", "-b", 2000)
    assert "## Aisle 0" in text and "That was the last aisle." in text


@pytest.mark.parametrize(
    "opening",
    [
        "**Files changed:**\n\n"
        + "".join(f"- `src/part_{n}.py` now checks input {n} first\n" for n in range(20)),
        "When I save an order that has no lines, the page shows an error and no basket. It worked "
        "in the last release. I would expect a message that says what is missing. Here is my model.\n",
    ],
    ids=["report", "issue"],
)
def test_reports_and_issues_with_pasted_code_are_text(opening):
    code = "class Order(Model):\n" + "".join(f"    field_{n} = Text(size={n})\n" for n in range(12))
    assert view(opening + code, "detect") == "text\n"


def test_help_with_indented_options_is_no_config():
    options = "".join(
        f"  --{word}-limit N\n      default: {n}\n" for n, word in enumerate("abcdefghijklmnopqrst")
    )
    assert detect(f"usage: lint [options]\n\noptions:\n{options}") == "text"


def test_the_second_of_two_points_follows_the_first():
    asides = [
        f"Couriers have {kind} rounds, and the depot plans them on the evening before each working day. " * 3
        for kind in ("long", "short", "late", "early", "wet", "dry")
    ]
    points = [
        "## Help",
        "First, a zeppelin order is refused when its hangar is full.",
        *asides,
        "Second, strong wind grounds the whole fleet.",
    ]
    shown = view(book(20) + "\n\n".join(points), "-q", "zeppelin hangar refused order")
    assert "Second, strong wind" in shown and "dry rounds" not in shown
