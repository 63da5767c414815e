"""Opens a pose model in LiteRT, and says what to do where either is missing."""

from pathlib import Path
from typing import Any

from .. import windows
from ..errors import Refusal

MODELS = Path(__file__).parents[2] / "assets" / "models"


def open_model(name: str) -> Any:
    """Return an interpreter, on one thread, for one of the models in `MODELS`. Nothing is ever downloaded."""
    if not (path := MODELS / name).is_file():
        raise Refusal(
            "Videos need the pose model {file}, which is missing. Install Choreoscope again, or in a checkout run: "
            "python build.py setup",
            file=name,
        )
    windows.load_newest_cpp_runtime()
    try:
        from ai_edge_litert.interpreter import Interpreter
    except (ImportError, OSError) as error:
        if windows.is_windows() and not isinstance(error, ModuleNotFoundError):
            raise Refusal(
                "Windows could not load LiteRT, which videos need. Install the latest Microsoft Visual C++ "
                "Redistributable (vc_redist.x64.exe) from Microsoft's site, and restart Blender. "
                "The error was: {cause}",
                cause=str(error),
            ) from error
        words = "Videos need LiteRT, which this Python could not load ({cause}). Install Choreoscope again."
        raise Refusal(words, cause=str(error)) from error
    # As bytes, so that Python, and not LiteRT, deals with a path in any alphabet.
    return Interpreter(model_content=path.read_bytes(), num_threads=1)
