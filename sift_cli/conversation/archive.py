"""Store all that a digest replaces: each text under its own key, and the whole of them under one."""

from __future__ import annotations

from sift_cli.conversation.arguments import as_text
from sift_cli.conversation.passages import CALLS, PROMPT, RESULTS, Passage
from sift_cli.core.storage import Stash
from sift_cli.engine.strings import to_intake


class Archive:
    """`key` is that of the whole, in which a heading with its own key comes before each text."""

    def __init__(self, passages: list[Passage], stash: Stash) -> None:
        self._stash = stash
        self.keys: dict[Passage, str] = {}
        self.all_keys: list[str] = []
        sections = []
        for passage, key in zip(passages, self._put([each.text for each in passages]), strict=True):
            self.keys[passage] = key
            attached = self._put([as_text(each) for each in passage.attachments])
            rows = [f"=== {_title(passage)} {marker(key)}".rstrip(), passage.text]
            sections.append("\n".join([*rows, *(f"=== attachment {marker(each)}" for each in attached), ""]))
        [self.key] = self._put(["".join(sections)])

    def _put(self, texts: list[str]) -> list[str]:
        def put(text: str) -> str:
            return self._stash.put(to_intake(text)) if text else ""

        distinct = list(dict.fromkeys(texts))
        if self._stash.parallel_calls == 1 or len(distinct) < 2:
            keys = dict(zip(distinct, map(put, distinct), strict=True))
        else:
            from concurrent.futures import ThreadPoolExecutor

            with ThreadPoolExecutor(self._stash.parallel_calls) as pool:
                keys = dict(zip(distinct, pool.map(put, distinct), strict=True))
        self.all_keys += filter(None, keys.values())
        return [keys[text] for text in texts]


def marker(key: str) -> str:
    return f"«stash:{key}»" if key else ""


def _title(passage: Passage) -> str:
    tool = " ".join(passage.call.tool.split()) if passage.call else ""
    if passage.kind in CALLS:
        return f"call of {tool}"
    if passage.kind in RESULTS:
        return f"{'error from' if passage.failed else 'result of'} {tool}"
    return "user" if passage.kind == PROMPT else "assistant"
