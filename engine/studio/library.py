"""A studio's standards, one file each."""

from dataclasses import dataclass, replace
from pathlib import Path

from ..compare.template import SUFFIX, Template
from ..errors import Refusal
from ..storage import write_atomically
from .names import free_path, plain


@dataclass(frozen=True)
class Library:
    folder: Path

    def contents(self) -> tuple[dict[Path, Template], list[str]]:
        """Every standard that opens, and a message for each that does not."""
        templates, problems = {}, []
        for path in sorted(self.folder.glob(f"[!.]*{SUFFIX}")):
            try:
                templates[path] = Template.unpack(path)
            except Refusal as refusal:
                problems.append(str(refusal))
        return templates, problems

    def templates(self) -> list[Template]:
        return list(self.contents()[0].values())

    def find(self, name: str) -> Path | None:
        return next((path for path, each in self.contents()[0].items() if plain(each.name) == plain(name)), None)

    def add(self, template: Template, overwrite: bool = False) -> Path:
        """A starter standard makes way for a real one of its name without being asked."""
        if not template.name.strip():
            raise Refusal("A standard needs a name. Type one.")
        path = self.find(template.name)
        if path and not overwrite and (template.is_synthetic or not Template.unpack(path).is_synthetic):
            raise Refusal(f"The library already has a standard called {template.name}. Choose another name.")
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


def share(path: Path, destination: Path) -> None:
    """A copy for someone else, which does not say whose takes it was made from."""
    write_atomically(destination, replace(Template.unpack(path), sources=()).pack())
