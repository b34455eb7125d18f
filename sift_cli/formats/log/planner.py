"""Choose a log's lines: its commands, failures and ending, and then whatever is rare."""

from __future__ import annotations

from collections.abc import Sequence

from sift_cli.core.patterns import lazy
from sift_cli.core.plan import BODY, ENDING, EXTRA, NAME, PIN, Job, Plan, Unit
from sift_cli.core.source import Source
from sift_cli.formats.log import evidence, steps
from sift_cli.formats.log import kinds as k
from sift_cli.formats.log import vocabulary as v
from sift_cli.formats.log.blocks import Block, blocks
from sift_cli.formats.log.clean import Cleaned
from sift_cli.formats.log.failures import Anatomy, cause, place_and_message
from sift_cli.formats.log.notes import Notes
from sift_cli.formats.log.outliers import outliers
from sift_cli.formats.log.reading import Reading
from sift_cli.formats.log.summary import reports_failure

_CROWD = 6  # this many look-alikes make a line routine
_QUOTED = lazy(r"'[^']*'|‘[^’]*’|\"[^\"]*\"|`[^`']*[`']|\S*[/@\d]\S*")
import os, json
P = dict(share=0.02, floor=250, ceil=1500, nshare=0.04, nfloor=120, out=0.5, tail=14, near=3, trouble=1.0, warn=0.5, helpful=0.5, lone=0.6, red=0.8, per=6, base=0.15, first=0.3, lp=0.7, start=0.5, min=0.1, rt=0.4, body=0.10, bfloor=700)
P.update(json.loads(os.environ.get("LP", "{}")))


def plan_log(source: Source, job: Job) -> Plan:
    cleaned = Cleaned(source, job.lossless)
    plan = Plan(source, cleaned.rows)
    plan.lossy = cleaned.lossy
    plan.squeeze = True
    plan.width = 1200
    if not job.lossless:
        _Planner(plan, cleaned, job).choose()
    return plan


