"""What tokens cost, by model. The one table behind every estimate and every decision to compact."""

from __future__ import annotations

from collections import namedtuple

from sift_cli.core.errors import SiftError
from sift_cli.core.patterns import lazy
from sift_cli.settings import Settings

# The unit is the price of rereading one cached token.
Prices = namedtuple("Prices", "cached uncached write output")
# Multiples of the price of plain input, and the seconds for which an unused cache is sure to last.
_Terms = namedtuple("_Terms", "read write output lifetime")

HOUR = 3600
_CLAUDE_LIFETIME = 300
_HOUR_WRITE = 2.0  # what Claude's cache costs if it is to last an hour instead

# A family, the version from which the row holds, and its terms. The first row that fits decides.
_TABLE = (
    ("fable", (5, 1), _Terms(0.025, 1.25, 5, _CLAUDE_LIFETIME)),
    ("opus", (5, 5), _Terms(0.05, 1.25, 5, _CLAUDE_LIFETIME)),
    ("sonnet", (5, 5), _Terms(0.05, 1.25, 5, _CLAUDE_LIFETIME)),
    ("claude", (0, 0), _Terms(0.1, 1.25, 5, _CLAUDE_LIFETIME)),
    ("gpt", (6, 1), _Terms(0.05, 1.25, 8, 1800)),
    ("gpt", (5, 6), _Terms(0.1, 1.25, 8, 1800)),
    ("gpt", (0, 0), _Terms(0.1, 1, 8, 1800)),
    ("gemini", (4, 0), _Terms(0.05, 1, 8, HOUR)),
    ("gemini", (0, 0), _Terms(0.1, 1, 8, HOUR)),
)
_UNKNOWN = _Terms(0.1, 1.25, 5, HOUR)
# Not a date, as in `claude-sonnet-4-20250514`.
_VERSION = lazy(r"[-_ ]?(\d{1,2})(?!\d)(?:[-.](\d{1,2})(?!\d))?")


def _terms(model: str) -> _Terms:
    for family, since, terms in _TABLE:
        _, found, rest = model.lower().partition(family)
        version = _VERSION.match(rest)
        if found and ((int(version[1]), int(version[2] or 0)) if version else (0, 0)) >= since:
            return terms
    return _UNKNOWN


def prices_for(model: str, settings: Settings, cache_seconds: int | None = None) -> Prices:
    """`cache_seconds` is the lifetime that a request asks for, if it asks for one."""
    terms = _terms(model)
    for_an_hour = terms.lifetime == _CLAUDE_LIFETIME and (cache_seconds or 0) >= HOUR
    listed = (terms.read, 1, _HOUR_WRITE if for_an_hour else terms.write, terms.output)
    ratios = []
    for name, price in zip(Prices._fields, listed, strict=True):
        given = settings.number(f"compact.price.{name}")
        ratios.append(price / terms.read if given is None else given)
    if not ratios[0]:
        raise SiftError("compact.price.cached must be more than 0: it is the unit of the estimate")
    return Prices(*(ratio / ratios[0] for ratio in ratios))


def cache_lifetime(model: str) -> int:
    """The seconds of silence after which the provider has probably dropped the cache."""
    return int(_terms(model).lifetime)
