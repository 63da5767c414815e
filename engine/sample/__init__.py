"""Synthetic dancers, for the sample class and the tests. Nothing here was recorded from a person.

take = perform(choreography("Horse stance"), sample_dancer(3), seed=1, faults=[Fault("lower", 25, "Punches")])
write_recording(take, Path("take.csv"))  # as a Kinect v2 would have logged it
"""

from .choreography import Choreography, choreographies, choreography
from .dancers import Dancer, sample_dancer
from .faults import Fault
from .performance import perform
from .sensor import write_recording

__all__ = [
    "Choreography",
    "Dancer",
    "Fault",
    "choreographies",
    "choreography",
    "perform",
    "sample_dancer",
    "write_recording",
]
