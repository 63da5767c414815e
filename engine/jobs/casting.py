"""Preparing recordings to be staged by a second Blender."""

from collections.abc import Sequence
from pathlib import Path

from ..batch import Outcome, try_each
from ..classroom.videos import CastMember
from ..compare.comparison import compare
from ..compare.result import Comparison
from ..compare.template import Template
from ..formats import ReadOptions, load_together
from ..progress import Progress, silent
from .network import load_network
from .takes import AUTOMATIC, load_people


def cast_recordings(
    paths: Sequence[Path],
    standard: Template | None,
    model: Path | None,
    together: bool = False,
    everyone: bool = False,
    reading: ReadOptions = AUTOMATIC,
    progress: Progress = silent,
) -> tuple[list[CastMember], list[Outcome[tuple[list[Comparison], int]]]]:
    """Load, compare and assess recordings. Returns the dancers, and each file's comparisons and number of people.

    With `together` the files are partners, and with `everyone` all the people in each file are.
    """
    network, members = load_network(model) if model else None, list[CastMember]()
    partners = dict(zip(paths, load_together(paths, reading), strict=True)) if together else {}

    def add(path: Path) -> tuple[list[Comparison], int]:
        group, comparisons = "partners" if partners else str(len(members)), []
        for take in [partners[path]] if partners else load_people([path], reading, everyone):
            comparison = compare(take, standard) if standard else None
            members.append(CastMember.of(take.name, take, comparison, network.assess(take) if network else None, group))
            comparisons.append(comparison)
        return list(filter(None, comparisons)), take.bodies

    return members, try_each(paths, add, progress, "Preparing")
