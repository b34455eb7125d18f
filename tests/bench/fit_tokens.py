"""Fit `core/letter_costs.py`: what the quick token estimate misses in other languages and in random text.

    python tests/bench/fit_tokens.py

The text is this machine's translated messages (`/usr/share/locale`), the fixtures, Python's own library and
random letters. Every third catalogue is held out, and the report is on those.
"""

import gettext
import random
import string
import sysconfig
import textwrap
import unicodedata
from collections import Counter, defaultdict
from pathlib import Path

import numpy

from sift_cli.core import tokens

ROOT = Path(__file__).parent.parent.parent
PIECE, PIECES = 2500, 14  # characters, and pieces of each language
STEP = 0.05  # tokens; weights are rounded to this
SYMBOLS = (0x44, 0x45, 0x50, 0x51)  # the blocks of maths, and of Braille, with which programs draw plots
RIDGE = 2e-4
TOO_LOW = 4  # how much worse an estimate that is too low counts
count = tokens.exact("o200k_base")
IDEOGRAPHS = "".join(map(chr, [*range(0x3400, 0xA000), *range(0xAC00, 0xD7A4)]))
COMMON = "".join(sign for sign in IDEOGRAPHS if count(sign) == 1)


def pieces(text, most=PIECES):
    starts = range(0, len(text) - PIECE, max(PIECE, len(text) // most))
    return [text[at : at + PIECE] for at in starts]


def messages(files):
    found = []
    for file in files:
        try:
            with file.open("rb") as stream:
                catalogue = gettext.GNUTranslations(stream)._catalog
        except (OSError, ValueError, LookupError):
            continue
        # Without formats and options, they are closer to prose.
        found += [
            text
            for key, text in catalogue.items()
            if key and text != key and len(text) > 25 and "--" not in text
        ]
    random.Random(0).shuffle(found)
    return "\n".join(found[:3000])


def languages():
    for folder in sorted(Path("/usr/share/locale").glob("*/LC_MESSAGES")):
        files = [file for file in sorted(folder.glob("*.mo")) if not file.name.startswith(("iso", "xkey"))]
        held_out = files[2::3]
        yield (
            folder.parent.name,
            messages([file for file in files if file not in held_out]),
            messages(held_out),
        )


def other_texts():
    """These must stay as the quick estimate has them, or be learnt too."""
    files = [file for file in sorted((ROOT / "tests/fixtures").glob("*/*")) if file.suffix != ".view"]
    files += [*sorted(Path(sysconfig.get_path("stdlib")).glob("*.py")), *sorted((ROOT / "man").glob("*.md"))]
    yield from (piece for file in files for piece in pieces(file.read_text(errors="replace"), 3))
    seeded = random.Random(0)
    yield from ("".join(seeded.choices(IDEOGRAPHS, k=PIECE)) for _ in range(20))
    for letters in (
        string.ascii_lowercase,
        string.ascii_uppercase,
        string.ascii_letters,
        "ACGT",
        "".join(map(chr, range(0x430, 0x450))),
        "0123456789abcdef",
    ):
        for size in (3, 5, 8, 12, 60) * 2:
            yield " ".join("".join(seeded.choices(letters, k=size)) for _ in range(PIECE // size))


def fitted(texts):
    rows = [Counter(tokens.letter_features(text, COMMON)) for text in texts]
    totals = sum(rows, Counter())
    names = sorted(
        name for name, total in totals.items() if total >= (150 if len(name) == 1 else 400) or name[0] == "#"
    )
    real = numpy.array([count(text) for text in texts], float)
    features = numpy.array([[row[name] for name in names] for row in rows]) / real[:, None]
    wanted = 1 - numpy.array([tokens.estimate(text) for text in texts]) / real
    ridge = numpy.diag([RIDGE * (0.05 if name[0] == "#" else 30) for name in names])
    weight = numpy.ones(len(texts))
    for _ in range(8):
        weighted = features * weight[:, None]
        weights = numpy.linalg.solve(weighted.T @ features + ridge, weighted.T @ wanted)
        weight = numpy.where(features @ weights < wanted, TOO_LOW, 1)
    return dict(zip(names, weights, strict=True))


def unknown_scripts(weights):
    """A script with no translations is rare in the vocabulary too, so it costs what random letters do."""
    seeded = random.Random(0)
    for block in [*range(2, 0x5C), *range(0x140, 0x158)]:
        letters = [
            chr(code)
            for code in range(block << 7, block + 1 << 7)
            if unicodedata.category(chr(code))[0] in ("LS" if block in SYMBOLS else "L")
        ]
        if (f"#{block:x}" not in weights or block in SYMBOLS) and len(letters) > 20:
            text = " ".join("".join(seeded.choices(letters, k=5)) for _ in range(200))
            yield f"#{block:x}", (count(text) * 0.92 - tokens.estimate(text)) / 1000


def write(weights):
    steps = defaultdict(list)
    for name, weight in sorted(weights.items()):
        if step := round(weight / STEP):
            steps[step].append(ascii(name)[1:-1] if not name.isprintable() or max(name) > "\u052f" else name)
    lines = [
        '"""Tokens to add for a pair of letters (`_` is none), a letter, or a block.',
        "",
        "Generated by: python tests/bench/fit_tokens.py",
        '"""',
        "",
        "_NAMES = {",
    ]
    for step in sorted(steps):
        wrapped = textwrap.wrap(" ".join(steps[step]), 90)
        lines += [f"    {step * STEP:.2f}:", *(f'        "{line} "' for line in wrapped)]
        lines[-1] += ","
        if len(wrapped) == 1:
            lines[-2:] = [f"{lines[-2]} {lines[-1].strip()}"]
    lines += [
        "}  # fmt: skip",
        "COSTS = {name: cost for cost, names in _NAMES.items() for name in names.split()}",
        "",
    ]
    lines[-1:] = ["COMMON = (", *(f'    "{line}"' for line in textwrap.wrap(COMMON, 50)), ")", ""]
    (ROOT / "sift_cli/core/letter_costs.py").write_text("\n".join(lines), "utf-8")


def main():
    found = list(languages())
    weights = fitted([*(piece for _, text, _ in found for piece in pieces(text)), *other_texts()])
    write(weights | dict(unknown_scripts(weights)))
    held_out = {name: text[:30_000] for name, _, text in found if len(text) > 2 * PIECE}
    shares = {
        name: tokens.estimate(text) * tokens.correction(text) / count(text) for name, text in held_out.items()
    }
    print(f"Estimate over real count, on held-out catalogues of {len(shares)} languages:")
    print(" ".join(f"{name} {share:.2f}" for name, share in sorted(shares.items(), key=lambda item: item[1])))


if __name__ == "__main__":
    main()
