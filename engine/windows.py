"""What only Windows needs: its Documents folder, and a Visual C++ runtime that PyTorch can use."""

import ctypes
import os
import struct
import sys
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

_CSIDL_PERSONAL, _CSIDL_FLAG_DONT_VERIFY, _MAX_PATH = 5, 0x4000, 260
_CPP_RUNTIME = "msvcp140.dll"
_FIXED_FILE_INFO = struct.pack("<II", 0xFEEF04BD, 0x10000)
"""How the record that holds a DLL's version begins."""


def is_windows() -> bool:
    """Say whether this is Windows."""
    return sys.platform == "win32"


def _load_dll(name: str | Path) -> ctypes.CDLL:
    return ctypes.CDLL(str(name))


def documents_folder() -> Path | None:
    """Ask Windows where Documents is, since OneDrive or a school's server may have moved it. None on other systems.

    A server that is out of reach is still the answer, or a second studio would grow somewhere else.
    """
    if not is_windows():
        return None
    path = ctypes.create_unicode_buffer(_MAX_PATH)
    failed = _load_dll("shell32").SHGetFolderPathW(None, _CSIDL_PERSONAL | _CSIDL_FLAG_DONT_VERIFY, None, 0, path)
    return None if failed else Path(path.value)


def load_newest_cpp_runtime() -> None:
    """Load scikit-learn's copy of the Visual C++ runtime, if it is newer than the one that Windows would find.

    The first copy to be loaded serves the whole process, so call this before importing whatever needs it.
    """
    if not (is_windows() and (sklearn := find_spec("sklearn")) and sklearn.origin):
        return
    bundled = Path(sklearn.origin).with_name(".libs") / _CPP_RUNTIME
    searched = (Path(sys.executable).parent, Path(os.environ.get("SYSTEMROOT", "C:/Windows"), "System32"))
    usual = next(filter(None, (_dll_version(folder / _CPP_RUNTIME) for folder in searched)), ())
    if _dll_version(bundled) > usual:
        with suppress(OSError):  # The usual one may still do.
            _load_dll(bundled)


def _dll_version(path: Path) -> tuple[int, ...]:
    """Read a DLL's version without loading it; empty if there is no such DLL."""
    try:
        minor, major, _, build = struct.unpack_from("<4H", path.read_bytes().partition(_FIXED_FILE_INFO)[2])
    except (OSError, struct.error):
        return ()
    return major, minor, build
