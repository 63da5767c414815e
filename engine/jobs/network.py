"""Training the network, and scoring takes with it."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from ..batch import Notify, Outcome, ignore
from ..compare.template import Template
from ..errors import Refusal
from ..formats import ReadOptions
from ..formats.sheet import Sheet
from ..ledger import Origin
from ..messages import Message
from ..motion.take import Take
from ..network import require_torch
from ..network.assessment import Assessment
from ..network.examples import Example, examples_from_sheet
from ..progress import Progress, silent, subprogress
from ..raters.panel import with_mean_ratings
from ..reports.charts import line_chart, sparkline
from ..reports.page import page_bytes, table, tag
from ..reports.provenance import Provenance, file_hash, provenance_block, reading_settings
from ..storage import write_atomically
from ..studio.origins import origin_of, record_file, source_id
from ..studio.overwriting import require_free
from ..studio.studio import Studio
from .takes import AUTOMATIC, TakeRef, files_of, load_rows, load_sheet, note_worded_grades, open_sheet, try_each_take

if TYPE_CHECKING:
    from ..network.model import Network

Assess = Callable[[Take], Assessment]


@dataclass(frozen=True)
class TrainingSummary:
    """What a network learnt from, and each epoch's losses if it had epochs."""

    takes: int
    actions: Sequence[str]
    graded: bool
    scale: Sequence[float]
    curves: Sequence[dict[str, float]]
    standards: Sequence[str] = ()
    """The library's standards that stood in for an action with no take. Each counts among `takes`."""
    uncertainty: float | None = None
    """How far its scores typically are from the grades, for a dancer whose takes are held out."""

    def sentence(self) -> str:
        """Say what it learnt from."""
        sources = [_counted(self.takes - len(self.standards), "take")] if self.takes > len(self.standards) else []
        if self.standards:
            sources.append(f"{_counted(len(self.standards), 'standard')} in the library ({', '.join(self.standards)})")
        return f"Learnt {_counted(len(self.actions), 'action')} from {' and '.join(sources)}"

    def about_scores(self) -> str:
        """Say what its scores mean."""
        scale = f"Scores run from {self.scale[0]:g} to {self.scale[1]:g}"
        if self.uncertainty is None:
            return f"{scale}, and no grades taught them."
        return f"{scale}, and for a new dancer they are typically {self.uncertainty:.2g} from the grade."


def _counted(number: int, noun: str) -> str:
    return f"{number} {noun}" if number == 1 else f"{number} {noun}s"


def load_network(model: Path) -> "Network":
    """Open a trained network, or refuse if this Python has no PyTorch."""
    require_torch()
    from ..network.model import Network

    return Network.load(model)


def sheet_examples(
    sheet: Sheet, reading: ReadOptions, note: Notify, progress: Progress
) -> tuple[list[Example], Origin]:
    """Load a sheet's standard and graded takes, and say whose they are."""
    note_worded_grades(sheet.rows, note)
    examples = examples_from_sheet(sheet, loaded := load_sheet(sheet, reading, note, progress), note)
    used = {example.take for example in examples}
    return examples, origin_of(row for row, take in loaded if take in used)


def _studio_examples(
    studio: Studio, sheet: Sheet, reading: ReadOptions, note: Notify, progress: Progress
) -> tuple[list[Example], Origin, list[str]]:
    """Load a studio's standard and graded takes and its library. Say whose takes those hold, and name the standards."""
    note_worded_grades(sheet.rows, note)
    rows = [row for row in sheet.rows if row.standard or row.score is not None]
    loaded = load_rows(rows, reading, note, progress)
    examples = [Example(t, r.action, r.dancer, r.standard, r.score, r.routine, r.step) for r, t in loaded]
    origin, taught = origin_of(row for row, _ in loaded), {example.action for example in examples}
    # The library stands in for each action of which the sheet has no take; but a studio with takes of its own
    # is not taught the starter choreographies that it never danced.
    danced, standards = {row.action for row in sheet.rows}, []
    for template in (each for each in studio.library.templates() if not each.roles):
        action = template.action or template.name
        if action not in taught and (not template.is_synthetic or action in danced or not rows):
            examples.append(Example(template.take, action, standard=True, template=template))
            standards.append(template.name)
            origin = replace(origin, takes=[*origin.takes, *map(source_id, template.sources)])
    if not examples:
        raise Refusal("There is nothing to learn from. Star some good takes, or make a standard.")
    return examples, origin, standards


