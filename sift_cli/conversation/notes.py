"""The notes that give the model its bearings back after a compaction."""

from __future__ import annotations

from sift_cli.conversation import store
from sift_cli.conversation.instructions import excerpts
from sift_cli.conversation.recorder import Recorder
from sift_cli.conversation.stashing import stashed
from sift_cli.conversation.work import Work, brief
from sift_cli.core.exposure import defused

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sift_cli.conversation.work import Entry

LIMIT = 6000
_DIGEST_LIMIT = 3000

_HEAD = "Notes kept by sift from before the conversation was compacted."
_GOAL, _NEXT = "Goal", "Next step"
_SAID = "The user's instructions, verbatim, oldest first (a later one overrides an earlier one)"
_DECISIONS, _TESTS, _TASKS = "Decisions", "Last test and build results", "Open tasks"
_FILES, _COMMITS = "Changed files", "Recent commits"
# When space is short, each section is sure of this much, and the user's words of the rest.
_SHARES = {_GOAL: 400, _NEXT: 300, _DECISIONS: 800, _TESTS: 600, _TASKS: 300, _FILES: 300, _COMMITS: 250}
_NEWEST_LAST = (_DECISIONS, _FILES, _COMMITS)
_LONGEST_ITEM = 600
_NOT_INSTRUCTIONS = frozenset("ok okay yes y go continue proceed thanks /compact /sift".split())


def notes(recorder: Recorder) -> str:
    recorder.look_around()
    sections = _sections(recorder.work, store.journal(recorder.work.session) + recorder.entries)
    whole = _render(sections, "")
    if len(whole) <= LIMIT:
        return whole
    key = stashed(whole + "\n")
    ending = (
        f"«stash:{key}» these notes in full: sift retrieve {key}" if key else "The rest could not be stored."
    )
    return _render(_fitted(sections, LIMIT - len(_render(dict.fromkeys(sections, []), ending))), ending)


def state_of_work(recorder: Recorder) -> str:
    """The notes for a digest, which holds the user's words itself."""
    sections = _sections(recorder.work, [entry for entry in recorder.entries if entry[0] != "prompt"])
    return "\n".join(_parts(_fitted(sections, _DIGEST_LIMIT)))


def _sections(work: Work, journal: list[Entry]) -> dict[str, list[str]]:
    def texts(kind: str) -> list[str]:
        """Without repeats, each in the place where it was last said."""
        found = [entry[1].strip() for entry in journal if entry[0] == kind]
        return list(dict.fromkeys(found[::-1]))[::-1]

    prompts = [text for text in texts("prompt") if text.lower().rstrip(".!") not in _NOT_INSTRUCTIONS]
    first = [f"None recorded. The first request began: {brief(text, 200)}" for text in prompts[:1]]
    sections = {
        _GOAL: texts("goal")[-1:] or first,
        _NEXT: texts("next")[-1:],
        _SAID: prompts,
        _DECISIONS: texts("decision"),
        _TESTS: _test_results(work),
        _TASKS: [
            f"{text} ({state})"
            for text, state in work.tasks.values()
            if state not in ("completed", "deleted")
        ],
        _FILES: list(work.files),
        _COMMITS: texts("commit")[-10:],
    }
    # Only the user's own words may hold a live tag: a test or a file can have any name.
    return {
        title: items if title == _SAID else list(map(defused, items))
        for title, items in sections.items()
        if items
    }


def _test_results(work: Work) -> list[str]:
    """Every run comes before any name, so that a long list of names crowds out no run."""
    runs, names = [], []
    for result in work.red[::-1] + [result for result in work.results[::-1] if result["passed"]]:
        parts = [f"{'passed' if result['passed'] else 'FAILED'}: `{result['command']}`", result["summary"]]
        parts += [f"output: sift retrieve {result['key']}"] if result.get("key") else []
        runs.append("; ".join(filter(None, parts)))
        names += [f"failing: {name}" for name in result["failing"]]
        if result["unnamed"]:
            names.append(f"failing: {result['unnamed']} more, named in the output")
    return runs + list(dict.fromkeys(names))


def _parts(sections: dict[str, list[str]]) -> list[str]:
    return ["\n".join([f"## {title}", *(f"- {item}" for item in items)]) for title, items in sections.items()]


def _render(sections: dict[str, list[str]], ending: str) -> str:
    return "\n\n".join(filter(None, [_HEAD, *_parts(sections), ending]))


def _size(items: list[str]) -> int:
    return sum(len(item) + len("\n- ") for item in items)


def _fitted(sections: dict[str, list[str]], room: int) -> dict[str, list[str]]:
    fitted = {
        title: _fit(title, items, _SHARES[title]) for title, items in sections.items() if title != _SAID
    }
    # What can't be looked up in the project has first call on spare room.
    for title in sorted(sections, key=lambda title: title not in (_SAID, _DECISIONS, _TESTS)):
        others = sum(_size(items) for other, items in fitted.items() if other != title)
        fitted[title] = _fit(title, sections[title], room - others)
    return {title: fitted[title] for title in sections}


def _fit(title: str, items: list[str], room: int) -> list[str]:
    if _size(items) <= room:
        return items
    more = "[... {} more]"
    room -= _size([more.format(len(items))])
    if title == _SAID:
        kept = excerpts(items, room)
    else:
        kept, order = [], -1 if title in _NEWEST_LAST else 1
        for item in items[::order]:
            item = brief(item, _LONGEST_ITEM if kept else room - _size([""]))
            if (room := room - _size([item])) < 0:
                break
            kept.append(item)
        kept = kept[::order]
    return kept if len(kept) == len(items) else [*kept, more.format(len(items) - len(kept))]
