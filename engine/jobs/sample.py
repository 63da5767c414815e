"""Filling a studio with the starter standards, or with the sample class. All of it is synthetic."""

from dataclasses import replace

from ..formats.sheet import SheetRow
from ..progress import Progress, silent, subprogress, with_progress
from ..sample import Choreography, Dancer, Fault, choreographies, choreography, perform, sample_dancer, write_recording
from ..studio.starter import FEATURED, TEACHER, starter_template
from ..studio.studio import Studio
from .sample_teams import add_sample_teams

_DATES = ("2026-09-07", "2026-09-14", "2026-09-21")
_FAULTS: tuple[dict[str, list[Fault]], ...] = (
    {},
    {
        FEATURED: [Fault("lower", 36, "Leg raise", "left_arm")],
        "Crane stance": [Fault("lower", 34, "Crane stance", "left_arm")],
    },
    {
        FEATURED: [Fault("shallow", 0.6, "Squat")],
        "Horse stance": [Fault("shallow", 0.55, "Horse stance")],
        "Lion-head raise": [Fault("lean", 24, "Shake")],
    },
    {
        FEATURED: [Fault("late", 0.35, "Turn"), Fault("straighten", 48, "Chest hit", "right_arm")],
        "Horse stance": [Fault("shallow", 0.5, "Horse stance")],
        "Bow stance": [Fault("lean", 22, "Push")],
    },
    {FEATURED: [Fault("lean", 22, "Squat")], "Pole figure-of-eight": [Fault("late", 0.4, "Second eight")]},
)


def add_starter_library(studio: Studio, progress: Progress = silent) -> None:
    """Add the starter standards, once only, so that one that the user deletes stays deleted."""
    if studio.facts().get("starter_library"):
        return
    for dance in with_progress(choreographies(), progress, "Making example standard"):
        if not studio.library.find(dance.name):
            studio.library.add(starter_template(dance))
    with studio.editing_facts() as facts:
        facts["starter_library"] = True


def make_sample_class(studio: Studio, progress: Progress = silent) -> list[SheetRow]:
    """Add a teacher, five students whose faults shrink over three lessons, three unnamed takes and two teams.

    Takes that are already there are kept as they are. Returns the four to show first.
    """
    add_starter_library(studio, subprogress(progress, 0, 0.2))
    plan: list[tuple[Choreography, Dancer, int, list[Fault], str]]
    plan = [(dance, TEACHER, seed, [], _DATES[0]) for dance in choreographies() for seed in range(3)]
    featured = choreography(FEATURED)
    for number, faults in enumerate(_FAULTS):
        student = sample_dancer(number)
        for lesson, date in enumerate(_DATES):
            shrunk = [replace(fault, size=fault.size * (1 - 0.2 * lesson)) for fault in faults.get(FEATURED, [])]
            plan.append((featured, student, lesson, shrunk, date))
        plan += [(d, student, 0, faults.get(d.name, []), _DATES[0]) for d in choreographies() if d is not featured]
    plan += [(featured, sample_dancer(number), 10 + index, [], "") for index, number in enumerate((3, 0, 2))]

    made = []
    for seed, (dance, dancer, take, mistakes, date) in enumerate(
        with_progress(plan, subprogress(progress, 0.2, 0.8), "Making take")
    ):
        name = f"{dancer.name} - {dance.name} {take + 1}" if date else f"Unnamed (synthetic) {take - 9}"
        path = studio.recordings / f"{name}.csv"
        made.append(SheetRow(path, dancer.name if date else "", dance.name, date or _DATES[-1], dancer is TEACHER))
        if not path.exists():
            write_recording(perform(dance, dancer, take, mistakes), path, seed)
    studio.add(sorted(made, key=lambda row: (row.action != FEATURED, row.standard, row.date)))
    add_sample_teams(studio, _DATES[-1], subprogress(progress, 0.8, 1))
    return [row for row in made if row.action == FEATURED and row.date == _DATES[0] and not row.standard][:4]
