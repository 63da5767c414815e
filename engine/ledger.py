"""The hidden file in which a folder says what Choreoscope wrote into it, and whose movement each file holds.

A file is recognised by its contents, so that somebody else's file of the same name is never taken for it.
"""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path, PureWindowsPath

from .storage import Facts, InFolder, JsonFormat

LEDGER_NAME = ".choreoscope.json"
_FORMAT = JsonFormat("list of written files", 1, "Delete it, or choose another folder.")


def digest_of(source: Path | bytes) -> str:
    """Hash some bytes, a file, or the files in a folder."""
    if isinstance(source, bytes):
        return hashlib.sha256(source).hexdigest()
    if source.is_dir():
        return digest_of("".join(sorted(digest_of(each) for each in source.glob("[!.]*") if each.is_file())).encode())
    with source.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@dataclass(frozen=True)
class Origin:
    """Whose movement something was made from."""

    takes: list[str] = field(default_factory=list)
    """The ids of the takes."""
    people: dict[str, str] = field(default_factory=dict)
    """Each name that it holds, with that person's id where they are in a studio."""
    standards: list[list[str]] = field(default_factory=list)
    """For each standard that it shows, the ids of the takes behind that."""

    def to_json(self) -> Facts:
        """Return it as it is stored."""
        return {"takes": self.takes, "people": self.people, "standards": self.standards}

    @staticmethod
    def from_json(facts: Facts) -> "Origin":
        """Read what `to_json` returned."""
        people = {name: str(person) for name, person in facts["people"].items()}
        return Origin(list(map(str, facts["takes"])), people, [list(map(str, each)) for each in facts["standards"]])


@dataclass(frozen=True)
class Entry:
    """One file as a command wrote it. Its `name` is its path from the ledger's folder."""

    name: str
    command: str
    size: int
    digest: str
    origin: Origin

    @staticmethod
    def of(name: str, command: str, content: Path | bytes, origin: Origin) -> "Entry":
        """Describe a file, or the bytes that are about to become one."""
        size = len(content) if isinstance(content, bytes) else content.stat().st_size
        return Entry(name, command, size, digest_of(content), origin)

    def describes(self, path: Path) -> bool:
        """Tell whether a file has exactly these contents."""
        return path.is_file() and path.stat().st_size == self.size and digest_of(path) == self.digest


@dataclass(frozen=True)
class Ledger:
    """The record of one folder's written files."""

    folder: Path

    path = InFolder(LEDGER_NAME)

    def entries(self) -> list[Entry]:
        """Read every entry, the newest last."""
        return _FORMAT.load(self.path, _build_entries) if self.path.exists() else []

    def entry_of(self, name: str) -> Entry | None:
        """Return a file's entry, unless it has none or has changed since."""
        named = (each for each in reversed(self.entries()) if each.name == name)
        return next((each for each in named if each.describes(self.folder / name)), None)

    def add(self, new: Iterable[Entry]) -> None:
        """Record files. An earlier entry stays while it is true, so this can be done before a file is replaced."""
        latest = {each.name: each for each in new}

        def is_true(each: Entry) -> bool:
            if each.name not in latest:
                return (self.folder / each.name).exists()
            return each.digest != latest[each.name].digest and each.describes(self.folder / each.name)

        self.save([*filter(is_true, self.entries()), *latest.values()])

    def save(self, entries: Iterable[Entry]) -> None:
        """Replace all the entries."""
        keys = ("name", "command", "size", "digest")
        files = [{key: getattr(each, key) for key in keys} | each.origin.to_json() for each in entries]
        _FORMAT.save(self.path, {"files": files})


def _build_entries(facts: Facts, version: int) -> list[Entry]:
    files = facts["files"]
    if any((name := PureWindowsPath(each["name"])).anchor or ".." in name.parts for each in files):
        raise ValueError("A file is outside the folder.")
    return [Entry(e["name"], e["command"], int(e["size"]), str(e["digest"]), Origin.from_json(e)) for e in files]
