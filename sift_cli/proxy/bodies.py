"""Shorten one body for the proxy. This runs on a thread, or for a large body in a worker process."""

from __future__ import annotations

from typing import NamedTuple

from sift_cli.conversation.history import History
from sift_cli.conversation.prices import prices_for
from sift_cli.core import faults
from sift_cli.core.errors import SiftError
from sift_cli.core.options import Options
from sift_cli.proxy import chains
from sift_cli.proxy.config import Config
from sift_cli.proxy.misses import Fingerprint, fingerprint
from sift_cli.proxy.routes import Endpoint
from sift_cli.requests import apis, asking
from sift_cli.requests.apis.base import string
from sift_cli.requests.editing import Document
from sift_cli.requests.retrievals import Answers
from sift_cli.requests.rewrite import Mode
from sift_cli.requests.shortening import Plan, plan_request, planned_body
from sift_cli.settings import Settings
from sift_cli.stash import open_stash

# Google wraps the request when it counts tokens, and for a login.
_WRAPPERS = ("generateContentRequest", "request")


class Outgoing(NamedTuple):
    body: bytes | None = None  # None to send what came
    fingerprint: Fingerprint | None = None
    model: str = ""
    tokens_saved: int = 0
    compacted: bool = False
    problem: str | None = None
    link: chains.Link | None = None  # if the provider may keep this request, and it knows of keys


class Shortener:
    def __init__(self, config: Config) -> None:
        self.stash = open_stash(config.stash_dir)
        self._config = config
        self._settings = Settings()
        self._options = Options(budget=self._settings.budget(config.budget))
        # A mistake in a setting should stop the start, not spoil every request.
        for key in ("exclude.commands", "exclude.tools"):
            self._settings.words(key)
        if config.compact:
            for key in ("compact.allow", "compact.minimum", "compact.grace"):
                self._settings.number(key)
            prices_for("", self._settings)

    def shorten(self, endpoint: Endpoint, body: bytes) -> Outgoing:
        try:
            document = Document(body)
        except (SiftError, RecursionError):
            return Outgoing()  # the provider says what is wrong with it
        try:
            return self._shorten(endpoint, document) if isinstance(document.value, dict) else Outgoing()
        except Exception as error:
            faults.tolerate(error)
            return Outgoing()

    def _shorten(self, endpoint: Endpoint, document: Document) -> Outgoing:
        model = endpoint.model or string(document.value, "model")
        for key in _WRAPPERS:
            if endpoint.format == "gemini" and isinstance(document.value.get(key), dict):
                document.enter(key)
        history = apis.read(document.value, endpoint.format, model)
        link = chains.follow(document.value, history, self.stash) if history.format == "responses" else None
        mode = Mode(
            compact=self._config.compact,
            remembers=not endpoint.counts_tokens,
            lossless=not asking.is_possible(history),
            answers=Answers(self.stash, history, endpoint.session, link.keys if link else ()),
        )
        as_written = fingerprint(history, document.value)
        plan = self._plan(history, mode)
        if link:
            link = link._replace(keys=sorted({*link.keys, *plan.keys}))
        return Outgoing(
            body=planned_body(document, history, plan, mode) if plan.changes else None,
            fingerprint=as_written,
            model=history.model,
            tokens_saved=plan.tokens_saved,
            compacted=plan.compacted,
            problem=plan.problem,
            link=link if link and link.keys and document.value.get("store") is not False else None,
        )

    def _plan(self, history: History, mode: Mode) -> Plan:
        try:
            return plan_request(history, self.stash, self._options, self._settings, mode)
        except Exception as error:
            faults.tolerate(error)
        # A bug with the new results must not change the old ones: repeat those, and make nothing new.
        mode = mode._replace(keep_recent=history.turns, lossless=True)
        return plan_request(history, self.stash, self._options, self._settings, mode)
