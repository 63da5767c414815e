"""The raters' agreement as a section of a page, and as a spreadsheet."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from ..formats.sheet import SheetRow, spreadsheet_bytes
from ..reports.charts import bar_chart
from ..reports.page import Markup, estimate, table, tag
from .agreement import METRICS, Agreement, Estimate, Scores
from .panel import Panel

FILE = "raters.csv"
_HEADINGS = ("Spearman", "MAE", "Accuracy", "Error rate", "Omission rate")


def raters_section(panel: Panel, agreement: Agreement) -> Iterator[Markup]:
    """Make the dragon and lion dance paper's Table II, with the raters' own agreement as the ceiling."""
    alpha = f"{panel.alpha():.3f}" if np.isfinite(panel.alpha()) else "undefined, as all the ratings are equal"
    yield tag("h2", "Against the raters (Table II)")
    yield tag(
        "p",
        f"{len(panel.raters)} raters; {panel.shared.sum()} takes have two or more ratings. Krippendorff's alpha is "
        f"{alpha}. Each rater is held against the mean of the others, and each method against those same means. The "
        "average rater is the ceiling: a method that reaches it agrees with the panel as well as its members do.",
    )
    yield _table(agreement.metrics, "")
    yield tag(
        "p",
        f"A rating under {panel.pass_mark:g} calls a take faulty. Accuracy is the share on the same side of that mark. "
        "The error rate is the share of sound takes that were failed, and the omission rate the share of faulty takes "
        "that were passed. Spearman is the mean over the actions. MAE needs the raters' own scale. Brackets are 95% "
        "intervals from resampling the dancers, with the raters taken as given.",
    )
    if shown := {name: each["spearman"] for name, each in agreement.metrics.items() if "spearman" in each}:
        bars, intervals = {name: each.value for name, each in shown.items()}, {n: e[1:] for n, e in shown.items()}
        yield bar_chart("Rank correlation with the other raters", bars, intervals, top=1, axis="Spearman")
    if agreement.gaps:
        yield from (tag("h3", "Each method minus the average rater"), _table(agreement.gaps, "+"))


def raters_spreadsheet(agreement: Agreement) -> bytes:
    """Make `FILE`, with a row for each figure."""
    gaps = {f"{name} minus the average rater": each for name, each in agreement.gaps.items()}
    rows = ([who, name, *found] for who, each in (agreement.metrics | gaps).items() for name, found in each.items())
    return spreadsheet_bytes([["who", "figure", "value", "low", "high"], *rows])


def ratings_spreadsheet(rows: Sequence[SheetRow], panel: Panel, methods: Mapping[str, Scores]) -> bytes:
    """List what each rater and each method gave each of the panel's takes, from which every figure follows."""
    given = np.column_stack([panel.ratings, *(each.values.mean(axis=0) for each in methods.values())]).tolist()
    lines = (
        [row.file.name, row.dancer, row.action, *(None if np.isnan(cell) else cell for cell in cells)]
        for row, cells in zip(rows, given, strict=True)
    )
    return spreadsheet_bytes([["take", "dancer", "action", *panel.raters, *methods], *lines])


def _table(metrics: Mapping[str, Mapping[str, Estimate]], sign: str) -> Markup:
    rows = (
        [who, *(estimate(*each[n], sign=sign) if n in each else "" for n in METRICS)] for who, each in metrics.items()
    )
    return table(["", *_HEADINGS], rows)
