"""What Blender can ask the worker to do. Arguments and results are JSON values and bytes."""

import importlib.util
from collections.abc import Callable, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from ..engine.compare.comparison import compare
from ..engine.compare.learning import make_template
from ..engine.compare.similarity import similarity_matrix
from ..engine.compare.spotting import find_actions
from ..engine.compare.template import Template
from ..engine.errors import Refusal, explain
from ..engine.formats import ReadOptions, load_take
from ..engine.formats.sheet import SheetRow
from ..engine.motion.take import Take
from ..engine.network import require_torch
from ..engine.network.examples import Example
from ..engine.progress import Progress, counted, within
from ..engine.reports.classroom import write_report
from ..engine.reports.lessons import Lesson, assess_class, by_student, class_videos
from ..engine.studio import intake, starter
from ..engine.studio.studio import Studio

Source = bytes | str
"""A take as it is on stage, or the path of its recording."""
JOBS: dict[str, Callable[..., Any]] = {}


def job(function: Callable[..., Any]) -> Callable[..., Any]:
    JOBS[function.__name__.removesuffix("_job")] = function
    return function


def take_from(source: Source) -> Take:
    return Take.unpack(source) if isinstance(source, bytes) else load_take(Path(source))


def each(items: Sequence[Any], work: Callable[[Any], Any], progress: Progress, doing: str) -> list[Any]:
    """A `value` or an `error` for each, so that one bad take does not stop a class."""
    outcomes = []
    for item in counted(items, progress, doing):
        try:
            outcomes.append({"value": work(item)})
        except (Refusal, OSError) as error:
            outcomes.append({"error": explain(error)})
    return outcomes


def each_take(sources: Sequence[Source], work: Callable[[Take], Any], progress: Progress, doing: str) -> list[Any]:
    return each(sources, lambda source: work(take_from(source)), progress, doing)


def usable_takes(rows: Sequence[SheetRow], progress: Progress) -> tuple[list[tuple[SheetRow, Take]], list[str]]:
    """Those that can be analysed, and a message for each of the rest."""

    def checked(take: Take) -> Take:
        take.require_analysable()
        return take

    outcomes = each_take([str(row.file) for row in rows], checked, progress, "Reading take")
    loaded = [(row, outcome["value"]) for row, outcome in zip(rows, outcomes, strict=True) if "value" in outcome]
    return loaded, [outcome["error"] for outcome in outcomes if "error" in outcome]


@job
def load_job(progress: Progress, paths: list[str], options: dict[str, Any], everyone: bool) -> list[bytes]:
    takes = intake.load_people([Path(path) for path in paths], ReadOptions(**options), everyone, progress)
    return [take.pack() for take in takes]


@job
def sample_class_job(progress: Progress, folder: str) -> list[str]:
    studio = Studio(Path(folder))
    return [studio.key(row.file) for row in starter.make_sample_class(studio, progress)]


@job
def starter_library_job(progress: Progress, folder: str) -> None:
    starter.add_starter_library(Studio(Path(folder)), progress)


@job
def add_folder_job(progress: Progress, folder: str, source: str) -> dict[str, Any]:
    studio = Studio(Path(folder))
    added, problems = intake.add_folder(studio, Path(source), progress)
    return {"added": [studio.key(row.file) for row in added], "problems": problems}


@job
def make_standard_job(
    progress: Progress, sources: list[Source], name: str, dancers: list[str], lead: int | None
) -> bytes:
    takes = [take_from(source) for source in counted(sources, within(progress, 0, 0.3), "Reading take")]
    return make_template(takes, name, dancers, lead, within(progress, 0.3, 1)).pack()


@job
def compare_job(
    progress: Progress, sources: list[Source], standard: bytes, music_starts: list[float | None]
) -> list[Any]:
    template = Template.unpack(standard)
    pairs = list(zip(sources, music_starts, strict=True))
    return each(pairs, lambda pair: compare(take_from(pair[0]), template, pair[1]).pack(), progress, "Comparing take")


@job
def find_job(progress: Progress, source: Source, folder: str) -> dict[str, Any]:
    found, missed = find_actions(take_from(source), Studio(Path(folder)).library.templates(), progress)
    return {"found": [asdict(occurrence) for occurrence in found], "left_out": missed}


