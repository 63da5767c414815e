"""HGCN-Attention: the network that names a take's action, scores it and shows where the points were lost.

Start at `training` and `model`. `examples`, `assessment` and `presets` can be imported without torch.
"""

from importlib.util import find_spec

from ..errors import Refusal


def has_torch() -> bool:
    """Say whether this Python can run the network, without importing PyTorch."""
    return find_spec("torch") is not None


def require_torch() -> None:
    """Refuse to go on in a Python that has no PyTorch."""
    if not has_torch():
        raise Refusal(
            "The network needs PyTorch, and this Python has none. Install the full edition of the extension, "
            "or run: pip install torch"
        )
