"""The one rule on replacing files.

Nothing that exists is replaced unless the user says so, and an input never is, nor a studio's sheet, register or
recordings. A folder that the same command wrote earlier is refreshed, and the files in it that the command did not
write are left alone.
"""

import datetime
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from ..batch import Notify, ignore
from ..errors import Refusal
from ..formats.sheet.grid import is_present
from ..ledger import Entry, Ledger, Origin
from ..messages import Message
from ..storage import write_atomically
from .studio import Studio


def require_free(outputs: Iterable[Path], inputs: Iterable[Path], overwrite: bool) -> None:
    """Refuse to write files that would break the rule. An input that is a folder stands for the files in it."""
    if not (existing := [path for path in outputs if path.exists()]):
        return
    protected = set(map(_identity, inputs))
    folders = {folder for path in existing for each in (path.absolute(), path.resolve()) for folder in each.parents}
    studios = (Studio.of_sheet(sheet) for folder in folders if is_present(sheet := Studio(folder).sheet))
    studios_own = {_identity(file) for studio in studios if studio for file in studio.irreplaceable()}
    for path in existing:
        if path.is_dir():
            raise Refusal("{file}: this is a folder. Give the name of a file to write.", file=path)
        if {_identity(path), _identity(path.parent)} & protected:
            raise Refusal(
                "{file}: this is one of the inputs, which are never overwritten. Choose another name.", file=path
            )
        if {_identity(path), _identity(path.parent)} & studios_own:
            words = "{file}: a studio's list and recordings are never overwritten. Choose another name."
            raise Refusal(words, file=path)
    if not overwrite:
        raise Refusal(
            "{file}: this file exists. Choose another name, or add --overwrite to replace it.", file=existing[0]
        )


def _identity(path: Path) -> object:
    """Return what is equal for every spelling of one file's path. Some network drives number no files."""
    with suppress(OSError):
        if (status := path.stat()).st_ino:
            return status.st_dev, status.st_ino
    return path.absolute()


@dataclass(frozen=True)
class OutputFolder:
    """A folder that one command fills, and refreshes when it is run again. Names are paths from the folder."""

    folder: Path
    command: str
    inputs: Sequence[Path] = ()
    overwrite: bool = False
    note: Notify = ignore
    unrecorded: Callable[[Path], Iterable[Path]] = lambda folder: ()
    """Finds the command's files in a folder from the first release, which kept no ledger."""

    def require_free(self, names: Collection[str]) -> None:
        """Refuse now, and not after the work is done, if these files could not be written."""
        self._survey(names)

    def make_room(self, names: Collection[str]) -> set[str]:
        """Refuse as `require_free` does, set aside any that the user has edited, and list the command's own files."""
        own, edited = self._survey(names)
        for path in () if self.overwrite else (self.folder / name for name in edited):
            when = datetime.datetime.fromtimestamp(path.stat().st_mtime)
            kept = path.with_stem(f"{path.stem} (edited {when:%Y-%m-%d %H.%M.%S})")
            require_free([kept], (), overwrite=False)
            path.rename(kept)
            self.note(Message("{file} had been edited, so it is kept as {name}.", file=path.name, name=kept.name))
        return own

    def write(
        self, files: Mapping[str, bytes], origins: Mapping[str, Origin] | None = None, whole: bool = True
    ) -> None:
        """Write files. If they are the `whole` of the command's output, what else it wrote earlier is removed."""
        own, origins = self.make_room(files), origins or {}
        entries = (
            Entry.of(name, self.command, content, origins.get(name, Origin())) for name, content in files.items()
        )
        Ledger(self.folder).add(entries)
        protected = set(map(_identity, self.inputs))
        for stale in (self.folder / name for name in own - files.keys() if whole):
            if _identity(stale) not in protected:
                stale.unlink(missing_ok=True)
        for name, content in files.items():
            write_atomically(self.folder / name, content)

    def _survey(self, names: Collection[str]) -> tuple[set[str], list[str]]:
        """Return the command's files that are as it wrote them, and those of `names` that have been edited since."""
        if self.folder.is_file():
            raise Refusal("{file}: this is a file. Give the name of a folder to write into.", file=self.folder)
        require_free((self.folder / name for name in names), self.inputs, overwrite=True)
        entries = [each for each in Ledger(self.folder).entries() if each.command == self.command]
        own = {each.name for each in entries if each.describes(self.folder / each.name)}
        if not entries:
            own = {path.relative_to(self.folder).as_posix() for path in self.unrecorded(self.folder)}
        intact = {_identity(self.folder / name) for name in own}
        rest = [name for name in names if (path := self.folder / name).exists() and _identity(path) not in intact]
        if not self.overwrite and (foreign := sorted(set(rest) - {each.name for each in entries})):
            raise Refusal(
                "{file}: this was not written here earlier, and would be lost. Move it away, or add --overwrite.",
                file=self.folder / foreign[0],
            )
        return own, rest
