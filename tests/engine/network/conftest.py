import pytest

from choreoscope.engine.network.examples import Example
from support import CRANE, HORSE, danced


@pytest.fixture(scope="session")
def standards():
    return [
        Example(danced(dance, dancer=dancer), dance, str(dancer), standard=True, routine="Opening", step=step)
        for step, dance in enumerate((HORSE, CRANE))
        for dancer in range(3)
    ]


@pytest.fixture(scope="session")
def network(standards):
    """Taught by standards alone."""
    pytest.importorskip("torch")
    from choreoscope.engine.network.training import train

    return train(standards, effort=0.35)
