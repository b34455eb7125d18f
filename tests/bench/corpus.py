"""Score labelled output: a folder with cases.jsonl, as in tests/fixtures/log/.

whole  the share of cases whose view has every labelled fact
size   the mean of a view's tokens over its input's, by o200k_base
cost   size, plus the whole input again for each case that lost a fact. No filter costs 1.
"""

import gzip
import json
import re
from concurrent.futures import ThreadPoolExecutor
from statistics import mean, median

from lab import SIFT
from tables import Table

from sift_cli.core import tokens
from sift_cli.core.patterns import ANSI

_LAYOUT = re.compile(r"(?:\s|\\[nt])+")
_QUOTES = re.compile(r"[\\\"'`*]")


def _gist(text):
    """A fact counts whatever its colour, spacing and quoting."""
    spaced = _LAYOUT.sub(" ", ANSI.sub("", text))
    return " ".join(_QUOTES.sub("", spaced).split())


class Case:
    def __init__(self, folder, line, count):
        self.labels = json.loads(line)
        self.set = folder.resolve().name
        self.group = f"{self.set}/{self.labels['type']}"
        file = folder / self.labels["file"]
        with (gzip.open if file.suffix == ".gz" else open)(file, "rb") as opened:
            self.data = opened.read()
        self.text = self.data.decode(errors="replace")
        self.tokens = count(self.text)

    def is_whole(self, view):
        gist = _gist(view)
        return all(_gist(fact) in gist for fact in self.labels["must_keep"])

    def through_sift(self, lab):
        options = [f"--{name}={self.labels[name]}" for name in ("query", "path") if self.labels.get(name)]
        return json.loads(lab.run(SIFT, "--json", *options, stdin=self.data))


def score(lab, folders):
    count = tokens.exact("o200k_base")
    lines = [
        (folder, line)
        for folder in folders
        for line in (folder / "cases.jsonl").read_text("utf-8").split("\n")
    ]
    cases = sorted((Case(*entry, count) for entry in lines if entry[1].strip()), key=lambda case: case.group)
    with ThreadPoolExecutor(2) as pool:
        results = dict(zip(cases, pool.map(lambda case: case.through_sift(lab), cases), strict=True))
    rivals = {"`tail`": {case: "".join(case.text.splitlines(keepends=True)[-200:]) for case in cases}}
    rivals |= _through_headroom(lab, cases)

    def figures(group, views):
        whole = mean(case.is_whole(views[case]) for case in group)
        size = mean(count(views[case]) / case.tokens for case in group)
        return f"{whole:.1%}", f"{size:.1%}", f"{size + 1 - whole:.2f}"

    views = {case: result["text"] for case, result in results.items()}
    columns = ("Set", "Cases", "Whole", "Size", "Cost", *(f"Cost of {name}" for name in rivals))
    table = Table("Labelled output", *columns, targets=False)
    for name, group in _groups(cases).items():
        costs = [figures(group, other)[2] for other in rivals.values()]
        table.row(name, len(group), *figures(group, views), *costs)
    _accuracy(results)


def _groups(cases):
    """Each set by type. One with several types besides logs also gets a row for those together."""
    groups, others = {}, {}
    for case in cases:
        groups.setdefault(case.group, []).append(case)
        if case.labels["type"] != "log":
            others.setdefault(f"{case.set}, all but logs", []).append(case)
    return groups | {name: group for name, group in others.items() if group not in groups.values()}


def _through_headroom(lab, cases):
    lines = "".join(json.dumps([case.text, case.labels.get("query")]) + "\n" for case in cases)
    timing = lab.time(lab.headroom("--many", stdin=lab.file(lines), timeout=60 + len(cases)))
    if timing and (timing.problem or timing.timed_out):
        print(f"\nHeadroom is left out: {timing.problem or 'it timed out'}.")
    elif timing:
        return {
            "Headroom": dict(zip(cases, map(json.loads, lab.stdout.read_text().splitlines()), strict=True))
        }
    return {}


def _accuracy(results):
    table = Table("The token estimate and detection", "Measure", "Cases", "Result")
    errors = [abs(result["tokens_in"] / case.tokens - 1) for case, result in results.items()]
    close = mean(error <= 0.12 for error in errors)
    right = mean(result["type"] == case.labels["type"] for case, result in results.items())
    table.row(
        "estimate within 12% of o200k_base", len(errors), f"{close:.1%}", targets={"≥ 90%": close >= 0.9}
    )
    table.row("its median error", len(errors), f"{median(errors):.1%}")
    table.row("type detected as labelled", len(errors), f"{right:.1%}", targets={"≥ 97%": right >= 0.97})
