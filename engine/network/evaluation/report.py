"""The comparison of designs as a page of tables and charts, and as a spreadsheet."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from ...formats.sheet import spreadsheet_bytes
from ...reports.charts import bar_chart, heat_map, line_chart
from ...reports.page import Markup, table, tag, write_page
from ...storage import write_atomically
from ..data.dataset import Syllabus
from .cross_validation import BANK_ALONE, WHOLE_MODEL
from .metrics import Answers, Figure, confusion

Figures = Mapping[str, Mapping[str, Figure]]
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
        "Change: how far the score moves when one part is given a standard's motion; it should move further for the "
        "most attended part. The map should lose its likeness when the weights are shuffled.",
    ): {
        "faults_found": "Faults found",
        "change_attended": "Change, most attended part",
        "change_random": "Change, random part",
        "scrambled_likeness": "Likeness after shuffling",
    },
    ("Evaluation time", "The median for one take, already read, on this computer."): {"milliseconds": "Milliseconds"},
}
_MOST_CONFUSION_ACTIONS = 60


def write_report(
    figures: Figures, answers: Mapping[str, Answers], truth: Syllabus, protocol: str, folder: Path
) -> None:
    """Writes index.html, figures.csv and losses.csv."""
    losses = {method: each.mean_losses() for method, each in answers.items() if method not in (WHOLE_MODEL, BANK_ALONE)}
    blocks = [tag("p", protocol, " Brackets and whiskers are 95% intervals from resampling the dancers.")]
    for (title, meaning), labels in _SECTIONS.items():
        blocks += _section(title, meaning, labels, figures)
    blocks += [
        tag("h2", "Training"),
        tag("p", "Means over the folds. A network with no generated takes has an easier task, and so a lower loss."),
        line_chart("Loss", losses, "Epoch"),
    ]
    if WHOLE_MODEL in answers and 1 < len(names := truth.action_names) <= _MOST_CONFUSION_ACTIONS:
        counts = confusion(truth.actions, answers[WHOLE_MODEL].actions, len(names))
        title = "Takes of each action (rows), by the action named"
        blocks += [tag("h2", WHOLE_MODEL), heat_map(title, counts, names, names, digits=0)]
    write_page(folder / "index.html", "The network against its baselines", *blocks)

    rows = [[method, name, *figure] for method, found in figures.items() for name, figure in found.items()]
    write_atomically(folder / "figures.csv", spreadsheet_bytes([["method", "figure", *Figure._fields], *rows]))
    rows = [[method, epoch, loss] for method, curve in losses.items() for epoch, loss in enumerate(curve, 1)]
    write_atomically(folder / "losses.csv", spreadsheet_bytes([["method", "epoch", "loss"], *rows]))


def _section(title: str, meaning: str, labels: Mapping[str, str], figures: Figures) -> Iterator[Markup]:
    labels = {name: label for name, label in labels.items() if any(name in found for found in figures.values())}
    if not labels:
        return
    yield from (tag("h2", title), tag("p", meaning))
    cells = ([method, *(_cell(found.get(name)) for name in labels)] for method, found in figures.items())
    yield table(["Method", *labels.values()], cells)
    for name, label in list(labels.items())[:3]:
        shown = {method: found[name] for method, found in figures.items() if name in found}
        intervals = {method: (figure.low, figure.high) for method, figure in shown.items()}
        yield bar_chart(label, {method: figure.value for method, figure in shown.items()}, intervals)


def _cell(figure: Figure | None) -> str:
    return "{:.3f} ({:.2f} to {:.2f})".format(*figure) if figure else ""
