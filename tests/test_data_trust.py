"""Data keeps what was asked for, and every note about it is true."""

import base64
import json
import random
import re

import pytest
import yaml
from support import GAP, sift, view

from sift_cli import sift_text

WORDS = "alder birch cedar elm fir hazel larch maple oak pine rowan spruce teak willow yew".split()


def ran(text, **options):
    """As under `sift run`."""
    return sift_text(text, command="./report", **options)


def lines(rows):
    return "".join(f"{row}\n" for row in rows)


def records(count, seed=0):
    rng = random.Random(seed)
    return [
        {"id": f"r{n:05}", "tree": rng.choice(WORDS[:4]), "status": "ok", "height": rng.randint(100, 200)}
        for n in range(count)
    ]


def as_csv(rows):
    return lines([",".join(rows[0]), *[",".join(map(str, row.values())) for row in rows]])


def as_columns(rows):
    cells = [[key.upper() for key in rows[0]], *[row.values() for row in rows]]
    return lines("".join(f"{cell!s:<18}" for cell in row).rstrip() for row in cells)


def as_xml(rows, joint="\n"):
    inner = ["".join(f"<{key}>{value}</{key}>" for key, value in row.items()) for row in rows]
    return joint.join(["<plots>", *[f"<plot>{cells}</plot>" for cells in inner], "</plots>\n"])


WRITERS = {
    "json": lambda rows: json.dumps({"plots": rows}, indent=2),
    "json lines": lambda rows: lines(map(json.dumps, rows)),
    "csv": as_csv,
    "columns": as_columns,
    "xml": as_xml,
    "xml on one line": lambda rows: as_xml(rows, ""),
    "yaml": lambda rows: yaml.dump({"plots": rows}, sort_keys=False, Dumper=yaml.SafeDumper),
}
each_writer = pytest.mark.parametrize("write", WRITERS.values(), ids=WRITERS)
ODDITIES = [
    {"status": "failed"},
    {"status": "CrashLoopBackOff"},
    {"status": "quarantined"},
    {"tree": "baobab"},
]


@each_writer
@pytest.mark.parametrize("seed", range(4))
def test_one_odd_record_among_routine_ones_is_in_the_view_with_its_name(write, seed):
    rng = random.Random(seed)
    rows = records(rng.choice([30, 150, 400, 900]), seed)
    odd = rng.choice(rows)
    odd.update(ODDITIES[seed])
    text = write(rows)
    for shown in (sift_text(text).text, ran(text).text):
        assert odd["id"] in shown and all(str(value) in shown for value in ODDITIES[seed].values())


@pytest.mark.parametrize("seed", range(4))
def test_one_odd_file_failing_test_or_failing_cell_is_in_the_view(seed):
    rng = random.Random(seed)
    count = rng.choice([40, 300, 1200])
    odd = rng.randrange(count)
    modes = ["-rwsrwxrwx" if n == odd else "-rw-r--r--" for n in range(count)]
    listing = lines(
        f"{mode} 1 dev dev {900 + n % 7} Jan  2 10:00 part-{n}.csv" for n, mode in enumerate(modes)
    )
    cases = [
        f'<testcase name="t{n}">{"<error>no disk</error>" if n == odd else ""}</testcase>'
        for n in range(count)
    ]
    error = {"output_type": "error", "ename": "OSError", "evalue": "no disk", "traceback": []}
    cells = [
        {"cell_type": "code", "source": f"step({n})", "outputs": [error] if n == odd else []}
        for n in range(count)
    ]
    for text, fact in [
        (listing, rf"part-{odd}\.csv \d+ -rwsrwxrwx"),
        (lines(["<testsuite>", *cases, "</testsuite>"]), rf'"t{odd}"><error>no disk'),
        (
            json.dumps({"cells": cells, "nbformat": 4}, indent=1),
            rf"step\({odd}\)\n\[error\]\nOSError: no disk",
        ),
    ]:
        assert re.search(fact, sift_text(text).text) and re.search(fact, ran(text).text)