@job
def similarity_job(progress: Progress, sources: list[Source]) -> Any:
    return similarity_matrix([take_from(source) for source in sources], progress).tolist()


@job
def train_job(progress: Progress, folder: str, effort: float = 1.0, preset: str = "default") -> list[str]:
    require_torch()
    from ..engine.network.training import train

    studio = Studio(Path(folder))
    rows = [row for row in studio.rows() if row.standard or row.score is not None]
    loaded, problems = usable_takes(rows, within(progress, 0, 0.05))
    examples = [Example(t, r.action, r.dancer, r.standard, r.score, r.routine, r.step) for r, t in loaded]
    learned_from = [row.dancer for row, _ in loaded]
    taught = {example.action for example in examples}
    # The library stands in for each action of which the sheet has no take; but a studio with takes of its own
    # is not taught the starter choreographies that it never danced.
    danced = {row.action for row in studio.rows()}
    for template in studio.library.templates():
        if template.name not in taught and (template.take.layout != "synthetic" or template.name in danced or not rows):
            examples.append(Example(template.take, template.name, standard=True))
            learned_from += [source.dancer for source in template.sources]
    if not examples:
        raise Refusal("There is nothing to learn from. Star some good takes, or make a standard.")
    checkpoint = studio.cache / "network.checkpoint"
    network = train(examples, preset=preset, effort=effort, checkpoint=checkpoint, progress=within(progress, 0.05, 1))
    studio.note_model(studio.network, learned_from)
    network.save(studio.network)
    return problems


@job
def score_job(progress: Progress, model: str, sources: list[Source]) -> list[Any]:
    require_torch()
    from ..engine.network.model import Network

    network = Network.load(Path(model))
    return each_take(sources, lambda take: network.assess(take).pack(), progress, "Scoring take")


@job
def enrol_job(progress: Progress, folder: str) -> list[str]:
    from ..engine.identity.enrolment import enrol

    studio = Studio(Path(folder))
    loaded, problems = usable_takes([row for row in studio.rows() if row.dancer], within(progress, 0, 0.3))
    roster = enrol([(row.dancer, take) for row, take in loaded], progress=within(progress, 0.3, 1))
    studio.note_model(studio.roster, roster.dancers)
    roster.save(studio.roster)
    return problems


@job
def identify_job(progress: Progress, model: str, sources: list[Source]) -> list[Any]:
    from ..engine.identity.roster import Roster

    roster = Roster.load(Path(model))
    return each_take(sources, lambda take: asdict(roster.identify(take)), progress, "Identifying take")


def _class_of(studio: Studio, action: str, assess: Any, progress: Progress) -> tuple[list[Lesson], list[str]]:
    """The named takes of one action, or of all."""
    rows = [row for row in studio.rows() if row.dancer and action in ("", row.action)]
    if not rows:
        raise Refusal("No take in the studio has a dancer's name. Name them under Take.")
    return assess_class(rows, studio.library.templates(), assess=assess, progress=progress)


@job
def report_job(progress: Progress, folder: str, action: str) -> dict[str, Any]:
    """Also gives the grid, for Blender to show: each student's latest take, by phrase."""
    studio, assess = Studio(Path(folder)), None
    if studio.network.exists() and importlib.util.find_spec("torch"):
        from ..engine.network.model import Network

        assess = Network.load(studio.network).assess
    lessons, problems = _class_of(studio, action, assess, within(progress, 0, 0.7))
    write_report(lessons, problems, studio.report, within(progress, 0.7, 1))
    grids: dict[str, list[Any]] = {}
    for (standard, dancer), (*_, lesson) in by_student(lessons).items():
        phrases = [(marks.name, marks.score) for marks in lesson.comparison.phrase_marks]
        row = {"dancer": dancer, "key": studio.key(lesson.row.file), "score": lesson.score, "phrases": phrases}
        grids.setdefault(standard, []).append(row)
    return {
        "grids": {name: sorted(rows, key=lambda r: r["score"]) for name, rows in grids.items()},
        "problems": problems,
    }


@job
def plan_videos_job(progress: Progress, folder: str, action: str, kind: str, dancer: str) -> dict[str, Any]:
    """For one dancer, or with "" for the class."""
    lessons, problems = _class_of(Studio(Path(folder)), action, None, progress)
    return {
        "videos": class_videos([each for each in lessons if dancer in ("", each.dancer)], kind),
        "problems": problems,
    }
