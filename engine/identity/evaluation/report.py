"""The results of an evaluation, as rows for programs and as a page for people."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from ...formats.sheet import spreadsheet_bytes
from ...reports.charts import bar_chart, heat_map
from ...reports.page import Markup, estimate, page_bytes, table, tag
from ...reports.provenance import Provenance, provenance_block
from ..paper import FEATURE_JOINTS, feature_kind
from .metrics import MethodResult

FILES = ("index.html", "figures.csv", "predictions.csv")
_BASELINES = (
    "Build, position, one still frame and the tracker's jitter show no dancing, and a method that does no better may "
    "owe its accuracy to them. Movement without posture is the default method, once every take has been shifted to one "
    "median pose. Brackets and whiskers are 95% intervals."
)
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
        "splits": len(result.held_out),
        "takes": result.takes,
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


def identity_report(
    results: Sequence[MethodResult], takes: Mapping[str, Sequence[str]], protocol: str, made: Provenance
) -> dict[str, bytes]:
    """Make the `FILES`. `takes` names each group's, and `protocol` is a paragraph on how the methods were tested."""
    rows = [metrics_row(result) for result in results]
    figures = spreadsheet_bytes([list(rows[0]), *(list(row.values()) for row in rows)])
    groups = {group: [result for result in results if result.group == group] for group in takes}
    blocks = [tag("p", protocol), tag("h2", "Accuracy"), _accuracy_table(groups), tag("p", _BASELINES)]
    blocks += [block for each in groups.values() for block in _group_section(each)]
    page = page_bytes("Who is dancing?", *blocks, provenance_block(made))
    return dict(zip(FILES, (page, figures, spreadsheet_bytes(_prediction_rows(results, takes))), strict=True))


def _accuracy_table(groups: Mapping[str, Sequence[MethodResult]]) -> Markup:
    """Make the paper's Table 1, with our method and the baselines."""

    def cell(result: MethodResult) -> Markup:
        return estimate(result.accuracy, *result.interval, digits=1, kind="%")

    rows = [[each[0].method, *map(cell, each)] for each in zip(*groups.values(), strict=True)]
    counts = [len(results[0].dancers) for results in groups.values()]
    sizes = [["dancers", *counts], ["takes tested", *(results[0].takes for results in groups.values())]]
    return table(["Method", *groups], [*rows, ["chance", *(f"{1 / count:.1%}" for count in counts)], *sizes])


def _prediction_rows(results: Sequence[MethodResult], takes: Mapping[str, Sequence[str]]) -> Iterator[Sequence[object]]:
    yield ["group", "method", "split", "take", "dancer", "enrolled", "named", "probability", "of the dancer", "known"]
    for result in results:
        for number, split in enumerate(result.held_out, 1):
            for at, (take, truth, chances) in enumerate(
                zip(split.takes, split.truth, split.probabilities, strict=True)
            ):
                who = [takes[result.group][take], result.dancers[truth], int(split.enrolled[at])]
                said = [result.dancers[chances.argmax()], round(chances.max(), 5), round(chances[truth], 5)]
                known = None if result.is_baseline else int(split.margins[at] >= 0)
                yield [result.group, result.method, number, *who, *said, known]


def _group_section(results: Sequence[MethodResult]) -> Iterator[Markup]:
    first = results[0]
    name = first.group[:1].upper() + first.group[1:]
    yield tag("h2", f"{name}: {len(first.dancers)} dancers, {len(first.held_out)} splits")
    bars = {result.method: result.accuracy for result in results} | {"chance": 1 / len(first.dancers)}
    intervals = {result.method: result.interval for result in results}
    yield bar_chart(
        "Accuracy, with 95% intervals", bars, intervals, top=1, axis="Share of held-out takes named rightly"
    )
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
        title = "Mean probability given to each dancer"
        yield heat_map(
            title, result.probabilities, result.dancers, result.dancers, axes=("Who danced", "Who was named")
        )
    if result.importance is not None:
        joints, seconds = _joints(result.importance), [f"{second + 1} s" for second in range(len(result.importance))]
        yield heat_map(
            "Importance by joint and second, in percent",
            100 * result.importance.T,
            joints,
            seconds,
            1,
            axes=("Joint", "Second"),
        )
        yield bar_chart(
            "Importance by joint",
            dict(zip(joints, result.importance.sum(axis=0), strict=True)),
            axis="Share of the splits' gain",
        )


def _joints(importance: np.ndarray) -> tuple[str, ...]:
    return FEATURE_JOINTS[feature_kind(importance)]
