"""Opens a pose model in LiteRT, and says what to do where either is missing."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from .. import windows
from ..errors import Refusal
from .pruning import without_output

MODELS = Path(__file__).parents[2] / "assets" / "models"
_STDERR = 2


def open_model(name: str, unwanted_output: int | None = None) -> Any:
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
    model = path.read_bytes() if unwanted_output is None else without_output(path.read_bytes(), unwanted_output)
    interpreter = Interpreter(model_content=model, num_threads=1)
    with _no_library_chatter():
        interpreter.allocate_tensors()
    return interpreter


@contextmanager
def _no_library_chatter() -> Iterator[None]:
    """Discard what C code prints as errors. LiteRT announces its delegate there, and has no setting against it."""
    with ExitStack() as undo:
        with suppress(OSError):  # A program with no console has no such stream.
            undo.callback(os.close, kept := os.dup(_STDERR))
            with Path(os.devnull).open("wb") as nowhere:
                os.dup2(nowhere.fileno(), _STDERR)
            undo.callback(os.dup2, kept, _STDERR)
        yield
