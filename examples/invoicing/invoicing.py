"""A small billing library with one bug, which examples/build.log shows."""

from datetime import date, timedelta
from decimal import Decimal

CENT = Decimal("0.01")
VAT = {"DE": 19, "DK": 25, "ES": 21, "FR": 20, "IE": 23, "IT": 22, "LU": 17, "NL": 21}


def vat(net: Decimal, country: str) -> Decimal:
    """The tax on an amount. Half a cent rounds up."""
    return (net * VAT[country] / 100).quantize(CENT)


def instalments(total: Decimal, count: int) -> list[Decimal]:
    """Equal parts, with the odd cents in the first ones."""
    each, odd = divmod(int(total / CENT), count)
    return [(each + (index < odd)) * CENT for index in range(count)]


def due_date(issued: date, days: int) -> date:
    """The end of the term, or the Monday after it."""
    due = issued + timedelta(days)
    return due + timedelta(7 - due.weekday()) if due.weekday() > 4 else due
