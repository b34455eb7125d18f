"""The vocabulary of the generated inputs."""

NEEDLE = "zeppelin"
QUERY = f"why was the {NEEDLE} order refused"
TAG = "\0\0\0\0"  # stands for a word that differs between the copies of a text

NOUNS = (
    "account basket carrier customer depot discount invoice ledger order parcel payment quote receipt "
    "refund route schedule shelf shipment supplier tariff ticket token vendor voucher warehouse window"
).split()
VERBS = (
    "accepts cancels checks counts delays holds lists loads merges moves prices sends splits stores".split()
)
_SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstv" for vowel in "aeiou"]


def word(number):
    """A different word for each number, of four letters or more and with no digit."""
    letters = ""
    while number or len(letters) < 4:
        number, at = divmod(number, len(_SYLLABLES))
        letters += _SYLLABLES[at]
    return letters


def sentence(rng):
    first, second, third = rng.sample(NOUNS, 3)
    name, verb, days = word(rng.randrange(200_000)).title(), rng.choice(VERBS), rng.randrange(90)
    return f"The {first} of {name} {verb} each {second} before the {third} is {days} days old."


def source_path(number):
    return f"src/{NOUNS[number // 40 % len(NOUNS)]}/{word(number // 8)}/{word(number)}.py"