@each_writer
def test_what_a_command_shows_stays_while_it_fits_and_mostly_just_past_that(write):
    rows = records(120)
    text = write(rows)
    whole = ran(text)
    assert not whole.lossy and all(row["id"] in whole.text for row in rows)
    cut = ran(text, budget=int(whole.tokens_out * 0.9))
    assert sum(row["id"] in cut.text for row in rows) > 70


def test_under_run_json_loses_a_blob_but_no_token_or_prose():
    rng = random.Random(1)
    blob, token = (base64.b64encode(rng.randbytes(size)).decode() for size in (3000, 450))
    prose = " ".join(rng.choices(WORDS, k=900))
    shown = ran(json.dumps({"image": blob, "next": token, "body": prose})).text
    assert token in shown and prose in shown and blob[:40] in shown and blob[100:140] not in shown


def test_just_past_the_budget_json_keeps_every_record_and_cuts_its_longest_strings():
    rng = random.Random(1)
    rows = [{"n": n, "body": " ".join(rng.choices(WORDS, k=6000 if n == 7 else 150))} for n in range(20)]
    shown = ran(json.dumps(rows)).text
    assert [row["n"] for row in rows if row["body"] not in shown] == [7]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_long_texts_are_shown_as_lines_and_only_once(newline):
    text = newline.join([*[f'\tprint("{word}")' for word in WORDS * 3], '"""', ""])
    shown = ran(json.dumps([{"n": n, "patch": text} for n in range(3)]))
    fence = '""""'
    block = (
        f"patch={fence}{'(CRLF)' if len(newline) > 1 else ''}\n{text.replace(newline, chr(10))}\n{fence}\n"
    )
    assert not shown.lossy and block in shown.text and shown.text.count("(same as /0/patch)") == 2


def test_under_run_comments_and_numbered_files_stay():
    config = lines(
        f"# What the {word} is for.\n# And why it is so, who may change it, and when not.\n{word}_{n} = 1"
        for n in range(6)
        for word in WORDS
    )
    assert ran(config, path="trees.toml").text == config != sift_text(config, path="trees.toml").text
    shown = ran(lines(f"frames/summer/shot_{n}.png" for n in range(400)))
    assert shown.changed and not shown.lossy and shown.text.count(".png") == 400


def summary_of(values, name="size"):
    rows = [f"r{n};{values[n % len(values)]};{n * 7 % 31}" for n in range(900)]
    claim = re.search(rf"in all 900 rows.* {name} ([^;]*);", sift_text(lines([f"id;{name};n", *rows])).text)
    return claim and claim[1]


@pytest.mark.parametrize(
    ("values", "claim"),
    [
        (["5m", "45s", "2h", "3d4h", "90m", "12d", "7m30s"], "45s to 12d"),
        (["250m", "2", "1500m", "100m", "1", "750m"], "100m to 2"),
        (["900ms", "1.5s", "20ms", "3s", "450ms", "80ms"], "20ms to 3s"),
        (["512Mi", "2Gi", "900Ki", "64Mi", "1Gi", "10Mi"], "900Ki to 2Gi"),
        (["$900M", "$1.2B", "$40K", "$3M", "$70M", "$5M"], "$40K to $1.2B"),
        (["987", "1.234", "12.500", "3.000", "45.001", "2.222"], "987 to 45.001"),
        (["$5", "€7", "£9", "$11", "¥900", "€2"], None),
        ([f"1.{n}" for n in range(1, 14)], None),
        (["5%", "0.5", "70%", "0.25", "9%", "11%"], None),
        ([f"2026-03-01T00:{n:02}:00+0{n % 9}:00" for n in range(50)], "50 distinct"),
    ],
)
def test_a_range_respects_units_or_is_not_given(values, claim):
    assert (summary_of(values) or "").split(",")[0] == (claim or "")


def test_versions_have_no_range():
    assert summary_of([f"1.{n}" for n in range(5, 30)], "version") == "25 distinct"


