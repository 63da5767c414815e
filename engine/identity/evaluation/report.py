"""The results of an evaluation, as rows for programs and as a page for people."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from ...formats.sheet import spreadsheet_bytes
from ...reports.charts import bar_chart, heat_map
from ...reports.page import Markup, page_bytes, table, tag
from ..paper import FEATURE_JOINTS, feature_kind
from .metrics import MethodResult

_MAX_HEAT_MAP_DANCERS = 100
_BIN_KEYS = ("low", "high", "answers", "claimed", "right")


def metrics_row(result: MethodResult) -> dict[str, Any]:
    """Return a result's single numbers as a JSON row, with None where one was not measured."""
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


def details_row(result: MethodResult) -> dict[str, Any]:
    """Return the tables behind a result's charts, as a JSON row."""
    rows = zip(result.dancers, result.probabilities.tolist(), strict=True)
    details: dict[str, Any] = {
        "probabilities": {
            dancer: dict(zip(result.dancers, row, strict=True)) for dancer, row in rows if np.isfinite(row).all()
        },
        "calibration": [dict(zip(_BIN_KEYS, each, strict=True)) for each in result.calibration],
    }
    if result.importance is not None:
        details["importance"] = dict(zip(_joints(result.importance), result.importance.T.tolist(), strict=True))
    return details


def identity_report(results: Sequence[MethodResult], protocol: str) -> dict[str, bytes]:
    """Make index.html and figures.csv. `protocol` is a paragraph on how the methods were tested."""
    rows = [metrics_row(result) for result in results]
    figures = spreadsheet_bytes([list(rows[0]), *(list(row.values()) for row in rows)])
    blocks = [tag("p", protocol)]
    for group in dict.fromkeys(result.group for result in results):
        blocks += _group_section([result for result in results if result.group == group])
    return {"index.html": page_bytes("Who is dancing?", *blocks), "figures.csv": figures}


def _group_section(results: Sequence[MethodResult]) -> Iterator[Markup]:
    first = results[0]
    yield tag("h2", f"{first.group.capitalize()}: {len(first.dancers)} dancers, {first.splits} splits")
    bars = {result.method: result.accuracy for result in results} | {"chance": 1 / len(first.dancers)}
    yield bar_chart("Accuracy, with 95% intervals", bars, {result.method: result.interval for result in results})
    for result in results:
        if not result.is_baseline:
            yield from _method_section(result)


def _method_section(result: MethodResult) -> Iterator[Markup]:
    yield tag("h3", f"Method: {result.method}")
    if strangers := result.strangers:
        yield tag(
            "p",
            f"With a quarter of the people held out, {strangers.turned_away:.1%} of their takes were called unknown, "
            f"and {strangers.let_in:.1%} of the others' takes known (AUC {strangers.auc:.3f}).",
        )
    rows = (
        [f"{low:.0%} to {high:.0%}", count, f"{confidence:.1%}", f"{accuracy:.1%}"]
        for low, high, count, confidence, accuracy in result.calibration
    )
    yield table(["Probability given", "Answers", "Mean probability", "Right"], rows)
    if len(result.dancers) <= _MAX_HEAT_MAP_DANCERS:
        title = "Mean probability of each dancer (column), by who really danced (row)"
        yield heat_map(title, result.probabilities, result.dancers, result.dancers)
    if result.importance is not None:
        joints, seconds = _joints(result.importance), [f"{second + 1} s" for second in range(len(result.importance))]
        yield heat_map("Importance by joint and second, in percent", 100 * result.importance.T, joints, seconds, 1)
        yield bar_chart("Importance by joint", dict(zip(joints, result.importance.sum(axis=0), strict=True)))


def _joints(importance: np.ndarray) -> tuple[str, ...]:
    return FEATURE_JOINTS[feature_kind(importance)]
