import pytest

from choreoscope.engine.network.examples import Example
from choreoscope.engine.network.presets import HGCN_ATTENTION
from support import CRANE, HORSE, danced


@pytest.fixture(scope="session")
def standards():
    return [
        Example(danced(dance, dancer=dancer), dance, str(dancer), standard=True, routine="Opening", step=step)
        for step, dance in enumerate((HORSE, CRANE))
        for dancer in range(3)
    ]


@pytest.fixture(scope="session")
def scratch(standards):
    """Trained from scratch, by standards alone."""
    pytest.importorskip("torch")
    from choreoscope.engine.network.training import train

    return train(standards, effort=0.35, design=HGCN_ATTENTION)


@pytest.fixture(scope="session")
def tuned(standards):
    """Fine-tuned, by standards alone."""
    pytest.importorskip("torch")
    from choreoscope.engine.network.training import train

    return train(standards, effort=0.1)


@pytest.fixture(scope="session", params=["tuned", "scratch"])
def network(request):
    return request.getfixturevalue(request.param)
