"""Windows' DLLs are stood in for here. tests/installed_job.py runs on the real ones."""

import struct
import sys
from types import SimpleNamespace

import pytest

from choreoscope.engine import windows
from choreoscope.engine.errors import Refusal
from choreoscope.engine.network import has_torch, require_torch


@pytest.fixture
def libraries(tmp_path, monkeypatch):
    """An empty folder that is the only place where PyTorch and scikit-learn are looked for."""
    monkeypatch.setattr(sys, "path", [str(tmp_path)])
    for name in ("torch", "sklearn"):
        monkeypatch.setitem(sys.modules, name, None)  # So that whatever a test imports is undone.
        del sys.modules[name]
    return tmp_path


@pytest.fixture
def loaded(monkeypatch, tmp_path):
    """Makes this Windows, and gives the list of DLLs loaded."""
    loaded = []
    monkeypatch.setattr(windows, "is_windows", lambda: True)
    monkeypatch.setattr(windows, "_load_dll", loaded.append)
    monkeypatch.setattr(sys, "executable", str(tmp_path / "python" / "python.exe"))
    monkeypatch.setenv("SYSTEMROOT", str(tmp_path / "Windows"))
    return loaded


def package(folder, code=""):
    folder.mkdir(exist_ok=True)
    (folder / "__init__.py").write_text(code)


def runtime(folder, minor):
    """The part of a msvcp140.dll that gives its version, which is 14.`minor`."""
    if minor:
        folder.mkdir(parents=True)
        record = struct.pack("<4I", 0xFEEF04BD, 0x10000, 14 << 16 | minor, 30000 << 16)
        (folder / "msvcp140.dll").write_bytes(b"MZ" + bytes(100) + record + bytes(100))
    return folder / "msvcp140.dll"


def test_the_folders_that_a_failed_unpacking_leaves_are_not_pytorch(libraries):
    (libraries / "torch" / "nn").mkdir(parents=True)
    assert not has_torch()
    with pytest.raises(Refusal, match="this Python has none"):
        require_torch()
    package(libraries / "torch")
    assert has_torch()


@pytest.mark.parametrize(
    ("system", "beside_python", "bundled", "used"),
    [
        (29, None, 44, True),
        (None, None, 44, True),
        (50, 29, 44, True),
        (44, None, 36, False),
        (29, 50, 44, False),
        (29, None, None, False),
    ],
)
def test_scikit_learns_runtime_is_loaded_before_pytorch_if_it_is_newer(
    libraries, loaded, system, beside_python, bundled, used
):
    runtime(libraries / "Windows" / "System32", system)
    runtime(libraries / "python", beside_python)
    dll = runtime(libraries / "sklearn" / ".libs", bundled)
    package(libraries / "sklearn", "raise AssertionError('It is slow to import.')")
    package(libraries / "torch", "from choreoscope.engine import windows; windows._load_dll('c10.dll')")
    require_torch()
    assert loaded == ([dll, "c10.dll"] if used else ["c10.dll"])


@pytest.mark.parametrize("error", ["OSError('Error loading c10.dll')", "ImportError('Error loading _C')"])
def test_a_pytorch_that_windows_cannot_load_names_the_redistributable(libraries, loaded, error):
    package(libraries / "torch", f"raise {error}")
    with pytest.raises(Refusal, match=r"Visual C\+\+ Redistributable \(vc_redist.x64.exe\).*Error loading"):
        require_torch()


@pytest.mark.parametrize("status", [0, -2147467259])
def test_windows_is_asked_where_documents_is(loaded, monkeypatch, tmp_path, status):
    def answer(window, folder, user, flags, path):
        assert folder & 0xFF == 5  # CSIDL_PERSONAL
        path.value = "" if status else str(tmp_path / "OneDrive" / "ドキュメント")
        return status

    monkeypatch.setattr(windows, "_load_dll", {"shell32": SimpleNamespace(SHGetFolderPathW=answer)}.get)
    assert windows.documents_folder() == (None if status else tmp_path / "OneDrive" / "ドキュメント")
