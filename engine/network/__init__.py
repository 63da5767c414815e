"""HGCN-Attention: the network that names a take's action, scores it and shows where the points were lost.

Start at `ready`, `training` and `model`. `examples`, `assessment` and `presets` can be imported without torch.
"""

from importlib import import_module
from importlib.util import find_spec

from .. import windows
from ..errors import Refusal


def has_torch() -> bool:
    """Say whether this Python can run the network, without importing PyTorch."""
    # An unpacking that fails leaves empty folders, which Python would import as a package with no origin.
    return bool((spec := find_spec("torch")) and spec.origin)


def require_torch() -> None:
    """Refuse to go on in a Python that has no PyTorch, or on a Windows that cannot load it."""
    if not has_torch():
        raise Refusal(
            "The network needs PyTorch, and this Python has none. Install the full edition of the extension, "
            "or run: pip install torch"
        )
    if windows.is_windows():
        windows.load_newest_cpp_runtime()
        try:
            import_module("torch")
        except (ImportError, OSError) as error:
            raise Refusal(
                "Windows could not load PyTorch. Install the latest Microsoft Visual C++ Redistributable "
                "(vc_redist.x64.exe) from Microsoft's site, and restart Blender. The error was: {cause}",
                cause=str(error),
            ) from error
