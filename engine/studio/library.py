"""A studio's standards, one file each."""

from collections import defaultdict
from dataclasses import dataclass, replace
from pathlib import Path

from ..batch import Notify, ignore, successes, try_each
from ..compare.template import SUFFIX, Template
from ..errors import Refusal
from ..ledger import digest_of
from ..messages import Message, comma_list
from ..storage import write_atomically
from .footage import with_studios_video
from .names import free_path, name_key

_unpacked: dict[Path, tuple[str, Template]] = {}
"""The standards of the library that was last listed, each with its file's digest. Lists are refreshed very often."""


def _open(path: Path) -> Template:
    digest = digest_of(path)
    if path not in _unpacked or _unpacked[path][0] != digest:
        _unpacked[path] = digest, Template.unpack(path)
    return with_studios_video(_unpacked[path][1], path)


@dataclass(frozen=True)
class Library:
    """A folder of standards."""

    folder: Path

    def files(self) -> list[Path]:
        """List the standards' files."""
        return sorted(self.folder.glob(f"[!.]*{SUFFIX}"))

    def contents(self, note: Notify = ignore) -> dict[Path, Template]:
        """Open every standard. Note each that does not open, and each name that two different ones share."""

        def damaged(problem: str) -> None:
            words = "{problem} Until it is restored or moved out of {folder}, no class is scored."
            note(Message(words, problem=problem, folder=self.folder))

        paths, namesakes = self.files(), defaultdict[str, list[Path]](list)
        for path in _unpacked.keys() - paths:
            del _unpacked[path]
        templates = dict(successes(paths, try_each(paths, _open), damaged))
        for path, template in templates.items():
            namesakes[name_key(template.name)].append(path)
        for first, *others in namesakes.values():
            if any(other.read_bytes() != first.read_bytes() for other in others):
                words = "Two standards are called {name}, perhaps after a sync conflict: {files}. Delete one."
                note(Message(words, name=templates[first].name, files=comma_list(p.name for p in (first, *others))))
        return templates

    def templates(self) -> list[Template]:
        """List the standards. Refuses if any is damaged or in conflict, since another would be used in its place."""
        problems: list[str] = []
        templates = {name_key(each.name): each for each in self.contents(problems.append).values()}
        if problems:
            raise Refusal(problems[0])
        return list(templates.values())

    def find(self, name: str) -> Path | None:
        """Find a standard's file by its name, whatever the case and punctuation."""
        found = (path for path, each in self.contents().items() if name_key(each.name) == name_key(name))
        return min(found, key=lambda path: len(path.name), default=None)  # A copy's file has the longer name.

    def add(self, template: Template, overwrite: bool = False) -> Path:
        """Save a standard. A starter makes way for a real one of its name without `overwrite`."""
        if not template.name.strip():
            raise Refusal("A standard needs a name. Type one.")
        path = self.find(template.name)
        if path and not overwrite and (template.is_synthetic or not Template.unpack(path).is_synthetic):
            raise Refusal("The library already has a standard called {name}. Choose another name.", name=template.name)
        path = path or free_path(self.folder, template.name, SUFFIX)
        write_atomically(path, template.pack())
        return path

    def update(self, path: Path, template: Template) -> Path:
        """Save changes to the standard at `path`, which may include a new name."""
        if (old_name := Template.unpack(path).name) != template.name:
            template = replace(template, action=template.action or old_name)  # Sheets still call it that.
        if name_key(old_name) == name_key(template.name) and template.name.strip():
            write_atomically(path, template.pack())
            return path
        saved = self.add(template)
        path.unlink()
        return saved
