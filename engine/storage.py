"""Atomic writes, and the versioned formats in which everything is stored.

Each format's module spells out its own keys, so that renaming a field in the code never changes a file.
"""

import io
import json
import os
import time
import uuid
import zipfile
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from .errors import Refusal
from .messages import Message

MAX_ARCHIVE_BYTES, MAX_JSON_BYTES = 2**30, 100 * 2**20
MAX_JSON_DEPTH = 100
HELD_SECONDS = 3.0
"""How long to wait for another program to let go of a file."""
PARTIAL = ".partial-"
"""How the name of a file begins until it is whole. Only a killed process leaves one behind."""
Stored = TypeVar("Stored")
Result = TypeVar("Result")
Facts = dict[str, Any]
Arrays = dict[str, Any]
_DAMAGED = "{file}: this is not a Choreoscope {kind}, or it is damaged. {cure}"
_MISFITS = (ValueError, TypeError, LookupError, AttributeError, RecursionError)


def retry_while_held(action: Callable[[], Result]) -> Result:
    """Do something to a file, waiting out a virus scanner or sync tool. Windows refuses while one has it open."""
    deadline, pause = time.monotonic() + HELD_SECONDS, 0.01
    while time.monotonic() < deadline:
        with suppress(PermissionError):
            return action()
        time.sleep(pause)
        pause = min(2 * pause, 0.2)
    return action()


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path that takes the place of `path` only once the block has ended well."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f"{PARTIAL}{uuid.uuid4().hex[:8]}{path.suffix}")
    try:
        yield scratch
        with retry_while_held(lambda: scratch.open("rb+")) as written:
            os.fsync(written.fileno())
        retry_while_held(lambda: scratch.replace(path))
    except OSError as error:
        if error.filename in (None, str(scratch)):
            error.filename = str(path)
        raise
    finally:
        with suppress(PermissionError):  # It must not hide the error that matters.
            retry_while_held(lambda: scratch.unlink(missing_ok=True))


def write_atomically(path: Path, content: bytes) -> None:
    with replacing(path) as scratch:
        scratch.write_bytes(content)


@dataclass(frozen=True)
class InFolder:
    """An attribute that gives a fixed path inside its owner's `folder`."""

    relative: str

    def __get__(self, instance: Any, owner: type) -> Path:
        return instance.folder / self.relative


@dataclass(frozen=True)
class Format:
    """One stored format: what it holds in the user's words, its newest version, and what to do if it is damaged."""

    kind: str
    version: int
    cure: str = "Choose or make another."

    def require_known(self, version: float, file: object) -> None:
        """Refuse a file from a later release, which this one might misread or spoil."""
        if version > self.version:
            raise self._refusal("{file}: a newer Choreoscope made this {kind}. Update Choreoscope to open it.", file)

    def _require_within(self, limit: int, size: int, file: object) -> None:
        if size > limit:
            raise self._refusal("{file}: it is over {limit} MB, which no {kind} is. {cure}", file, limit=limit >> 20)

    def _parse_json(self, content: bytes, file: object) -> Any:
        """Parse JSON, and refuse any that is deep enough to exhaust the stack of whatever walks it later."""
        with suppress(RecursionError):
            level = [document := json.loads(content)]
            for _ in range(MAX_JSON_DEPTH + 1):
                nested = [each for each in level if isinstance(each, dict | list)]
                if not nested:
                    return document
                level = [item for each in nested for item in (each.values() if isinstance(each, dict) else each)]
        too_deep = "{file}: its contents are nested over {limit} levels deep, which no {kind} is. {cure}"
        raise self._refusal(too_deep, file, limit=MAX_JSON_DEPTH)

    def _refusal(self, template: str, file: object, **values: Any) -> Refusal:
        return Refusal(template, file=file, kind=Message(self.kind), cure=Message(self.cure), **values)


@dataclass(frozen=True)
class JsonFormat(Format):
    """A JSON object whose `key` gives its version."""

    key: str = "format"

    def save(self, path: Path, facts: Mapping[str, Any]) -> None:
        write_atomically(path, json.dumps({self.key: self.version, **facts}, indent=1, ensure_ascii=False).encode())

    def load(self, path: Path, build: Callable[[Facts, int], Stored]) -> Stored:
        """Open a file. `build` gets its contents and version, and may raise ValueError at contents that misfit."""
        self._require_within(MAX_JSON_BYTES, path.stat().st_size, path)
        try:
            facts = dict(self._parse_json(path.read_bytes(), path))
            self.require_known(version := facts.pop(self.key), path)
            return build(facts, version)
        except _MISFITS as error:
            raise self._refusal(_DAMAGED, path) from error


class Archive(Format):
    """A NumPy .npz file whose `header` array holds JSON. It never contains a pickle."""

    def pack(self, facts: Mapping[str, Any], arrays: Mapping[str, np.ndarray]) -> bytes:
        header = json.dumps({"kind": self.kind, "version": self.version, "facts": facts}).encode()
        members: dict[str, Any] = {"header": np.frombuffer(header, np.uint8), **arrays}
        buffer = io.BytesIO()
        np.savez(buffer, **members)
        return buffer.getvalue()

    def save(self, path: Path, facts: Mapping[str, Any], arrays: Mapping[str, np.ndarray]) -> None:
        write_atomically(path, self.pack(facts, arrays))

    def load(self, source: Path | bytes, build: Callable[[Facts, Arrays, int], Stored]) -> Stored:
        """Open a file or packed bytes. `build` gets the contents and version, and may raise ValueError at a misfit."""
        name = source.name if isinstance(source, Path) else Message("The stored {kind}", kind=Message(self.kind))
        with source.open("rb") if isinstance(source, Path) else io.BytesIO(source) as stream:
            try:
                return build(*self._read(stream, name))
            except (zipfile.BadZipFile, zlib.error, EOFError, MemoryError, *_MISFITS) as error:
                raise self._refusal(_DAMAGED, name) from error

    def _read(self, stream: Any, name: str) -> tuple[Facts, Arrays, int]:
        with np.lib.npyio.NpzFile(stream, allow_pickle=False) as members:
            self._require_within(MAX_ARCHIVE_BYTES, sum(entry.file_size for entry in members.zip.infolist()), name)
            header = self._parse_json(bytes(members["header"]), name)
            if header["kind"] != self.kind:
                wrong_kind = "{file}: this is a Choreoscope {found}. Choose a {kind} instead."
                raise self._refusal(wrong_kind, name, found=Message(header["kind"]))
            self.require_known(header["version"], name)
            arrays = {key: members[key] for key in members.files if key != "header"}
            return header["facts"], arrays, header["version"]
