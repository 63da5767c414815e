"""What Blender can ask the worker to do. Arguments and results are JSON values and bytes."""

from collections.abc import Callable, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from ..engine.compare import template
from ..engine.compare.comparison import compare
from ..engine.compare.learning import make_template
from ..engine.compare.similarity import similarity_matrix
from ..engine.compare.spotting import find_actions
from ..engine.compare.template import Template
from ..engine.errors import Refusal, explain
from ..engine.formats import ReadOptions, load_take
from ..engine.formats.sheet import SheetRow
from ..engine.motion.take import Take
from ..engine.progress import Progress, subprogress, with_progress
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
    for item in with_progress(items, progress, doing):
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
    progress: Progress, sources: list[Source], name: str, whose: list[list[str]], lead: int | None
) -> bytes:
    """`whose` gives each take's dancer, and its file in the studio."""
    takes = [take_from(source) for source in with_progress(sources, subprogress(progress, 0, 0.3), "Reading take")]
    origins = [template.SourceTake(take.name, *pair) for take, pair in zip(takes, whose, strict=True)]
    return make_template(takes, name, origins, lead, subprogress(progress, 0.3, 1)).pack()


@job
def compare_job(
    progress: Progress, sources: list[Source], standard: bytes, music_starts: list[float | None]
) -> list[Any]:
    judge = Template.unpack(standard)
    pairs = list(zip(sources, music_starts, strict=True))
    return each(pairs, lambda pair: compare(take_from(pair[0]), judge, pair[1]).pack(), progress, "Comparing take")


@job
def find_job(progress: Progress, source: Source, folder: str) -> dict[str, Any]:
    found, missed = find_actions(take_from(source), Studio(Path(folder)).library.templates(), progress)
    return {"found": [asdict(occurrence) for occurrence in found], "left_out": missed}


@job
def similarity_job(progress: Progress, sources: list[Source]) -> Any:
    return similarity_matrix([take_from(source) for source in sources], progress).tolist()