@pytest.mark.parametrize("label", ["Total,,", "Grand total:,,", ",SUM,", "Yhteensä,kaikki,ok"])
def test_a_total_is_shown_and_is_no_row(label):
    rows = records(400)
    total = f"{label},{sum(row['height'] for row in rows)}"
    shown = sift_text(as_csv(rows) + total + "\n").text
    assert total in shown and re.search(r"in all 400 rows, without totals: .*height 100 to 200\]", shown)


def test_what_follows_the_only_total_is_no_row():
    text = as_csv(records(400)) + "Summe,,,60000\nAnzahl,,,400\n"
    assert re.search(r"Anzahl,,,400\n.*height 100 to 200]", sift_text(text).text)


def test_a_rounded_sum_is_a_total():
    text = lines([*(f"{20 + n % 50}M\t./dir{n}" for n in range(900)), "40G\t."])
    assert "20M to 69M]" in sift_text(text).text


def test_figures_have_no_range_across_the_units_beside_them():
    rows = [{"job": f"j{n}", "took": 1 + n * 7 % 900, "unit": "ms" if n % 3 else "s"} for n in range(900)]
    assert "took 1" not in sift_text(as_csv(rows)).text
    assert "took 1 to 900" in sift_text(as_csv([row | {"unit": "ms"} for row in rows])).text


def test_two_years_can_name_columns():
    text = lines(["tree,2023,2024", *(f"t{n},{5 + n % 50},{n % 7}" for n in range(900))])
    assert "in all 900 rows: 2023 5 to 54" in sift_text(text).text


def test_a_row_without_a_label_that_is_about_the_sum_is_a_total():
    assert "height 100 to 200]" in sift_text(as_csv(records(400)) + ",,,66000\n").text


@pytest.mark.parametrize(
    ("routine", "odd"),
    [
        ("scan/{}.dat: clean", "scan/x.dat: Trojan FOUND"),
        ("pump{} flow=ok seal=ok", "pump9 flow=ok seal=worn"),
        ("mirror_{0}: synced at step {0}", "mirror_x: permission denied"),
        ("feature_{}: true", "feature_x: false"),
        ("[{}/4000] Linking part.o", "[9/4000] Linking part.o: Disk quota exceeded"),
    ],
)
def test_one_odd_line_survives_in_what_only_looks_like_settings_or_paths(routine, odd):
    rows = list(map(routine.format, range(4000)))
    assert odd in sift_text(lines([*rows[:3000], odd, *rows[3000:]])).text


def test_a_total_among_json_records_is_no_row():
    rows = [*records(400), {"id": "Total", "tree": "", "status": "ok", "height": 60_000}]
    shown = sift_text(json.dumps(rows)).text
    assert "60000" in shown and "height 100 to 200]" in shown


@pytest.mark.parametrize("write", [as_csv, as_columns])
@pytest.mark.parametrize("between", ["", "\n", "\nRivers\n"])
@pytest.mark.parametrize("width", [3, 4])
def test_two_tables_have_a_summary_each(write, between, width):
    rivers = [{"river": f"v{n}", "km": 300 + n * 7 % 601, "bank": "left", "depth": n % 9} for n in range(601)]
    rivers = [dict(list(row.items())[:width]) for row in rivers]
    shown = sift_text(write(records(400)) + between + write(rivers)).text.lower()
    assert re.search(
        r"in all 400 rows: .*height 100 to 200\]\n(.*\n)+\[in all 601 rows: km 300 to 900", shown
    )


def test_tables_of_words_and_headers_with_digits_are_told_apart():
    first = ["name,town", *[f"{WORDS[n % 15]},{WORDS[n % 3]}" for n in range(900)]]
    second = ["team,shade", *[f"{WORDS[n % 15]},{('red', 'blue')[n % 2]}" for n in range(800)]]
    assert re.findall(r"in all (\d+)", sift_text(lines([*first, "", *second])).text) == ["900", "800"]
    timings = [
        row for head in ("url,p50", "host,cpu1") for row in [head, *[f"a{n},{n % 70}" for n in range(600)]]
    ]
    assert re.findall(r"in all (\d+)", sift_text(lines(timings)).text) == ["600", "600"]


