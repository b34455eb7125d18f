"""The table view, through the real script."""

import csv
import io
import re

import pytest
from support import FIXTURES, GAP, sift, view

ORDERS = (FIXTURES / "table" / "sqlite-orders.csv").read_text()
ROWS = list(csv.reader(io.StringIO(ORDERS)))
# Two failures, the outlier and the only refund.
NEEDED = ("1090", "1301", "1150", "1211")


def saved(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **{"lineterminator": "\n", **dialect}).writerows(rows)
    return text.getvalue()


def with_total(write):
    return [ROWS[0], *[[*row[:4], write(float(row[4])), row[5]] for row in ROWS[1:]]]


def german(total):
    return f"{total:,.2f}".translate(str.maketrans(",.", ".,"))


def test_lines_are_verbatim_and_gaps_are_true():
    lines = ORDERS.splitlines()
    *shown, about, _ = view(ORDERS).splitlines()
    at = 0
    for line in shown:
        if gap := GAP.fullmatch(line):
            assert int(gap[1]) == at + 1
            at = int(gap[2])
        else:
            assert line == lines[at]
            at += 1
    assert at == len(lines) > 4 * len(shown)
    assert about.startswith("[in all 400 rows: id 1000 to 1399;")
    assert "failed ×2, refunded ×1; total 7.49 to 98000.5" in about


@pytest.mark.parametrize(
    "text",
    [
        saved(ROWS, delimiter=";"),
        saved(ROWS, delimiter="\t"),
        saved(ROWS, delimiter="|"),
        saved(ROWS, quoting=csv.QUOTE_ALL, lineterminator="\r\n"),
        saved(ROWS, quoting=csv.QUOTE_ALL, lineterminator="\r"),
        saved(with_total(german), delimiter=";"),
        saved(with_total(lambda total: f"${total:,.2f}")),
        saved([["Orders, March", *[""] * 5], [], *ROWS[:99], [], [""] * 6, *ROWS[99:], []]),
        "sep=;\n" + saved(ROWS, delimiter=";"),
        saved([row if row[5] else row[:5] for row in ROWS]),
        saved(ROWS[1:]),
        ORDERS.replace("Globex", '5" Globex', 1),
        "".join(f"# Note {number} on how these were exported\n" for number in range(25)) + ORDERS,
    ],
    ids="semicolon tab bar crlf cr german money title sep ragged headless quote comments".split(),
)
def test_a_table_as_people_save_it_keeps_its_type_and_its_facts(text):
    assert sift("detect", stdin=text).stdout == b"table\n"
    shown = view(text)
    assert all(order in shown for order in NEEDED)
    assert re.search(r"in all 400 rows.* '?\$?7[.,]49 to '?\$?98[.,]?000[.,]5", shown)
    assert len(shown) < len(text) / 4


def test_commas_inside_quotes_dont_make_a_table_prose():
    rows = [[row[2], f"{row[2]}, Inc", f"Dock {row[0]}, Leeds"] for row in ROWS[1:]]
    assert sift("detect", stdin=saved([["Customer", "Legal Name", "Address"], *rows])).stdout == b"table\n"


@pytest.mark.parametrize("mode", ["markdown", "box", "column", "tabs"])
def test_printed_tables_share_the_selection(mode):
    shown = view((FIXTURES / "table" / f"sqlite-orders-{mode}.txt").read_text())
    assert all(order in shown for order in ("1090", "1150", "1211"))
    assert "in all 140 rows" in shown and "to 98000.5" in shown


def test_a_record_with_a_quoted_newline_is_kept_whole():
    rows = [list(row) for row in ROWS]
    rows[250][5] = "call first\nask for the caretaker\nthen wait"
    assert '"call first\nask for the caretaker\nthen wait"' in view(saved(rows), "-q", "caretaker")


def test_an_inventory_stays_whole_until_a_query_says_what_is_wanted():
    text = (FIXTURES / "table" / "pip-list.txt").read_text()
    assert view(text) == text
    shown = view(text, "-q", "which versions of boto3 and moto?")
    assert re.search(r"^boto3 +\d", shown, re.MULTILINE) and re.search(r"^moto +\d", shown, re.MULTILINE)
    assert len(shown) < len(text) / 3


def test_sizes_compare_across_units_and_gaps_name_their_rows():
    rows = [
        f"disk-{n:<6}{'2.1T' if n == 31 else f'{200 + n * 13 % 700}M':>6}   {'/srv/archive/volume/' * 4}"
        for n in range(80)
    ]
    shown = view("NAME         SIZE   MOUNTED ON\n" + "\n".join(rows))
    assert "disk-31" in shown and "SIZE 200M to 2.1T" in shown
    assert re.search(r"omitted: disk-\d+, disk-\d+", shown)


