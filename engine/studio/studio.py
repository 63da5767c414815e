"""The studio folder, and the sheet that lists its takes. docs/files.md describes the layout."""

import os
import shutil
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ..errors import Refusal
from ..formats.sheet import COLUMNS, SheetRow, read_sheet, spreadsheet_bytes
from ..storage import InFolder, JsonFormat, write_atomically
from .library import Library

_FORMAT = JsonFormat("studio", 1, "Restore it from a backup, or delete it.")
UNTRIMMED = "untrimmed"
"""The column that names the whole recording of a take that was trimmed."""
_ALWAYS_SHOWN = ("file", "dancer", "action", "date", "standard", "score")
_LOCK_SECONDS = 10


@dataclass(frozen=True)
class Studio:
    """A teacher's folder of recordings, standards and models, with the sheet that lists the takes."""

    folder: Path

    sheet = InFolder("takes.csv")
    recordings = InFolder("recordings")
    network = InFolder("models/network.model")
    training_page = InFolder("models/training.html")
    roster = InFolder("models/dancers.model")
    report = InFolder("report")
    videos = InFolder("videos")
    trials = InFolder("trials")
    cache = InFolder(".cache")
    """The folder for what can be worked out again."""

    @staticmethod
    def of_sheet(sheet: Path) -> "Studio | None":
        """Return the studio whose sheet this is, or None for a sheet that stands alone."""
        studio = Studio(sheet.parent)
        has_own_files = (studio.folder / "studio.json").exists() or studio.library.folder.is_dir()
        return studio if sheet == studio.sheet and has_own_files else None

    @property
    def library(self) -> Library:
        return Library(self.folder / "standards")

    def rows(self) -> list[SheetRow]:
        """Read the sheet as it is now."""
        self.facts()  # Refuses a studio from a later release.
        return list(read_sheet(self.sheet).rows) if self.sheet.exists() else []

    def key(self, file: Path) -> str:
        """Return what the sheet calls a recording: its path from the studio, so that the folder can move."""
        same_drive = file.absolute().drive.casefold() == self.folder.absolute().drive.casefold()
        return Path(os.path.relpath(file, self.folder) if same_drive else file).as_posix()

    def files_of(self, row: SheetRow) -> list[Path]:
        """List a take's recording, and the whole one if it was trimmed."""
        return [row.file, self.folder / row.others[UNTRIMMED]] if UNTRIMMED in row.others else [row.file]

    def uid(self) -> str:
        """Return an id that differs for every studio, and survives moving or renaming the folder."""
        if "identity" not in self.facts() and self.sheet.exists():
            with suppress(OSError), self.editing_facts():  # A read-only studio goes by its path.
                pass
        return str(self.facts().get("identity", self.folder))

    @contextmanager
    def _locked(self) -> Iterator[None]:
        import filelock

        self.folder.mkdir(parents=True, exist_ok=True)
        try:
            with filelock.FileLock(self.folder / ".lock", timeout=_LOCK_SECONDS):
                yield
        except filelock.Timeout as error:
            raise Refusal(
                "{file}: another Choreoscope is changing this studio. Try again soon.", file=self.folder
            ) from error

    @contextmanager
    def editing(self) -> Iterator[list[SheetRow]]:
        """Lock the sheet and yield its rows to change in place, so that nobody else's changes are lost."""
        with self._locked():
            rows = self.rows()
            yield rows
            known = [c for c in COLUMNS if c in _ALWAYS_SHOWN or any(getattr(r, c) not in (None, "") for r in rows)]
            others = list(dict.fromkeys(name for row in rows for name in row.others))
            cells = ([self._cell(row, c) for c in known] + [row.others.get(c) for c in others] for row in rows)
            write_atomically(self.sheet, spreadsheet_bytes([known + others, *cells]))

    def _cell(self, row: SheetRow, column: str) -> object:
        value = getattr(row, column)
        if isinstance(value, float) and value.is_integer():
            return int(value)
        return {"file": self.key(row.file), "standard": "yes" if row.standard else ""}.get(column, value)

    def add(self, new: Iterable[SheetRow]) -> None:
        """List these takes after the others, except any that the sheet has already."""
        with self.editing() as rows:
            known = {self.key(row.file) for row in rows}
            rows += [row for row in new if self.key(row.file) not in known]

    def label(self, key: str, **labels: Any) -> None:
        """Change one take's dancer, action, date or any other field of `SheetRow`."""
        with self.editing() as rows:
            rows[:] = [replace(row, **labels) if self.key(row.file) == key else row for row in rows]

    def remove(self, keys: Iterable[str]) -> None:
        """Delete takes, and the studio's own copies of their recordings. A recording kept elsewhere is left alone."""
        unwanted = set(keys)
        with self.editing() as rows:
            files = [file for row in rows if self.key(row.file) in unwanted for file in self.files_of(row)]
            rows[:] = [row for row in rows if self.key(row.file) not in unwanted]
        for file in files:
            if self.recordings.resolve() in file.resolve().parents:
                shutil.rmtree(file) if file.is_dir() else file.unlink(missing_ok=True)

    def facts(self) -> dict[str, Any]:
        """Read what studio.json holds besides its version."""
        path = self.folder / "studio.json"
        return _FORMAT.load(path, lambda facts, version: facts) if path.exists() else {}

    @contextmanager
    def editing_facts(self) -> Iterator[dict[str, Any]]:
        """Lock studio.json and yield its contents to change in place."""
        with self._locked():
            facts = self.facts()
            yield facts
            _FORMAT.save(self.folder / "studio.json", {"identity": uuid.uuid4().hex} | facts)

    def learned_from(self, model: Path) -> list[str]:
        """Name the dancers whose takes a model learned from."""
        return list(self.facts().get("learned_from", {}).get(self.key(model), []))

    def set_learned_from(self, model: Path, dancers: Iterable[str]) -> None:
        """Remember whose takes a model learned from, for when one of them is deleted."""
        with self.editing_facts() as facts:
            facts.setdefault("learned_from", {})[self.key(model)] = sorted(set(dancers))
