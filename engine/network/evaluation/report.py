"""The comparison of designs as a page of tables and charts, and as spreadsheets."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from ...formats.sheet import spreadsheet_bytes
from ...raters.agreement import Scores, measure_agreement
from ...raters.panel import Panel
from ...raters.report import FILE as RATERS_FILE
from ...raters.report import raters_section, raters_spreadsheet
from ...reports.charts import bar_chart, heat_map, line_chart
from ...reports.page import Markup, estimate, page_bytes, table, tag
from ...reports.provenance import Provenance, provenance_block
from ..presets import FINE_TUNED
from .experiment import Experiment
from .metrics import Metric, confusion_matrix
from .paired import Difference

Metrics = Mapping[str, Mapping[str, Metric]]
"""By method, and then by name."""

_SECTIONS = {
    ("Naming the action", "Recall and F1 are means over the actions. Familiar takes are those not flagged as new."): {
        "accuracy": "Accuracy",
        "recall": "Recall",
        "f1": "F1",
        "familiar": "Familiar",
    },
    ("Scores", "On the sheet's scale. Spearman is the mean over the actions, so telling them apart earns nothing."): {
        "spearman": "Spearman",
        "rmse": "RMSE",
        "mae": "MAE",
        "within_uncertainty": "Within the stated uncertainty",
    },
    (
        "Agreement with the sheet",
        "A false alarm fails a take that the sheet passes. A missed fault does the reverse.",
    ): {
        "agreement": "Same side of the pass mark",
        "false_alarms": "False alarms",
        "missed_faults": "Missed faults",
    },
    (
        "Attention",
        "Faults found: a limb of a sound take is moved by a generated fault, of a kind also used in training. "
        "Gain: how far the score rises when one part is given a standard's aligned motion; the most attended part "
        "should gain the most. The map should lose its likeness when the weights are shuffled.",
    ): {
        "faults_found": "Faults found",
        "change_attended": "Gain, most attended part",
        "change_random": "Gain, another part",
        "best_repair": "It is the best repair",
        "scrambled_likeness": "Likeness after shuffling",
    },
    ("Evaluation time", "The median for one take, already read, on this computer."): {"milliseconds": "Milliseconds"},
}
_LABELS = {name: label for labels in _SECTIONS.values() for name, label in labels.items()}
_CURVES = {
    "accuracy": ("Accuracy (Fig. 7a)", "Share of takes"),
    "recall": ("Recall (Fig. 7b)", "Mean over the actions"),
    "f1": ("F1 (Fig. 7c)", "Mean over the actions"),
    "loss": ("Training loss (Fig. 8)", "Loss"),
    "rmse": ("RMSE (Fig. 9a)", "Points"),
    "mae": ("MAE (Fig. 9b)", "Points"),
    "spearman": ("Rank correlation with the sheet", "Spearman"),
    "agreement": ("Same side of the pass mark (Fig. 10a)", "Share of takes"),
    "milliseconds": ("Evaluation time (Fig. 10b)", "Milliseconds a take, in batches"),
}
"""Each curve's title, with the paper's figure, and the label of its axis."""
_MAX_CONFUSION_ACTIONS = 60


def network_report(
    experiment: Experiment, protocol: str, made: Provenance, panel: Panel | None = None
) -> dict[str, bytes]:
    """Make the page and its spreadsheets. `protocol` is a paragraph on how the methods were tested.

    `panel` holds several raters' ratings of the same takes.
    """
    metrics, truth = experiment.metrics, experiment.truth
    remark = " Figures are means over the seeds. Brackets and whiskers are 95% intervals from resampling the dancers."
    blocks = [tag("p", protocol, remark)]
    for (title, explanation), labels in _SECTIONS.items():
        blocks += _section(title, explanation, labels, metrics)
    files = {}
    if panel:
        scores = {
            method: Scores(np.array([run.scores for run in runs])) for method, runs in experiment.predictions.items()
        }
        agreement = measure_agreement(panel, scores, experiment.seeds[0])
        blocks += raters_section(panel, agreement)
        files[RATERS_FILE] = raters_spreadsheet(agreement)
    blocks += [*_differences(experiment), *_curves(experiment)]
    if (runs := experiment.predictions.get(FINE_TUNED)) and 1 < len(
        names := truth.action_names
    ) <= _MAX_CONFUSION_ACTIONS:
        counts = sum(confusion_matrix(truth.actions, run.actions, len(names)) for run in runs)
        title = "Takes of each action (rows), by the action named, over all seeds"
        blocks += [
            tag("h2", FINE_TUNED),
            heat_map(title, np.asarray(counts), names, names, digits=0, axes=("Action danced", "Action named")),
        ]
    figures = [[method, name, *metric] for method, values in metrics.items() for name, metric in values.items()]
    losses = experiment.mean_curves("loss")
    epochs = [[method, epoch, loss] for method, curve in losses.items() for epoch, loss in enumerate(curve, 1)]
    tests = [[each.method, experiment.reference, *each[1:]] for each in experiment.differences]
    tables: dict[str, Sequence[Sequence[object]]] = {
        "figures.csv": [["method", "figure", "value", "low", "high", "lowest seed", "highest seed"], *figures],
        "losses.csv": [["method", "epoch", "loss"], *epochs],
        "curves.csv": [["method", "seed", "epoch", "figure", "value"], *_curve_rows(experiment)],
        "predictions.csv": list(_prediction_rows(experiment)),
        "differences.csv": [["method", "minus", "figure", "value", "low", "high", "p", "p (Holm)"], *tests],
    }
    page = page_bytes("The network against its baselines", *blocks, provenance_block(made))
    return {"index.html": page} | files | {name: spreadsheet_bytes(rows) for name, rows in tables.items()}


def _differences(experiment: Experiment) -> Iterator[Markup]:
    if not experiment.differences:
        return
    yield tag("h2", f"Each method minus {experiment.reference}")
    yield tag(
        "p",
        "Both are tested on the same takes. The p value is from a two-sided permutation test that swaps the two "
        "methods within each dancer, and Holm's correction covers the methods compared on one figure. The test takes "
        "the trained networks as given: figures.csv has each figure's range over the seeds.",
    )
    header = ["Method", "Figure", "Difference", "p, uncorrected", "p, Holm"]
    yield table(header, map(_difference_cells, experiment.differences))


def _difference_cells(found: Difference) -> list[str]:
    span = estimate(found.value, found.low, found.high, sign="+")
    return [found.method, _LABELS[found.figure], span, f"{found.p:.2g}", f"{found.p_holm:.2g}"]


def _curves(experiment: Experiment) -> Iterator[Markup]:
    yield tag("h2", "Epoch by epoch")
    yield tag(
        "p",
        "The learnt layers alone, on the held-out takes, and as means over the seeds. No take is refused a score here, "
        "so the last epoch can differ a little from the tables. The loss is on the training takes: a network with no "
        "generated takes has an easier task, and so a lower one.",
    )
    for name, (title, axis) in _CURVES.items():
        if curves := experiment.mean_curves(name):
            yield line_chart(title, curves, "Epoch", axis)


def _curve_rows(experiment: Experiment) -> Iterator[Sequence[object]]:
    for method, runs in experiment.curves.items():
        for seed, curves in zip(experiment.seeds, runs, strict=True):
            for name, curve in curves.items():
                yield from ([method, seed, epoch, name, value] for epoch, value in enumerate(curve, 1))


def _prediction_rows(experiment: Experiment) -> Iterator[Sequence[object]]:
    truth, scores = experiment.truth, experiment.truth.scores
    yield ["method", "seed", "fold", "take", "dancer", "action", "named", "score", "predicted", "withheld"]
    for method, runs in experiment.predictions.items():
        for seed, run in zip(experiment.seeds, runs, strict=True):
            for index, example in enumerate(experiment.examples):
                who = [method, seed, run.folds[index], example.take.name, example.dancer]
                predicted = None if run.withheld[index] else round(run.scores[index], 3)
                marks = [scores[index] if truth.scored[index] else None, predicted, run.withheld[index]]
                yield [*who, example.action, truth.action_names[run.actions[index]], *marks]


def _section(title: str, explanation: str, labels: Mapping[str, str], metrics: Metrics) -> Iterator[Markup]:
    labels = {name: label for name, label in labels.items() if any(name in values for values in metrics.values())}
    if not labels:
        return
    yield from (tag("h2", title), tag("p", explanation))
    cells = ([method, *(_cell(values.get(name)) for name in labels)] for method, values in metrics.items())
    yield table(["Method", *labels.values()], cells)
    for name, label in list(labels.items())[:3]:
        shown = {method: values[name] for method, values in metrics.items() if name in values}
        intervals = {method: (metric.low, metric.high) for method, metric in shown.items()}
        yield bar_chart(label, {method: metric.value for method, metric in shown.items()}, intervals, axis=label)


def _cell(metric: Metric | None) -> str:
    return estimate(metric.value, metric.low, metric.high) if metric else ""