def test_pins_and_a_total_line_stay_in_a_large_table():
    token = "ghp_" + "a1B2c3D4e5" * 4
    rows = [["n", "owner", "size"], *[[n, f"team {n % 7}", n % 90] for n in range(30_000)], ["30000 rows"]]
    rows[20_001][1] = token
    shown = view(saved(rows), "--keep", "^12345,")
    assert token not in shown and token in view(saved(rows), "--budget", "0")
    assert all(text in shown for text in ("\n12345,", "\n30000 rows\n", "in all 30000 rows"))


def test_long_ids_get_no_false_range():
    rows = [["key", "size"], *[[2**60 + n * 37 % 900, n % 90] for n in range(900)]]
    assert "[in all 900 rows: size 0 to 89]" in view(saved(rows))


def test_lossless_leaves_a_table_alone():
    assert view(ORDERS, "--lossless") == ORDERS


@pytest.mark.parametrize(
    "text",
    [
        "Usage: pack [options] FILE\nOptions:\n" + "  -a, --all       Do  every one of them\n" * 30,
        "".join(f"\x1b[1;32m{n} checks passed\x1b[0m\n" for n in range(40)),
        "CREATE TABLE\n" + "INSERT INTO t VALUES (1);\nINSERT 0 1\n" * 30,
        "It rained, so we stayed in, and read.\nLater, when it cleared, we left.\n" * 20,
        "".join(f"{n * 16:08x}  16 03 01 00 ca 01 00 00  |........|\n" for n in range(40)),
    ],
)
def test_help_colour_prose_and_dumps_are_not_tables(text):
    assert sift("detect", stdin=text).stdout != b"table\n"


def test_a_query_for_a_large_category_does_not_crowd_out_the_outliers():
    rows = [["day", "sky", "mm"], *[[n, ("rain", "sun", "fog")[n % 3], n * 7 % 30] for n in range(9000)]]
    rows[8701][2] = 412
    shown = view(saved(rows), "-q", "when was the heaviest rain?")
    assert "\n8700,rain,412\n" in shown
    assert len(shown) < len(saved(rows)) / 10


@pytest.mark.parametrize(
    "row", ["client-{0},{1},7", "client-{0},{1},7,yes", "client-{0},{1}", "{0},{1},often"]
)
@pytest.mark.parametrize("between", ["\n", "\nCustomers\n"])
def test_a_second_table_without_a_header_has_its_own_summary(row, between):
    def products(numbers):
        return "".join(f"{['cart', 'lamp', 'desk'][n % 3]}-{n},{5 + n * 7 % 56},{n % 9}\n" for n in numbers)

    first = "product,price,stock\n" + products(range(500))
    shown = view(first + between + "".join(row.format(n, 18 + n * 5 % 63) + "\n" for n in range(500)))
    assert "[in all 500 rows: price 5 to 54" in shown and "column 2 18 to 80" in shown
    assert "[in all 700 rows" in view(first + between + products(range(500, 700)))


def test_a_query_narrows_columns_that_have_no_header():
    rows = [f"{chr(97 + n % 26)}{chr(97 + n // 26)}d      {n}/tcp\n" for n in range(300)]
    shown = view("".join([*rows[:150], "rsync    873/tcp\n", *rows[150:]]), "-q", "which port has rsync?")
    assert "873/tcp" in shown and len(shown) < 600


def test_a_match_comes_with_the_rows_beside_it_that_have_its_first_cell():
    rows = [f"{chr(65 + n // 26)}{chr(65 + n % 26)},{n * 7 % 90},town {n}\n" for n in range(400)]
    rows[200:200] = ["ZZ,38,Portugal\n", "ZZ,32,Madeira\n", "ZZ,37,Azores\n"]
    assert "Azores" in view("code,latitude,place\n" + "".join(rows), "-q", "Portugal")


def test_the_first_of_many_blanks_among_numbers_stays():
    rows = [[day, "" if day % 20 == 13 else 300 + day % 17] for day in range(1000, 3000)]
    assert "\n1013,\n" in view(saved([["day", "level"], *rows]))


def test_a_year_that_many_rows_have_narrows_the_named_rows_and_adds_none():
    towns = [
        first + last
        for first in "North South East West New Old Upper Lower".split()
        for last in "ham wick ford field ton bury by stead well worth".split()
    ]
    rows = [[town, year, 4000 + at * 37 % 900] for at, town in enumerate(towns) for year in (2002, 2007)]
    shown = view(saved([["town", "year", "people"], *rows]), "--query", "people of Oldford and Newby in 2007")
    assert "Oldford,2007" in shown and "Newby,2007" in shown
    assert shown.count(",2007,") < 20