def test_a_category_of_most_rows_is_counted_too():
    rows = records(2000)
    for row in rows[::4]:
        row["status"] = "felled"
    assert "[1500 rows match ok;" in sift_text(as_csv(rows), query="which are ok?").text


@pytest.mark.parametrize(
    ("query", "changes"),
    [
        ("plots with a height over 198", {"height": 199}),
        ("which ones lack a tree?", {"tree": ""}),
        ("trees other than alder, birch, cedar and elm", {"tree": "fir"}),
        ("what was planted on 9 March 2019?", {"planted": "2019-03-09"}),
    ],
)
def test_a_question_finds_rows_that_share_no_word_with_it(query, changes):
    rows = records(400)
    for n, row in enumerate(rows):
        row.update(height=100 + n % 90, planted=f"20{10 + n % 15}-{1 + n % 12:02}-{10 + n % 17}")
    wanted = rows[7::20] if "height" not in changes else rows[7::80]
    for n, row in enumerate(wanted):
        row.update(changes)
        row["height"] += n
    for write in (as_csv, json.dumps):
        shown = sift_text(write(rows), query=query).text
        assert all(row["id"] in shown for row in wanted) and rows[200]["id"] not in shown


def test_a_large_category_is_found_by_its_adjective():
    rows = [{**row, "tree": ("Africa", "Asia", "Peru")[n % 3]} for n, row in enumerate(records(150))]
    shown = sift_text(as_csv(rows), query="African plots").text
    assert all(row["id"] in shown for row in rows[::3]) and GAP.search(shown)


def test_a_data_frame_has_its_own_numbers_before_its_columns():
    rows = [f"{n:<5}{WORDS[n % 15] + ' ' + WORDS[n % 7]:>16}  {100 + n * 7 % 50:>6}" for n in range(400)]
    assert "Height 100 to 149]" in sift_text(lines([f"{'Name':>21}  Height", *rows])).text


@pytest.mark.parametrize("heading", ["== site {} ==\n,", "site {},"])
def test_a_row_comes_with_the_heading_of_its_group(heading):
    text = "site,id,status\n"
    for site in range(50):
        rows = [f"r{site}-{n},{'failed' if (site, n) == (27, 13) else 'ok'}\n" for n in range(30)]
        text += heading.format(site) + ",".join(rows)
    shown = sift_text(text, path="sites.csv").text
    assert re.findall(r"site (\d+)", shown[: shown.index("r27-13")])[-1] == "27" and GAP.search(shown)


def test_an_empty_row_does_not_part_a_table_of_words():
    rows = [f"{a} {b},{b},{a}" for a in WORDS for b in WORDS] * 5
    shown = sift_text(lines(["name,kind,origin", *rows[:500], "", *rows[500:]]), path="trees.csv").text
    assert shown.count("in all") == 1 and "in all 1125 rows" in shown


@pytest.mark.parametrize("name", ["json", "csv", "xml"])
@pytest.mark.parametrize("count", [3000, 12_000])
def test_a_sample_of_matches_is_counted_and_has_its_own_range(name, count):
    rows = records(count)
    for n, row in enumerate(rows):
        row["status"] = ("felled", "standing", "marked")[n % 3]
    matching = [row for row in rows if (row["tree"], row["status"]) == ("cedar", "felled")]
    for n, row in enumerate(matching):
        row["height"] = 120 + n % 20
    matching[-9]["height"] = 171
    shown = sift_text(WRITERS[name](rows), query="felled cedars", budget=2000).text
    assert re.search(
        rf"\[{len(matching)} rows match felled and cedar; in those: .*height 120 to 171\]", shown
    )
    assert matching[-9]["id"] in shown


def test_a_table_in_a_code_page_gives_the_view_that_it_gives_in_utf8():
    towns = ["Besançon", "Málaga", "Tromsø", "Lübeck"]
    rows = [
        f"{n};{'Crêperie Noël' if n == 150 else WORDS[n % 9]};{towns[n % 4]};{n * 7 % 90},50 €"
        for n in range(300)
    ]
    text = "\r\n".join(["Numéro;Société;Ville;Coût", *rows, ""])
    for args in ([], ["-q", "crêperie"]):
        saved, clean = (view(text.encode(name), *args).partition("«stash")[0] for name in ("cp1252", "utf-8"))
        assert saved == clean and "150;Crêperie Noël" in saved and GAP.search(saved)


