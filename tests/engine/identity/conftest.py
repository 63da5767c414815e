from functools import cache

import pytest

from choreoscope.engine.identity.enrolment import enrol
from choreoscope.engine.sample import choreography, perform, sample_dancer


@cache
def _danced(dancer, seed=0, dance="Horse stance"):
    return perform(choreography(dance), sample_dancer(dancer), seed=seed)


@pytest.fixture(scope="session")
def danced():
    """A synthetic take by the dancer of that number."""
    return _danced


@pytest.fixture(scope="session")
def lesson():
    """Six dancers named A to F, with three takes each."""
    return [(name, _danced(number, seed)) for number, name in enumerate("ABCDEF") for seed in range(3)]


@pytest.fixture(scope="session")
def rosters(lesson):
    return {method: enrol(lesson, method=method) for method in ("default", "paper")}
