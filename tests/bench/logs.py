"""Kinds of log: a start, a maker of routine lines, the needle and an end."""

import random
import string

from words import NEEDLE, NOUNS, TAG, VERBS, source_path, word


def _clock(number):
    return f"{number // 360_000 % 24:02}:{number // 6000 % 60:02}:{number // 100 % 60:02}"


def _request(rng, number):
    target = f"/v2/{rng.choice(NOUNS)}s/{rng.randrange(10**6)}"
    status = rng.choice((200, 200, 200, 200, 201, 204, 304))
    return (
        f"2026-05-04 {_clock(number)},{number % 100:02}0 INFO [web-{rng.randrange(8)}] "
        f"{rng.choice(('GET', 'GET', 'POST', 'PUT'))} {target} {status} {rng.randrange(2, 400)}ms "
        f"id={rng.getrandbits(64):016x} tenant={TAG}\n"
    )


def _test(rng, number):
    name = f"test_{rng.choice(NOUNS)}_{rng.choice(VERBS)}_{word(number)}_{TAG}"
    return (
        f"tests/test_{word(number // 60)}.py::{name} PASSED{' ' * rng.randrange(1, 9)}[{number % 100:3}%]\n"
    )


def _step(rng, number):
    name = f"{word(number)}-{TAG}"
    text = rng.choice(
        (
            f"\x1b[1m\x1b[32m   Compiling\x1b[0m {name} v0.{rng.randrange(30)}.{rng.randrange(9)}",
            f"\x1b[1m\x1b[32m  Downloaded\x1b[0m {name} ({rng.randrange(900)}.{rng.randrange(9)} KB)",
            f"  \x1b[32m✓\x1b[39m \x1b[2m{rng.choice(VERBS)} the {name} ({rng.randrange(300)} ms)\x1b[22m",
            f"\x1b[36m[{number}/9000000]\x1b[0m Copying {source_path(number)} for {TAG}",
        )
    )
    return f"2026-05-04T{_clock(number)}.{rng.randrange(10**7):07}Z {text}\n"


def _session(rng, number):
    ids = ["".join(rng.choices(_BASE62, k=size)) for size in (22, 11)]
    return (
        f"2026-05-04T{_clock(number)}Z INFO req={ids[0]} user={word(rng.randrange(10**5))} "
        f"GET /v2/{rng.choice(NOUNS)}/{ids[1]} status={rng.choice((200, 200, 304))} tenant={TAG}\n"
    )


def _event(rng, number):
    """One of 300 wordings, some far commoner than others."""
    wording = _WORDINGS[int(len(_WORDINGS) * rng.random() ** 3)]
    text = wording.format(n=rng.randrange(9999), name=word(rng.randrange(10**5)), id=rng.getrandbits(32))
    return f"2026-05-04 {_clock(number)} {rng.choice(('INFO', 'DEBUG'))} [{rng.choice(NOUNS)}] {text}\n"


def _troubled(rng, number):
    """The same from many classes, with complaints among them, and now and then an error with its trace."""
    place = f"com.shop.{rng.choice(NOUNS)}.{rng.choice(VERBS).title()}Service"
    line = _event(rng, number).replace("] ", f"] {place:<44}: ", 1)
    if (luck := rng.random()) > 0.05:
        return line
    if luck > 0.003:
        return line[:-1] + rng.choice((" failed\n", " after an error\n", ", cannot retry\n"))
    frames = [f"\tat {place}.{rng.choice(VERBS)}(Service.java:{rng.randrange(400)})\n" for _ in range(20)]
    return f"{line[:20]}ERROR {line[20:].partition(' ')[2]}java.io.IOException: closed\n{''.join(frames)}"


_BASE62 = string.ascii_letters + string.digits
_PARTS = [*NOUNS, *VERBS, *["{n}", "{name}", "id={id:08x}", "in {n}ms"] * 3]
_WORDINGS = [" ".join(random.Random(seed).choices(_PARTS, k=4 + seed % 6)) for seed in range(300)]
_RUNNER = "2026-05-04T12:00:00.0000000Z "

KINDS = {
    "server log": (
        "2026-05-04 00:00:00,000 INFO [main] listening on port 8080\n",
        _request,
        f"2026-05-04 12:00:00,000 ERROR [web-3] POST /v2/orders 500 31ms: no tariff for {NEEDLE}\n"
        'Traceback (most recent call last):\n  File "shop/orders.py", line 88, in create\n'
        f"    rate = TARIFFS[kind]\nKeyError: '{NEEDLE}'\n",
        "2026-05-04 23:59:59,000 INFO [main] stopped\n",
    ),
    "test log": (
        "$ pytest -v\n=================== test session starts ===================\n",
        _test,
        f"tests/test_orders.py::test_{NEEDLE}_is_accepted FAILED [ 50%]\n",
        "======================== FAILURES =========================\n"
        "    def test_is_accepted():\n>       assert submit(order).status == 201\n"
        "E       assert 422 == 201\n\ntests/test_orders.py:41: AssertionError\n"
        "================ 1 failed, the rest passed in 9.51s ================\n",
    ),
    "CI log": (
        f"{_RUNNER}##[group]Run make ci\n{_RUNNER}\x1b[36;1mmake ci\x1b[0m\n{_RUNNER}##[endgroup]\n",
        _step,
        f"{_RUNNER}\x1b[1m\x1b[31merror[E0425]\x1b[0m: cannot find value `{NEEDLE}` in this scope\n"
        f"{_RUNNER}  --> src/orders.rs:41:9\n",
        f"{_RUNNER}make: *** [Makefile:12: ci] Error 1\n"
        f"{_RUNNER}##[error]Process completed with exit code 2.\n",
    ),
}
_START, _, _CRASH, _END = KINDS["server log"]
_SERVICES = {"log with ids": _session, "varied log": _event, "troubled log": _troubled}
KINDS |= {kind: (_START, maker, _CRASH, _END) for kind, maker in _SERVICES.items()}