@pytest.mark.parametrize(
    "date",
    ["11月 24 09:05", " 3월  4  2024", "Thg 3  4 09:05", " 3  4 09:05", " 4.3. 09.05", "maalis  4 09:05",
     "4. Mär 09:05", "03-04 09:05", "Mar  4 09:05:33 2026"],
)  # fmt: skip
def test_a_long_listing_is_read_in_any_locale(date):
    names = [f"{a}-{b}.md" for a in WORDS for b in WORDS[:4]]
    text = lines(
        ["合計 240", *[f"-rw-r--r-- 1 501 20 {7 + n * 31:5} {date} {name}" for n, name in enumerate(names)]]
    )
    shown = sift_text(text)
    assert shown.type == "listing" and all(
        f"{name} {7 + n * 31}" in shown.text for n, name in enumerate(names)
    )


def test_two_listings_are_not_merged():
    def folder(words):
        return [
            "total 80",
            *[f"-rw-r--r-- 1 dev dev 10 Jan  2 10:00 {a}_{b}.py" for a in words for b in WORDS[:5]],
        ]

    shown = sift_text(lines([*folder(WORDS[:4]), "--- new ---", *folder(WORDS[4:8])])).text
    assert shown.index("elm_fir.py") < shown.index("--- new ---") < shown.index("fir_alder.py")
    assert shown.count("-rw-r--r--") == 2


@pytest.mark.parametrize("budget", [600, 8000])
def test_a_described_failure_stays_under_the_name_of_its_record(budget):
    text = ""
    for word in WORDS * 3:
        state = "Error" if word == "oak" and "oak" not in text else "Running"
        text += f"Name:   {word}-{len(text)}\nZone:   west\nStart Time:  09:00\nImage:  {word}:2\nMain:\n"
        text += f"  State:   {state}\n  Limits:\n    cpu:  1\n    disk: 9G\nEvents:  <none>\n\n"
    shown = sift_text(text, budget=budget).text
    assert re.findall(r"Name: +(\w+)", shown[: shown.index("Error")])[-1] == "oak"


def test_a_page_snapshot_and_flow_mappings_keep_every_item():
    items = [f'  - button "Plant {a} by {b}" [ref=e{len(a + b)}]' for a in WORDS for b in WORDS]
    page = lines(["### Page", "- Page Title: Nursery", "```yaml", "- main [ref=e1]:", *items, "```"])
    flow = lines(
        ["trees:", *[f"- {{name: {a}-{b}, age: {len(a)}, pot: clay}}" for a in WORDS for b in WORDS]]
    )
    for text in (page, flow):
        assert sift("detect", stdin=text).stdout == b"config\n" and view(text) == text
    cut = view(page, "--budget", "900", "-q", "willow by teak")
    assert "Page Title" in cut and items[0] in cut and "Plant willow by teak" in cut


@pytest.mark.parametrize("ending", [[], ["ERROR: failed to solve: exit code: 127"]])
@pytest.mark.parametrize("line", ["#7 0.{0} Unpacking libpart{0} ...", "#{0} /srv/app/part{0}.php(3): run()"])
def test_lines_numbered_with_a_hash_are_no_comments(line, ending):
    rows = [*map(line.format, range(200)), "#7 1.2 sh: 1: jq: not found", *ending]
    assert "jq: not found" in sift_text(lines(rows)).text


def test_a_programs_chatter_behind_hashes_is_no_config():
    rows = [f"## fitting the {WORDS[n % 15]} model, round {n}" for n in range(150)]
    assert "singular" in sift_text(lines([*rows, "## Error: singular", *rows, "status: 1"])).text


def test_a_file_whose_settings_are_all_commented_out_is_config():
    rows = [f"## How tall the {word} may grow.\n#{word}.height: 4\n" for word in WORDS]
    assert sift_text(lines(rows)).type == "config"