def train_network(
    sheet: Path,
    out: Path,
    preset: str = "default",
    effort: float = 1.0,
    seed: int = 0,
    reading: ReadOptions = AUTOMATIC,
    overwrite: bool = False,
    note: Notify = ignore,
    progress: Progress = silent,
) -> TrainingSummary:
    """Train a network and save it. A studio's sheet brings its library too. A run from scratch can resume."""
    require_torch()
    contents, loading = with_mean_ratings(open_sheet(sheet, reading, note)), subprogress(progress, 0, 0.05)
    inputs, studio = files_of(contents), Studio.of_sheet(sheet)
    require_free([out], [*inputs, *(studio.library.files() if studio else ())], overwrite)
    if studio:
        examples, origin, standards = _studio_examples(studio, contents, reading, note, loading)
    else:
        (examples, origin), standards = sheet_examples(contents, reading, note, loading), []
    from ..network.training import train

    # In a studio it goes in the cache, which erasing a dancer empties.
    checkpoint = (home.cache if (home := Studio.containing(out)) else out.parent) / f"{out.name}.checkpoint"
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
        checkpoint=checkpoint,
        progress=report,
        on_epoch=lambda epoch: losses.append(epoch["loss"]),
    )
    network.save(out)
    record_file(out, "train", origin, inputs)
    info = network.info
    error = (info.scale[1] - info.scale[0]) * info.errors[0] if info.graded else None
    summary = TrainingSummary(len(examples), info.actions, info.graded, info.scale, info.curves, standards, error)
    if home and out.resolve() == home.network:
        # The page outlives a change of name, so it names no recording.
        hashes = [(f"file {number}", file_hash(file)) for number, file in enumerate(inputs, 1) if file.exists()]
        made = Provenance({"recipe": preset, "effort": effort} | reading_settings(reading), hashes, seed)
        write_atomically(home.training_page, _training_page(summary, examples, made))
    return summary


def _training_page(summary: TrainingSummary, examples: Sequence[Example], made: Provenance) -> bytes:
    standards = Counter(example.action for example in examples if example.standard)
    grades = Counter(example.action for example in examples if example.score is not None)
    rows = ([action, standards[action], grades[action]] for action in summary.actions)
    blocks = [
        tag("p", f"{summary.sentence()}. {summary.about_scores()}"),
        table(["Action", "Standards", "Grades"], rows),
    ]
    if summary.curves:
        curves = {name: [epoch[name] for epoch in summary.curves] for name in summary.curves[0] if name != "epoch"}
        blocks.append(line_chart("Losses: lower is better", curves, "Epoch", "Loss"))
    return page_bytes("Choreoscope: training", *blocks, provenance_block(made))


def score_takes(
    takes: Sequence[TakeRef],
    model: Path,
    routine: bool = False,
    reading: ReadOptions = AUTOMATIC,
    progress: Progress = silent,
    note: Notify = ignore,
) -> list[Outcome[tuple[Assessment, int]]]:
    """Name and score each take, and count the people whom its recording showed.

    With `routine` they are one routine in order, which informs each next action.
    """
    network = load_network(model)
    danced: list[str] = []

    def assess(take: Take) -> tuple[Assessment, int]:
        assessment = network.assess(take, after=danced if routine else ())
        if not assessment.withheld:
            danced.append(assessment.action)
        return assessment, take.bodies

    return try_each_take(takes, assess, reading, progress, "Scoring take", note)


def score_against(
    takes: Sequence[TakeRef],
    standard: Template,
    reading: ReadOptions = AUTOMATIC,
    progress: Progress = silent,
    note: Notify = ignore,
) -> list[Outcome[tuple[Assessment, int]]]:
    """Score each take against a standard with the ready-trained network, and count the people whom it showed."""
    require_torch()
    from ..network.ready import ReadyNetwork

    network = ReadyNetwork.load()
    return try_each_take(
        takes, lambda t: (network.assess(t, standard), t.bodies), reading, progress, "Scoring take", note
    )
