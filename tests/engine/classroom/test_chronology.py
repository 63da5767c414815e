from pathlib import Path

import pytest

from choreoscope.engine.classroom.chronology import in_date_order
from choreoscope.engine.formats.sheet import SheetRow


def order_of(*dates):
    rows = [SheetRow(Path(str(index)), "A", date=date) for index, date in enumerate(dates)]
    rows.insert(1, SheetRow(Path("other"), "B", date="?"))
    ordered = in_date_order(rows)
    assert [row.problem for row in ordered if row.dancer == "B"] == [""]
    return [None if row.problem else int(row.file.name) for row in ordered if row.dancer == "A"]


@pytest.mark.parametrize(
    ("dates", "order"),
    [
        (["2026-10-05", "2026-09-07"], [1, 0]),
        (["2026-10-05", "2026-09-07", "?", ""], [1, 0, 2, 3]),
        (["week 9", "week 10"], [0, 1]),
        (["5 Oct 2026", "7 Sep 2026"], [1, 0]),
        (["26/11/09", "26/09/07"], [1, 0]),
        (["26/09/07", "26/11/02"], [None, None]),
        (["07/09/2026", "02/11/2026"], [None, None]),
    ],
)
def test_the_latest_take_is_by_the_calendar_and_is_never_guessed(dates, order):
    assert order_of(*dates) == order
