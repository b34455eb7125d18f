"""The types other than logs, under their own names: a start, a maker of items, the needle and an end."""

import json

from words import NEEDLE, NOUNS, VERBS, sentence, source_path, word

_ANSWER = f"The {NEEDLE} order was refused because its tariff had expired."


def _order(rng, number):
    return {
        "id": number,
        "customer": word(rng.randrange(5000)).title(),
        "item": rng.choice(NOUNS),
        "status": rng.choice(("paid", "paid", "shipped", "open")),
        "total": rng.randrange(10**5) / 100,
        "placed": f"2026-{rng.randint(1, 12):02}-{rng.randint(1, 28):02}",
    }


def _record(rng, number):
    return (
        json.dumps(_order(rng, number) | {"address": {"city": word(rng.randrange(90)), "floor": 2}}) + ",\n"
    )


def _element(order):
    cells = "".join(f"    <{key}>{value}</{key}>\n" for key, value in order.items())
    return f"  <order>\n{cells}  </order>\n"


def _statement(rng):
    function = f"{rng.choice(VERBS)}_{word(rng.randrange(900))}"
    return f"{rng.choice(NOUNS)} = {function}({rng.choice(NOUNS)}, {rng.randrange(99)})"


def _changed_file(rng, number):
    path = source_path(number)
    parts = [f"diff --git a/{path} b/{path}\nindex 3b18e51..a04c2f7 100644\n--- a/{path}\n+++ b/{path}\n"]
    for start in range(10, 10 + 40 * rng.randint(1, 4), 40):
        parts.append(f"@@ -{start},7 +{start},7 @@ def {word(start)}():\n")
        parts += [f"{sign}    {_statement(rng)}\n" for sign in "   -+   "]
    return "".join(parts)


def _hits(rng, number):
    lines = sorted(rng.sample(range(1, 900), rng.randint(1, 9)))
    return "".join(f"{source_path(number)}:{line}:    {_statement(rng)}\n" for line in lines)


def _function(rng, number):
    body = "".join(f"    {_statement(rng)}\n" for _ in range(rng.randint(3, 25)))
    signature = f"def {word(number)}_{rng.choice(NOUNS)}(order, limit=10):"
    return f'{signature}\n    """{sentence(rng)}"""\n{body}    return order\n\n\n'


def _paragraph(rng):
    return " ".join(sentence(rng) for _ in range(rng.randint(2, 6)))


def _prose(rng, number):
    return f"## {word(number).title()}\n\n" * (number % 5 == 0) + _paragraph(rng) + "\n\n"


def _section(rng, number):
    link = f'<a class="ref" href="/{word(number)}">{rng.choice(NOUNS)}</a>'
    return f'<h2>{word(number).title()}</h2>\n<div class="text"><p>{_paragraph(rng)} See {link}.</p></div>\n'


def _settings(rng, number):
    keys = "".join(f"# {sentence(rng)}\n{name} = {rng.randrange(999)}\n" for name in rng.sample(NOUNS, 4))
    return f"[{word(number)}]\n{keys}\n"


def _part(rng, number):
    if number % 2:
        return f"$ git diff {source_path(number)}\n{_changed_file(rng, number)}"
    orders = json.dumps([_order(rng, at) for at in range(12)], indent=2)
    return f"$ cat {word(number)}.json\n{orders}\n"


_HUNK = (
    f"--- a/tariff.py\n+++ b/tariff.py\n@@ -1,2 +1,2 @@\n import os\n-refused = None\n+refused = '{NEEDLE}'\n"
)
_DIFF = f"diff --git a/tariff.py b/tariff.py\nindex 3b18e51..a04c2f7 100644\n{_HUNK}"
_LAST = '"status": "refused", "total": 1.5, "placed": "2026-01-01", "address": {"city": "baba", "floor": 2}}'

KINDS = {
    "json": (
        '{"orders": [\n',
        _record,
        f'{{"id": 999999, "customer": "Baba", "item": "{NEEDLE}", {_LAST},\n',
        f'{{"id": 0, "customer": "Baba", "item": "shelf", {_LAST}]}}\n',
    ),
    "table": (
        "id,customer,item,status,total,placed\n",
        lambda rng, number: ",".join(map(str, _order(rng, number).values())) + "\n",
        f"999999,Baba,{NEEDLE},refused,1.5,2026-01-01\n",
        "",
    ),
    "xml": (
        '<?xml version="1.0"?>\n<orders>\n',
        lambda rng, number: _element(_order(rng, number)),
        _element({"id": 999999, "customer": "Baba", "item": NEEDLE, "status": "refused", "total": 1.5}),
        "</orders>\n",
    ),
    "diff": ("", _changed_file, _DIFF, ""),
    "search": ("", _hits, f"src/tariff.py:7:    refused = '{NEEDLE}'\n", ""),
    "code": (
        "import os\nfrom decimal import Decimal\n\n\n",
        _function,
        f'def refuse_{NEEDLE}(order):\n    """{_ANSWER}"""\n    return None\n\n\n',
        "",
    ),
    "text": ("# The depot's handbook\n\n", _prose, f"{_ANSWER}\n\n", ""),
    "html": (
        "<!DOCTYPE html>\n<html><head><title>Handbook</title><script>var seen = 1;</script></head>\n"
        '<body><nav><a href="/">Home</a></nav><article>\n',
        _section,
        f'<div class="text"><p>{_ANSWER}</p></div>\n',
        "</article><footer>All rights reserved.</footer></body></html>\n",
    ),
    "config": ("", _settings, f"[{NEEDLE}]\n# {_ANSWER}\nrefused = true\n\n", ""),
    "listing": ("", lambda _, number: f"./{source_path(number)}\n", f"./src/order/{NEEDLE}.py\n", ""),
    "mixed": ("", _part, f"$ git diff tariff.py\n{_DIFF}", ""),
}
