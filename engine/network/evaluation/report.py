"""The comparison of designs as a page of tables and charts, and as a spreadsheet."""

from collections.abc import Iterator, Mapping

from ...formats.sheet import spreadsheet_bytes
from ...reports.charts import bar_chart, heat_map, line_chart
from ...reports.page import Markup, page_bytes, table, tag
from ..data.dataset import TrainingSet
from .cross_validation import BANK_ALONE, WHOLE_MODEL
from .metrics import Metric, Predictions, confusion_matrix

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
_MAX_CONFUSION_ACTIONS = 60


def network_report(
    metrics: Metrics, predictions: Mapping[str, Predictions], truth: TrainingSet, protocol: str
) -> dict[str, bytes]:
    """Make index.html, figures.csv and losses.csv. `protocol` is a paragraph on how the methods were tested."""
    losses = {name: each.mean_losses() for name, each in predictions.items() if name not in (WHOLE_MODEL, BANK_ALONE)}
    blocks = [tag("p", protocol, " Brackets and whiskers are 95% intervals from resampling the dancers.")]
    for (title, explanation), labels in _SECTIONS.items():
        blocks += _section(title, explanation, labels, metrics)
    blocks += [
        tag("h2", "Training"),
        tag("p", "Means over the folds. A network with no generated takes has an easier task, and so a lower loss."),
        line_chart("Loss", losses, "Epoch"),
    ]
    if WHOLE_MODEL in predictions and 1 < len(names := truth.action_names) <= _MAX_CONFUSION_ACTIONS:
        counts = confusion_matrix(truth.actions, predictions[WHOLE_MODEL].actions, len(names))
        title = "Takes of each action (rows), by the action named"
        blocks += [tag("h2", WHOLE_MODEL), heat_map(title, counts, names, names, digits=0)]
    figures = [[method, name, *metric] for method, values in metrics.items() for name, metric in values.items()]
    epochs = [[method, epoch, loss] for method, curve in losses.items() for epoch, loss in enumerate(curve, 1)]
    return {
        "index.html": page_bytes("The network against its baselines", *blocks),
        "figures.csv": spreadsheet_bytes([["method", "figure", "value", "low", "high"], *figures]),
        "losses.csv": spreadsheet_bytes([["method", "epoch", "loss"], *epochs]),
    }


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
        yield bar_chart(label, {method: metric.value for method, metric in shown.items()}, intervals)


def _cell(metric: Metric | None) -> str:
    return "{:.3f} ({:.2f} to {:.2f})".format(*metric) if metric else ""
