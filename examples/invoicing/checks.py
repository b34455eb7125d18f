"""One of these fails, on purpose. To record examples/build.log, in this folder:

COLUMNS=80 sh -xc 'pytest -v --no-header checks.py' > ../build.log 2>&1
"""

from datetime import date
from decimal import Decimal

import pytest
from invoicing import VAT, due_date, instalments, vat

AMOUNTS = ["0.00", "0.01", "0.99", "4.20", "19.99", "100.00", "249.95", "1200.00", "8431.07", "99999.99"]


@pytest.mark.parametrize("net", AMOUNTS)
@pytest.mark.parametrize("country", VAT)
def test_vat_is_within_half_a_cent(country: str, net: str) -> None:
    assert abs(vat(Decimal(net), country) - Decimal(net) * VAT[country] / 100) <= Decimal("0.005")


def test_half_a_cent_rounds_up() -> None:
    assert vat(Decimal("10.50"), "NL") == Decimal("2.21")


@pytest.mark.parametrize("total", AMOUNTS)
@pytest.mark.parametrize("count", range(1, 13))
def test_instalments_add_up(count: int, total: str) -> None:
    assert sum(instalments(Decimal(total), count)) == Decimal(total)


@pytest.mark.parametrize("days", [7, 14, 30, 60, 90])
@pytest.mark.parametrize("issued", [f"2026-03-{day:02}" for day in range(1, 32)])
def test_due_on_a_weekday(issued: str, days: int) -> None:
    assert due_date(date.fromisoformat(issued), days).weekday() < 5