class _Planner:
    def __init__(self, plan: Plan, cleaned: Cleaned, job: Job) -> None:
        self.plan = plan
        self.job = job
        self.red = cleaned.red
        self.log = log = Reading(cleaned.rows)
        for row in cleaned.redrawn:
            if log.kinds[row] not in (k.ERROR, k.TITLE, k.BLANK):
                log.kinds[row] = k.PROGRESS
        for row in plan.source.common:
            log.crowd[row] += 100
        count = len(log.rows)
        failed = steps.failed_steps(plan.source.lines, plan.source.text, log.bodies)
        self.in_ci = failed is not None
        # In a CI log, the steps that passed are set-up.
        self.regions = failed or [range(count)]
        self.in_focus = [False] * count
        for region in self.regions:
            self.in_focus[region.start : region.stop] = [True] * len(region)
        self.notes = Notes(log, plan.holes, self.in_focus)
        plan.describe = self.notes.describe
        self.settled: set[int] = set()  # rows that a block has judged
        self.pull = [0.0] * count  # nearness to an error or an ending

    def add(self, rows: Sequence[int], tier: int, why: str, score: float = 0, width: int = 500) -> None:
        if tier == EXTRA and score < P["min"]:
            return
        lines = self.log.rows
        short = [row for row in rows if len(lines[row]) <= width]
        if short:
            self.plan.units.append(Unit(short, tier, why, score))
        if len(short) < len(rows):
            long = [row for row in rows if len(lines[row]) > width]
            self.plan.units += [Unit((row,), tier, why, score, evidence.focus(lines[row], width)) for row in long]

    def choose(self) -> None:
        log, plan = self.log, self.plan
        self._commands()
        found = list(blocks(log))
        failed = self._failures([block for block in found if block.kind in (k.ERROR, k.TITLE)])
        concluded = self._endings()
        self._lesser([block for block in found if block.kind in (k.TROUBLE, k.WARNING)], failed)
        self._commits()
        self._the_rest(understood=failed or concluded or self.in_ci)
        for row in outliers(log):
            self.add((row,), BODY if self.in_focus[row] else EXTRA, "an unusual number")
        plan.units += evidence.query_units(log.rows, self.job.query)
        if self.in_ci:
            plan.allowance = min(P["ceil"], max(P["floor"], self.job.tokens * P["share"]))
        else:
            plan.allowance = min(P["ceil"], max(P["nfloor"], self.job.tokens * P["nshare"]))
        if self.job.tokens < 1000:
            plain = {row for row in log.rows_of(k.PLAIN) if log.crowd[row] >= 2 * _CROWD} - self.settled
            plan.routine = plain.union(log.rows_of(*k.ROUTINE))

    def _commands(self) -> None:
        log = self.log
        first = next((row for row, line in enumerate(log.rows) if line.strip()), 0)
        self.plan.units.append(Unit((first,), PIN, "the first line", 1, evidence.focus(log.rows[first], 1000)))
        seen = set()
        for rows in steps.echoes(log.bodies):
            log.kinds[rows.start : rows.stop] = [k.COMMAND] * len(rows)
            text = tuple(log.bodies[rows.start : rows.stop])
            if text not in seen:
                seen.add(text)
                self.plan.units.append(Unit(rows, PIN, "a command"))

    def _failures(self, found: list[Block]) -> bool:
        log, notes = self.log, self.notes
        named = self._names(found)
        causes: dict[tuple[str, ...], int] = {}
        shapes: dict[object, int] = {}
        places: set[tuple[str, ...]] = set()
        # The failed steps go first, so that what they show is never folded into set-up.
        for block in sorted(found, key=lambda block: not self.in_focus[block.head]):
            head = block.head
            self.settled.update(block.rows, block.lead, (head,))
            anatomy = Anatomy(log, block)
            key = cause(log, block, anatomy)
            causes[key] = repeat = causes.get(key, -1) + 1
            shapes[log.templates[head]] = alike = shapes.get(log.templates[head], -1) + 1
            place = place_and_message(log.bodies[head])[0]
            if not self.in_focus[head]:
                if not repeat:
                    self.add([head, *anatomy.essential[:3]], EXTRA, "an error in a step that passed", P["out"] / (1 + alike), 240)
                continue
            if repeat and key:
                if block.kind == k.TITLE:
                    notes.repeats[head] = ""
                    if not _is_named_in(log.bodies[head], named):
                        self.add((head,), NAME, "a failing test")
                elif (place, *key) not in places and anatomy.lead and place[:1].isdigit() and repeat < 20:
                    self.add([*anatomy.lead, head], BODY, "the same error elsewhere", -repeat)
                else:
                    notes.repeats[head] = place if (place, *key) not in places else _arrow(log, block)
                places.add((place, *key))
                continue
            places.add((place, *key))
            notes.errors.add(head)
            rank = -alike / 4 - len(causes) / 1000
            gist = [row for row in anatomy.essential if row in anatomy.message[:1] or row in anatomy.message[-1:]]
            self.add((head,), NAME, "an error", rank if block.kind != k.TITLE else -0.1)
            self.add(anatomy.lead + gist, BODY, "part of an error", rank + 2, 400)
            self.add(anatomy.essential, BODY, "part of an error", rank, 400)
            for index, row in enumerate(anatomy.helpful):
                self.add((row,), EXTRA, "context of an error", P["helpful"] / (1 + index / 10 + alike), 240)
            if alike < 3:
                self._attract(head, block.rows.stop)
        return any(self.in_focus[block.head] for block in found)

    def _names(self, found: list[Block]) -> str:
        """Keep each line that names a failing test, once. Returns those lines as one text."""
        log = self.log
        rows = {}
        for block in found:
            body = log.bodies[block.head]
            if block.kind == k.ERROR and self.in_focus[block.head]:
                words = log.words[log.shapes[block.head]]
                if not v.FAILED_MARKS.isdisjoint(words) or (words[:1] == ["ERROR"] and ".py" in body):
                    name = next((word for word in body.split() if "::" in word), None)
                    rows[name or body] = block.head
                    self.notes.failing[block.head] = name.partition("::")[0] if name else ""
        for row in rows.values():
            self.add((row,), NAME, "a failing test", 0)
        found[:] = [b for b in found if b.head not in self.notes.failing or b.rows or len(rows) < 4 or self.settled.add(b.head)]
        return "\n".join([log.bodies[row] for row in rows.values()])

    def _attract(self, head: int, end: int) -> None:
        pull = self.pull
        for distance in range(8):
            weight = 0.5 ** (distance / P["near"])
            for row in (head - 1 - distance, end + distance):
                if 0 <= row < len(pull):
                    pull[row] = max(pull[row], weight)

    def _lesser(self, found: list[Block], failed: bool) -> None:
        """Warnings and doubtful lines: the first of each kind."""
        log = self.log
        seen: dict[object, int] = {}
        for block in sorted(found, key=lambda block: not self.in_focus[block.head]):
            head = block.head
            is_warning = block.kind == k.WARNING
            message = place_and_message(log.bodies[head])[1]
            if len(message.split()) < 3 and block.rows:
                message += log.bodies[block.rows[0]]
            key = " ".join(_QUOTED.sub("", message).split()[:7]) if is_warning else log.templates[head]
            if is_warning:
                self.notes.warnings.add(head)
            seen[key] = repeat = seen.get(key, -1) + 1
            self.settled.update(block.rows, block.lead, (head,))
            if repeat > (0 if is_warning else 4):
                continue
            anatomy = Anatomy(log, block)
            weight = (P["warn"] if is_warning else P["trouble"]) / (1 + repeat) + P["red"] * (head in self.red) + max(self.pull[head], self.pull[block.rows.stop - 1]) * P["lp"]
            weight = weight if self.in_focus[head] else weight / 8
            matters = not self.in_ci and not (failed and is_warning) and not repeat
            why = "a warning" if is_warning else "may be an error"
            lead = anatomy.lead[:1] * log.bodies[head].lstrip()[0].isdigit()
            self.add([*lead, head, *anatomy.essential[:2]], BODY if matters else EXTRA, why, weight - 3 * matters, 300)
            for index, row in enumerate(sorted(anatomy.essential[2:])):
                self.add((row,), EXTRA, why, weight * 0.8 / (1 + index / 8), 240)
            if not is_warning and not repeat:
                self._attract(head, block.rows.stop) if not failed else None

    def _endings(self) -> bool:
        """The last lines and the tallies of each region. Returns whether there is a tally."""
        log = self.log
        kinds = log.kinds
        for region in self.regions:
            rows = [row for row in region[-400:] if kinds[row] != k.BLANK][::-1]
            for index, row in enumerate(rows[:3]):
                if not index or (kinds[row] not in k.ROUTINE and kinds[row] != k.ADVICE and log.crowd[row] < _CROWD):
                    self.add((row,), ENDING, "the ending", -index, 600)
            telling = [row for row in rows if kinds[row] not in k.ROUTINE]
            for distance, row in enumerate(telling[:80]):
                self.pull[row] = max(self.pull[row], 1.3 * 0.5 ** (distance / P["tail"]))
            if self.in_ci:
                self.add((region.start,), NAME, "the step that failed")
                for distance, row in enumerate(region[:12]):
                    self.pull[row] = max(self.pull[row], P["start"] * 0.5 ** (distance / 6))
        last = next((row for row in reversed(range(len(kinds))) if kinds[row] != k.BLANK), 0)
        self.add((last,), ENDING, "the ending", -1, 160)
        tallies = [row for row in log.rows_of(k.SUMMARY) if self.in_focus[row]]
        seen: dict[object, int] = {}
        for index, row in enumerate(reversed(tallies)):
            seen[log.shapes[row]] = alike = seen.get(log.shapes[row], -1) + 1
            if index < 6 and alike < 2:
                self.add((row,), ENDING, "a summary", -1 - index, 1200)
            elif reports_failure(log.bodies[row]) and alike < 10:
                self.add((row,), BODY, "a summary", -alike)
            elif not alike:
                self.add((row,), EXTRA, "a summary", 0.4)
        return bool(tallies) and any(kind in k.ROUTINE for kind in kinds)

    def _commits(self) -> None:
        """In `git log`, every commit looks alike and none is routine."""
        bodies = self.log.bodies
        if bodies[0].startswith("commit ") or "\nAuthor: " in self.log.text[:2000]:
            for rank, row in enumerate([row for row, body in enumerate(bodies) if body.startswith("commit ")]):
                rows = range(row, min(row + 8, len(bodies)))
                subject = next((at for at in rows if bodies[at].startswith("    ")), row)
                self.add(range(row, subject + 1) if rank < 10 else (row, subject), NAME, "a commit", -rank)

    def _the_rest(self, understood: bool) -> None:
        """Rare lines. If nothing shows what the log is about, there is no ground to drop any."""
        log, pull, settled = self.log, self.pull, self.settled
        kinds, crowd = log.kinds, log.crowd
        background = [kind in k.ROUTINE or size >= _CROWD for kind, size in zip(kinds, crowd, strict=True)]
        seen: dict[object, int] = {}
        for row, kind in enumerate(kinds):
            if kind in k.ROUTINE:
                # A verb alone doesn't make a line routine.
                if crowd[row] > 2 or pull[row] < 0.5 or kind in (k.PASSED, k.STARTED, k.PROGRESS) or not self.in_focus[row]:
                    continue
            elif kind in (k.BLANK, k.COMMAND, k.SUMMARY, k.ADVICE) or row in settled or not self.in_focus[row]:
                continue
            seen[log.templates[row]] = alike = seen.get(log.templates[row], -1) + 1
            rare = crowd[row] < _CROWD
            if not rare and alike and (pull[row] < 0.3 or crowd[row] > 40):
                continue
            alone = rare and all(background[max(0, row - 3) : row]) and all(background[row + 1 : row + 4])
            score = P["base"] + pull[row] + P["lone"] * alone + P["red"] * (row in self.red)
            if kind in k.ROUTINE:
                score, rare, alike, alone = score * P["rt"], False, 1, False
            elif not rare:
                score *= P["first"] if crowd[row] > 20 else 0.7
            if (rare or not alike) and not understood or (alone and not self.in_ci and crowd[row] <= 2):
                self.add((row,), BODY, "a rare line" if rare else "the first of its kind", score - 5)
            else:
                self.add((row,), EXTRA, "a rare line", score, 240)


def _arrow(log: Reading, block: Block) -> str:
    return next((log.bodies[row].split("--> ")[1] for row in block.rows[:1] if "--> " in log.bodies[row]), "")


def _is_named_in(title: str, names: str) -> bool:
    name = title.strip("_-● \t").removeprefix("ERROR collecting ").removesuffix(" stdout").replace(".", "::", ".py" not in title)
    return name + "\n" in names + "\n" or name + " " in names
