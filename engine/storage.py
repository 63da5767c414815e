"""Atomic writes, and the versioned archive in which takes, templates and models are stored.

An archive is a NumPy .npz file whose `header` array holds JSON. It never contains a pickle.
"""

import io
import json
import os
import uuid
import zipfile
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from .errors import Refusal

MAX_ARCHIVE_BYTES = 2**30
PARTIAL = ".partial-"
"""How the name of a file begins until it is whole. Only a killed process leaves one behind."""
Stored = TypeVar("Stored")
Facts = dict[str, Any]
Arrays = dict[str, Any]


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path that takes the place of `path` only once the block has ended well."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f"{PARTIAL}{uuid.uuid4().hex[:8]}{path.suffix}")
    try:
        yield scratch
        with scratch.open("rb+") as written:
            os.fsync(written.fileno())
        scratch.replace(path)
    except OSError as error:
        if error.filename in (None, str(scratch)):
            error.filename = str(path)
        raise
    finally:
        scratch.unlink(missing_ok=True)


def write_atomically(path: Path, content: bytes) -> None:
    with replacing(path) as scratch:
        scratch.write_bytes(content)


@dataclass(frozen=True)
class Archive:
    """One stored format: what it holds, in the user's words, and the newest version that this release knows."""

    kind: str
    version: int

    def pack(self, facts: Mapping[str, Any], arrays: Mapping[str, np.ndarray]) -> bytes:
        header = json.dumps({"kind": self.kind, "version": self.version, "facts": facts}).encode()
        members: dict[str, Any] = {"header": np.frombuffer(header, np.uint8), **arrays}
        buffer = io.BytesIO()
        np.savez(buffer, **members)
        return buffer.getvalue()

    def save(self, path: Path, facts: Mapping[str, Any], arrays: Mapping[str, np.ndarray]) -> None:
        write_atomically(path, self.pack(facts, arrays))

    def load(self, source: Path | bytes, build: Callable[[Facts, Arrays], Stored]) -> Stored:
        """Open a file or packed bytes. `build` makes the object, and may raise ValueError at contents that misfit."""
        name = source.name if isinstance(source, Path) else f"The stored {self.kind}"
        with source.open("rb") if isinstance(source, Path) else io.BytesIO(source) as stream:
            try:
                return build(*self._read(stream, name))
            except (zipfile.BadZipFile, zlib.error, EOFError, LookupError, TypeError, ValueError, MemoryError) as error:
                raise Refusal(
                    f"{name}: this is not a Choreoscope {self.kind}, or it is damaged. Choose or make another."
                ) from error

    def _read(self, stream: Any, name: str) -> tuple[Facts, Arrays]:
        with np.lib.npyio.NpzFile(stream, allow_pickle=False) as members:
            if sum(entry.file_size for entry in members.zip.infolist()) > MAX_ARCHIVE_BYTES:
                raise Refusal(f"{name}: it unpacks to more than 1 GB, which no {self.kind} does. Choose another file.")
            header = json.loads(bytes(members["header"]))
            if header["kind"] != self.kind:
                raise Refusal(f"{name}: this is a Choreoscope {header['kind']}. Choose a {self.kind} instead.")
            if header["version"] > self.version:
                raise Refusal(f"{name}: a newer Choreoscope made this {self.kind}. Update Choreoscope to open it.")
            return header["facts"], {key: members[key] for key in members.files if key != "header"}
