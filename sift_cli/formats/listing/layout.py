"""Show a listing as an outline: each folder once, and crowds of like files counted."""

from __future__ import annotations

from collections import Counter
from itertools import pairwise, takewhile
from math import inf

from sift_cli.core.errors import MalformedError
from sift_cli.core.patterns import lazy
from sift_cli.core.plan import BODY, ENDING, NAME, Job, Plan, Unit
from sift_cli.core.ranking import Query
from sift_cli.core.source import Source
from sift_cli.formats.listing.ordered import in_order
from sift_cli.formats.listing.parse import Attributes, Listing
from sift_cli.formats.shared.aim import Aim
from sift_cli.formats.shared.folders import Entry, Folder, Outline, counted
from sift_cli.formats.shared.paths import suffix
from sift_cli.formats.shared.sparse import pinned_lines, uncoloured

_SERIAL = lazy(r"[0-9a-f]{8,}|\d+")
_ASSETS = frozenset(
    ".png .jpg .jpeg .gif .svg .ico .webp .woff .woff2 .ttf .mp3 .wav .pyc .o .class .map .mo .gz".split()
)
# How many files in one folder make a crowd: numbered ones, assets of one kind, and any of one kind.
_SERIES, _ASSET_CROWD, _CROWD = 20, 40, 200
_MOST_LISTINGS = 12
_MOST_LEADING = 12  # lines above the names that stay there
_FEW_HOLDERS, _GLUED = 40, 0.55
_KINDS_TOLD = 3
_MOST_FOR_A_QUERY, _ROOM_BESIDE_MATCHES = 1500, 3000  # tokens


def lay_out(source: Source, job: Job) -> list[Plan]:
    if "\x1b[" in source.text:
        source = uncoloured(source)
    listing = Listing(source.lines)
    headings = listing.headings()
    if not 0 < len(headings) <= _MOST_LISTINGS:
        return [_outline(source, listing, job, job.budget)]
    parts = [source.part(start, end) for start, end in pairwise([0, *headings, len(source.lines)])]
    shares = [(len(part.text) / len(source.text) + 1 / len(parts)) / 2 for part in parts]
    return [
        _outline(part, Listing(part.lines), job, job.budget * share)
        for part, share in zip(parts, shares, strict=True)
    ]


def _outline(source: Source, listing: Listing, job: Job, budget: float) -> Plan:
    outline = listing.outline
    keeps_all = job.lossless or job.whole
    if keeps_all and not listing.in_order and not listing.is_long:
        return in_order(source, listing)
    folders = outline.root.walk()
    legend = _factor_out(listing.attributes)
    if legend:
        _join_folder_rows(folders)
    entries = [entry for folder in folders for entry in folder.files]
    if not entries:
        raise MalformedError("no files")
    if keeps_all and not listing.in_order:
        return Plan(source)
    if not job.lossless:
        outline.mark_generated()
    room = inf if keeps_all else budget * 0.9 - 60
    wanted, legend, brief = _choose(listing, entries, legend, room, job)
    verbatim = sorted(pinned_lines(source, job).union(listing.others))
    plan = _plan(source, outline, legend, verbatim, set(wanted))
    plan.lossy = bool(plan.holes) or brief or not listing.in_order
    plan.lost_only_noise = job.whole
    return plan


def _choose(
    listing: Listing, entries: list[Entry], legend: list[str], room: float, job: Job
) -> tuple[list[Entry], list[str], bool]:
    """Mark the names to show. Gives the query's matches, the legend, and whether modes and times went."""
    outline, fill = listing.outline, Aim(job).fill
    if (job.lossless or fill) and outline.name_all(room):
        return [], legend, False
    usual = _usual_kind(entries)
    for folder in outline.root.walk():
        _mark_crowds(folder, usual, listing.attributes)
    wanted = _wanted(entries, job.query) if job.tokens > _ROOM_BESIDE_MATCHES else []
    if wanted and not job.guessed:
        room = min(room, _ROOM_BESIDE_MATCHES)
    complete = outline.name_all(room)
    if not wanted and not all(entry.shown for entry in entries):
        wanted = _wanted(entries, job.query)
    brief = bool(legend) and not complete
    if brief:  # names come before modes and times
        title = "Each file's name and size"
        legend = [f"{title}, and for matches what else is unusual:", *legend] if wanted else [f"{title}:"]
        for entry in set(entries).difference(wanted[:20]):
            entry.detail = "" if entry.name.endswith("/") else " " + listing.attributes[entry][3]
        complete = outline.name_all(room)
    outline.show_wanted(wanted, min(room / 2, _MOST_FOR_A_QUERY))
    if not complete:
        outline.fill(room)
    if fill:
        outline.show_crowds(fill)
    return wanted, legend, brief


