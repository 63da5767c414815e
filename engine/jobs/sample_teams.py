"""The sample class's lion pair and dragon team. All of it is synthetic."""

from ..classroom.videos import Cast, CastMember
from ..formats.sheet import SheetRow
from ..progress import Progress, silent, with_progress
from ..sample import Fault, perform_team, sample_dancer, team_choreographies, write_team_recording
from ..studio.groups import group_of, load_members
from ..studio.starter import starter_team_template
from ..studio.studio import Studio
from ..teams.comparison import compare_team

DRAGON = "Dragon team"
_FAULTS = {
    DRAGON: {
        2: [Fault("sag", 0.3, "Rise")],
        5: [Fault("close", 0.55, "Swimming")],
        7: [Fault("late", 0.35, "Figure of eight")],
    },
    "Lion pair": {0: [Fault("sag", 0.25, "Raise")], 1: [Fault("lean", -22, "Prowl")]},
}
"""By the index of the role."""


def add_sample_teams(studio: Studio, date: str, progress: Progress = silent) -> None:
    """Add each team's standard, and a take of it with faults. What is already there is kept as it is."""
    rows = []
    for dance in with_progress(team_choreographies(), progress, "Making take"):
        dancers = [sample_dancer(number) for number in range(len(dance.roles))]
        # A file for each, so that whatever opens one dancer's take does not read nine.
        paths = [studio.recordings / f"{dancer.name} - {dance.name}.csv" for dancer in dancers]
        if not all(path.exists() for path in paths):
            if not studio.library.find(dance.name):
                studio.library.add(starter_team_template(dance))
            for seed, take in enumerate(perform_team(dance, dancers, faults=_FAULTS[dance.name])):
                if not paths[seed].exists():
                    write_team_recording([take], paths[seed], seed)
        labelled = zip(paths, dancers, strict=True)
        rows += [SheetRow(path, dancer.name, dance.name, date, together=dance.name) for path, dancer in labelled]
    studio.add(rows)


def cast_sample_dragon(studio: Studio, progress: Progress = silent) -> Cast:
    """Judge the sample class's dragon team, ready to be put on stage."""
    rows = [row for row in studio.rows() if row.together == DRAGON]
    group = group_of(rows, load_members(rows))
    template = next(each for each in studio.library.templates() if each.name == DRAGON)
    members = [
        CastMember.of(name, take, None, group=DRAGON) for name, take in zip(group.dancers, group.members, strict=True)
    ]
    return Cast(template.pack(), members, team=compare_team(group, template, progress=progress).pack())
