"""Comparing takes with a standard, with a library, and with each other."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ..batch import Notify, Outcome, ignore, try_each
from ..compare.average import average_take
from ..compare.result import Comparison
from ..compare.similarity import similarity_matrix
from ..compare.spotting import Occurrence, find_actions
from ..compare.tables import comparison_columns
from ..compare.template import Template
from ..compare.upright import oriented_for
from ..errors import Refusal
from ..formats import ReadOptions
from ..motion.take import Take
from ..progress import Progress, silent
from ..studio.library import Library
from ..studio.memory import compare_once
from .tables import TableWriter
from .takes import AUTOMATIC, AnyTake, TakeRef, open_take, try_each_take


def compare_takes(
    takes: Sequence[TakeRef],
    standard: Template,
    music_starts: Sequence[float | None] = (),
    reading: ReadOptions = AUTOMATIC,
    tables: TableWriter | None = None,
    progress: Progress = silent,
) -> list[Outcome[tuple[Comparison, int]]]:
    """Compare each take with the standard. `music_starts` gives the seconds into the music at which each began.

    Each result comes with how many people its recording showed. With `tables`, each take's frames are also written to
    a file of its name in that folder.
    """

    def compare_one(pair: tuple[TakeRef, float | None]) -> tuple[Comparison, int]:
        take = open_take(pair[0], reading)
        comparison = compare_once(take, standard, pair[1])
        if tables:
            tables.write(pair[0], oriented_for(take, comparison), comparison_columns(comparison, standard.origin))
        return comparison, take.bodies

    pairs = list(zip(takes, music_starts or [None] * len(takes), strict=True))
    return try_each(pairs, compare_one, progress, "Comparing take")


def find_in_takes(
    takes: Sequence[TakeRef],
    library: Sequence[Path],
    reading: ReadOptions = AUTOMATIC,
    progress: Progress = silent,
    note: Notify = ignore,
) -> list[Outcome[tuple[list[Occurrence], list[str], int]]]:
    """Find where standards occur in each long take, name those that do not, and count the people whom it showed.

    `library` is files or folders.
    """
    templates = [
        t for path in library for t in (Library(path).templates() if path.is_dir() else [Template.unpack(path)])
    ]
    if not templates:
        raise Refusal("{file}: it holds no .standard files. Choose a studio's standards folder.", file=library[0])
    return try_each_take(
        takes, lambda t: (*find_actions(t, templates, progress), t.bodies), reading, progress, "Searching", note
    )


def compare_all_pairs(takes: Sequence[TakeRef], progress: Progress = silent) -> np.ndarray:
    """Score every take against every other, as a (takes, takes) matrix."""
    return similarity_matrix([open_take(ref) for ref in takes], progress)


def average_takes(takes: Sequence[AnyTake], name: str, progress: Progress = silent) -> Take:
    """Make the time-aligned average of some takes."""
    return average_take([open_take(ref) for ref in takes], name, progress=progress)