def _wanted(entries: list[Entry], query: Query) -> list[Entry]:
    """The files that answer the query, best first."""
    if not query:
        return []
    paths = {folder: "".join([f.name for f in folder.ancestry()]) for folder in {e.folder for e in entries}}
    names = [paths[entry.folder] + entry.name for entry in entries]
    scores = query.scores(names)
    for term in query.terms:  # names glue their words together: `dnsclient`
        holders = [at for at, entry in enumerate(entries) if term in entry.name] if len(term) > 2 else []
        for at in holders if len(holders) <= _FEW_HOLDERS else ():
            scores[at] += _GLUED
    floor = min(1.0, max(scores)) / 2
    best = sorted(range(len(entries)), key=scores.__getitem__, reverse=True)[:1000]
    return [entries[index] for index in best if scores[index] > floor]


def _plan(
    source: Source, outline: Outline, legend: list[str], verbatim: list[int], wanted: set[Entry]
) -> Plan:
    leading = list(takewhile(set(verbatim).__contains__, range(_MOST_LEADING)))
    rows = [source.lines[at] for at in leading] + legend
    verbatim = verbatim[len(leading) :]
    plan = Plan(source, rows, free=True)
    chains: dict[int, list[int]] = {-1: list(range(len(rows)))}
    files: dict[int, list[Entry]] = {}
    hidden: list[Entry] = []
    for index, row in enumerate(outline.rows(lambda entries: counted(len(entries), "name"))):
        chains[index] = chains[row.parent]
        named = [entry for entry in row.files if entry.shown]
        hidden += [entry for entry in row.files if not entry.shown] + row.rest
        if row.text.strip():
            chains[index] = [*chains[row.parent], len(rows)]
            files[len(rows)] = named
            rows.append(row.text)
            score = 0 if wanted.intersection(named) else -len(chains[index])
            plan.units.append(Unit(chains[index], NAME, "files", score))
        if hidden and row.last:
            plan.holes.add(len(rows))
            files[len(rows)], hidden = hidden, []
            rows.append("")
    first_verbatim = len(rows)
    for number, at in enumerate(verbatim):
        tier = ENDING if number < 3 or number >= len(verbatim) - 2 else BODY
        plan.units.append(Unit((len(rows),), tier, "not a file"))
        rows.append(source.lines[at])
    notes: dict[tuple[int, int], str] = {}

    def describe(start: int, end: int) -> str:
        if (start, end) not in notes:
            hidden = [entry for row in range(start, end) for entry in files.get(row, ())]
            others = verbatim[max(0, start - first_verbatim) : max(0, end - first_verbatim)]
            notes[start, end] = _note(source, hidden, others)
        return notes[start, end]

    plan.describe = describe
    plan.extracted = True  # every pinned line is a row
    return plan


def _note(source: Source, hidden: list[Entry], others: list[int]) -> str:
    """What a gap holds, after the range of input lines that has all of it."""
    lines = [entry.index for entry in hidden] + others
    if not lines:
        return ""
    notes = [counted(len(others), "other line")] if others else []
    if hidden:
        kinds = Counter([suffix(entry.name.partition(" -> ")[0]) for entry in hidden])
        told = [
            f"{count} *{kind}"
            for kind, count in kinds.most_common(_KINDS_TOLD)
            if kind[1:].isalnum() and not kind[1:].isdigit()
        ]
        folders = len({entry.folder for entry in hidden})
        if len(kinds) == 1 and told:
            note = told[0]
        else:
            note = counted(len(hidden), "name") + (f" ({', '.join(told)})" if told else "")
        notes.insert(0, note + (f" in {folders} folders" if folders > 1 else ""))
    first, last = source.starts[min(lines)] + 1, source.starts[max(lines)] + 1
    if last - first + 1 == len(lines):
        return f"{first}:{last} omitted: {', '.join(notes)}"
    return f"omitted: {', '.join(notes)}, within lines {first}:{last}"


