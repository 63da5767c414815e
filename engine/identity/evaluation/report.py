"""The results of an evaluation, as rows for programs and as a page for people."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ...formats.sheet import spreadsheet_bytes
from ...reports.charts import bar_chart, heat_map
from ...reports.page import Markup, table, tag, write_page
from ...storage import write_atomically
from ..paper import FEATURE_JOINTS, kind_of
from .metrics import Result

_LARGEST_HEAT_MAP = 100


def metrics_row(result: Result) -> dict[str, Any]:
    """The single numbers, with None where one was not measured."""
    strangers = result.strangers
    return {
        "group": result.group,
        "method": result.method,
        "baseline": result.is_baseline,
        "dancers": len(result.dancers),
        "splits": result.splits,
        "chance": 1 / len(result.dancers),
        "accuracy": result.accuracy,
        "accuracy_low": result.interval[0],
        "accuracy_high": result.interval[1],
        "calibration_error": result.calibration_error,
        "strangers_turned_away": strangers and strangers.turned_away,
        "enrolled_let_in": strangers and strangers.let_in,
        "stranger_auc": strangers and strangers.auc,
    }


def details_row(result: Result) -> dict[str, Any]:
    """The tables behind the charts."""
    rows = zip(result.dancers, result.probabilities.tolist(), strict=True)
    details: dict[str, Any] = {
        "probabilities": {
            dancer: dict(zip(result.dancers, row, strict=True)) for dancer, row in rows if np.isfinite(row).all()
        },
        "calibration": [band._asdict() for band in result.bands],
    }
    if result.importance is not None:
        details["importance"] = dict(zip(_joints(result.importance), result.importance.T.tolist(), strict=True))
    return details


def write_report(results: Sequence[Result], protocol: str, folder: Path) -> None:
    """`index.html` and `figures.csv`."""
    rows = [metrics_row(result) for result in results]
    write_atomically(folder / "figures.csv", spreadsheet_bytes([list(rows[0]), *(list(row.values()) for row in rows)]))
    blocks = [tag("p", protocol)]
    for group in dict.fromkeys(result.group for result in results):
        blocks += _of_group([result for result in results if result.group == group])
    write_page(folder / "index.html", "Who is dancing?", *blocks)


def _of_group(results: Sequence[Result]) -> Iterator[Markup]:
    first = results[0]
    yield tag("h2", f"{first.group.capitalize()}: {len(first.dancers)} dancers, {first.splits} splits")
    bars = {result.method: result.accuracy for result in results} | {"chance": 1 / len(first.dancers)}
    yield bar_chart("Accuracy, with 95% intervals", bars, {result.method: result.interval for result in results})
    for result in results:
        if not result.is_baseline:
            yield from _of_method(result)


def _of_method(result: Result) -> Iterator[Markup]:
    yield tag("h3", f"Method: {result.method}")
    if strangers := result.strangers:
        yield tag(
            "p",
            f"With a quarter of the people held out, {strangers.turned_away:.1%} of their takes were called unknown, "
            f"and {strangers.let_in:.1%} of the others' takes known (AUC {strangers.auc:.3f}).",
        )
    yield table(
        ["Probability given", "Answers", "Mean probability", "Right"],
        (
            [f"{low:.0%} to {high:.0%}", count, f"{said:.1%}", f"{right:.1%}"]
            for low, high, count, said, right in result.bands
        ),
    )
    if len(result.dancers) <= _LARGEST_HEAT_MAP:
        title = "Mean probability of each dancer (column), by who really danced (row)"
        yield heat_map(title, result.probabilities, result.dancers, result.dancers)
    if result.importance is not None:
        joints, seconds = _joints(result.importance), [f"{second + 1} s" for second in range(len(result.importance))]
        yield heat_map("Importance by joint and second, in percent", 100 * result.importance.T, joints, seconds, 1)
        yield bar_chart("Importance by joint", dict(zip(joints, result.importance.sum(axis=0), strict=True)))


def _joints(importance: np.ndarray) -> tuple[str, ...]:
    return FEATURE_JOINTS[kind_of(importance)]
