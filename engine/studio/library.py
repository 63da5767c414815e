"""A studio's standards, one file each."""

from dataclasses import dataclass, replace
from pathlib import Path

from ..batch import Notify, ignore, successes, try_each
from ..compare.template import SUFFIX, Template
from ..errors import Refusal
from ..storage import write_atomically
from .names import free_path, name_key


@dataclass(frozen=True)
class Library:
    """A folder of standards."""

    folder: Path

    def contents(self, note: Notify = ignore) -> dict[Path, Template]:
        """Open every standard, and note each that does not open."""
        paths = sorted(self.folder.glob(f"[!.]*{SUFFIX}"))
        return dict(successes(paths, try_each(paths, Template.unpack), note))

    def templates(self) -> list[Template]:
        """List the standards that open."""
        return list(self.contents().values())

    def find(self, name: str) -> Path | None:
        """Find a standard's file by its name, whatever the case and punctuation."""
        return next((path for path, each in self.contents().items() if name_key(each.name) == name_key(name)), None)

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
        saved = self.add(template, overwrite=self.find(template.name) == path)
        if saved != path:
            path.unlink()
        return saved


def export_standard(path: Path, destination: Path) -> None:
    """Write a copy for someone else, which does not say whose takes it was made from."""
    write_atomically(destination, replace(Template.unpack(path), sources=()).pack())