def _usual_kind(entries: list[Entry]) -> str:
    """A listing of nearly one kind is a search for those very names."""
    kinds = Counter([suffix(entry.name) for entry in entries[:: len(entries) // 500 + 1]])
    [(kind, count)] = kinds.most_common(1)
    return kind if count >= kinds.total() * 0.9 else ""


def _mark_crowds(folder: Folder, usual: str, attributes: dict[Entry, Attributes]) -> None:
    """A crowd keeps its first two and its last, and those that `ls -l` shows to be unlike the rest."""
    if len(folder.files) < _SERIES:
        return
    series: dict[str, list[Entry]] = {}
    kinds: dict[str, list[Entry]] = {}
    for entry in folder.files:
        series.setdefault(_SERIAL.sub("0", entry.name), []).append(entry)
    crowds = [group for group in series.values() if len(group) >= _SERIES]
    for group in series.values():
        if len(group) < _SERIES:
            kinds.setdefault(suffix(group[0].name), []).extend(group)
    for kind, group in kinds.items():
        if kind not in ("", usual) and len(group) >= (_ASSET_CROWD if kind in _ASSETS else _CROWD):
            crowds.append(sorted(group, key=lambda entry: entry.index))
    for crowd in crowds:
        odd = _odd_ones(crowd, attributes) if attributes else set()
        for entry in crowd[2:-1]:
            entry.crowded = entry not in odd


def _odd_ones(crowd: list[Entry], attributes: dict[Entry, Attributes]) -> set[Entry]:
    """The smallest and the largest, and a few with a rare mode or owner."""
    by_size = sorted(crowd, key=lambda entry: _bytes(attributes[entry][3]))
    odd = {by_size[0], by_size[-1]}
    for field in (0, 2):
        counts = Counter([attributes[entry][field] for entry in crowd])
        odd.update([entry for entry in crowd if counts[attributes[entry][field]] <= len(crowd) // 10][:5])
    return odd


def _bytes(size: str) -> float:
    number = size.rstrip("BKMGTPbki").replace(",", ".")
    power = "KMGTP".find(size[len(number) :][:1].upper() or "?") + 1
    return float(number) * 1024.0**power if number.replace(".", "", 1).isdecimal() else 0


def _factor_out(attributes: dict[Entry, Attributes]) -> list[str]:
    """Give each entry its size and what sets it apart. Returns rows that say what the others share."""
    legend = []
    for noun, is_folder in (("files", False), ("folders/", True)):
        group = {entry: own for entry, own in attributes.items() if own[0].startswith("d") == is_folder}
        if not group:
            continue
        labelled = {
            entry: (mode, links and counted(int(links), "link"), owner, size, time)
            for entry, (mode, links, owner, size, time) in group.items()
        }
        usual = [Counter(column).most_common(1)[0][0] for column in zip(*labelled.values(), strict=True)]
        if not is_folder:
            usual[3] = ""
        for entry, fields in labelled.items():
            if is_folder and not entry.name.endswith("/"):
                entry.name += "/"
            own = [fields[at] for at in (3, 0, 1, 2, 4) if fields[at] != usual[at]]
            entry.detail = "".join([" " + field for field in own])
        legend.append(
            f"{noun}{'' if is_folder else ' (name size)'}, unless noted: {' '.join(filter(None, usual))}"
        )
    return legend


def _join_folder_rows(folders: list[Folder]) -> None:
    """`ls -lR` names a folder in its parent, and again above its contents."""
    for folder in folders:
        for entry in folder.files:
            if child := folder.folders.get(entry.name):
                child.detail = entry.detail + child.detail
        folder.files = [entry for entry in folder.files if entry.name not in folder.folders]
