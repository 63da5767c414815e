"""Windows' refusal to touch a file that another program has open, on any system."""

import errno
from pathlib import Path


def hold(monkeypatch, method, is_held):
    """Makes a method of `Path` fail for as long as `is_held()`."""
    real = getattr(Path, method)

    def refusing(path, *args, **kwargs):
        if is_held():
            raise PermissionError(errno.EACCES, "Access is denied", str(path))
        return real(path, *args, **kwargs)

    monkeypatch.setattr(Path, method, refusing)
