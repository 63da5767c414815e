"""Training the network, and scoring takes with it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from ..batch import Notify, Outcome, ignore
from ..errors import Refusal
from ..formats import ReadOptions
from ..formats.sheet import read_sheet
from ..messages import Message
from ..motion.take import Take
from ..network import require_torch
from ..network.assessment import Assessment
from ..network.examples import Example, examples_from_sheet
from ..progress import Progress, silent, subprogress
from ..reports.charts import line_chart, sparkline
from ..reports.page import tag, write_page
from ..studio.studio import Studio
from .takes import AUTOMATIC, TakeRef, load_rows, load_sheet, try_each_take

if TYPE_CHECKING:
    from ..network.model import Network

Assess = Callable[[Take], Assessment]


@dataclass(frozen=True)
class TrainingSummary:
    """What a network learnt from, and each epoch's losses."""

    takes: int
    actions: Sequence[str]
    graded: bool
    scale: Sequence[float]
    curves: Sequence[dict[str, float]]


def load_network(model: Path) -> "Network":
    """Open a trained network, or refuse if this Python has no PyTorch."""
    require_torch()
    from ..network.model import Network

    return Network.load(model)


def sheet_examples(sheet: Path, reading: ReadOptions, note: Notify, progress: Progress) -> list[Example]:
    """Load a sheet's standard and graded takes."""
    contents = read_sheet(sheet, reading.encoding)
    return examples_from_sheet(contents, load_sheet(contents, reading, note, progress), note)


def _studio_examples(
    studio: Studio, reading: ReadOptions, note: Notify, progress: Progress
) -> tuple[list[Example], list[str]]:
    """Load a studio's standard and graded takes and its library, and name the dancers whose takes those hold."""
    rows = [row for row in studio.rows() if row.standard or row.score is not None]
    loaded = load_rows(rows, reading, note, progress)
    examples = [Example(t, r.action, r.dancer, r.standard, r.score, r.routine, r.step) for r, t in loaded]
    dancers, taught = [row.dancer for row, _ in loaded], {example.action for example in examples}
    # The library stands in for each action of which the sheet has no take; but a studio with takes of its own
    # is not taught the starter choreographies that it never danced.
    danced = {row.action for row in studio.rows()}
    for template in studio.library.templates():
        action = template.action or template.name
        if action not in taught and (not template.is_synthetic or action in danced or not rows):
            examples.append(Example(template.take, action, standard=True))
            dancers += [source.dancer for source in template.sources]
    if not examples:
        raise Refusal("There is nothing to learn from. Star some good takes, or make a standard.")
    return examples, dancers


def train_network(
    sheet: Path,
    out: Path,
    preset: str = "default",
    effort: float = 1.0,
    seed: int = 0,
    reading: ReadOptions = AUTOMATIC,
    note: Notify = ignore,
    progress: Progress = silent,
) -> TrainingSummary:
    """Train a network and save it. A studio's sheet brings its library too. A run that was cut short resumes."""
    require_torch()
    if out.is_dir() or out.resolve() == sheet.resolve():
        raise Refusal("{file}: this is a folder or the sheet itself. Give --out a new file's name.", file=out)
    if studio := Studio.of_sheet(sheet):
        examples, dancers = _studio_examples(studio, reading, note, subprogress(progress, 0, 0.05))
    else:
        examples, dancers = sheet_examples(sheet, reading, note, subprogress(progress, 0, 0.05)), []
    from ..network.training import train

    owner = studio if studio and out.resolve() == studio.network.resolve() else None
    losses: list[float] = []

    def report(share: float, text: str) -> None:
        if losses:
            text = Message("{step}. Loss {curve} {loss:.2f}", step=text, curve=sparkline(losses), loss=losses[-1])
        progress(0.05 + 0.95 * share, text)

    network = train(
        examples,
        preset=preset,
        seed=seed,
        effort=effort,
        checkpoint=owner.cache / "network.checkpoint" if owner else out.with_name(f"{out.name}.checkpoint"),
        progress=report,
        on_epoch=lambda epoch: losses.append(epoch["loss"]),
    )
    if owner:
        owner.set_learned_from(owner.network, dancers)
    network.save(out)
    info = network.info
    if owner:
        curves = {name: [epoch[name] for epoch in info.curves] for name in info.curves[0] if name != "epoch"}
        about = tag("p", f"Learnt {len(info.actions)} action(s) from {len(examples)} take(s). Lower is better.")
        write_page(owner.training_page, "Choreoscope: training", about, line_chart("Losses", curves, "Epoch"))
    return TrainingSummary(len(examples), info.actions, info.graded, info.scale, info.curves)


def score_takes(
    takes: Sequence[TakeRef],
    model: Path,
    routine: bool = False,
    reading: ReadOptions = AUTOMATIC,
    progress: Progress = silent,
) -> list[Outcome[Assessment]]:
    """Name and score each take. With `routine` they are one routine in order, which informs each next action."""
    network = load_network(model)
    danced: list[str] = []

    def assess(take: Take) -> Assessment:
        assessment = network.assess(take, after=danced if routine else ())
        danced.append(assessment.action)
        return assessment

    return try_each_take(takes, assess, reading, progress, "Scoring take")
