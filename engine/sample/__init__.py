"""Synthetic dancers, for the sample class and the tests. Nothing here was recorded from a person.

take = perform(choreography("Horse stance"), sample_dancer(3), seed=1, faults=[Fault("lower", 25, "Punches")])
write_recording(take, Path("take.csv"))  # as a Kinect v2 would have logged it
"""

from .choreography import Choreography, choreographies, choreography
from .dancers import Dancer, sample_dancer
from .faults import Fault
from .performance import perform
from .sensor import write_recording, write_team_recording
from .teams import TeamChoreography, perform_team, team_choreographies, team_choreography

__all__ = [
    "Choreography",
    "Dancer",
    "Fault",
    "TeamChoreography",
    "choreographies",
    "choreography",
    "perform",
    "perform_team",
    "sample_dancer",
    "team_choreographies",
    "team_choreography",
    "write_recording",
    "write_team_recording",
]
