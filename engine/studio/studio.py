"""The studio folder, and the sheet that lists its takes. docs/reference/files.md describes the layout."""

import glob
import os
import re
import shutil
import uuid
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ..batch import attempt
from ..errors import Refusal
from ..formats import SUFFIXES, is_frame_folder
from ..formats.readers.files import frame_files
from ..formats.sheet import Grid, Sheet, SheetRow, read_grid
from ..formats.sheet.grid import is_present
from ..formats.sheet.rows import ID_COLUMN, LABELS, parse_sheet
from ..ledger import Entry, Ledger, Origin
from ..messages import Message
from ..storage import Facts, InFolder, retry_while_held, write_atomically
from .footage import companions_of, follow_renamed_videos
from .library import Library
from .names import FreeNames, safe_name
from .register import FACTS_FORMAT, FACTS_NAME, Register, id_from_labels
from .workbooks import Workbooks

_ALWAYS_SHOWN = ("file", *LABELS[:6])
_LOCK_SECONDS = 10


@dataclass
class Contents:
    """A studio's sheet and studio.json, as they are read and changed together."""

    grid: Grid
    sheet: Sheet
    rows: list[SheetRow]
    """Those of `sheet`, to be changed."""
    register: Register
    facts: Facts


@dataclass(frozen=True)
class Studio:
    """A teacher's folder of recordings, standards and models, with the sheet that lists the takes."""

    folder: Path

    sheet = InFolder("takes.csv")
    facts_file = InFolder(FACTS_NAME)
    recordings = InFolder("recordings")
    network = InFolder("models/network.model")
    training_page = InFolder("models/training.html")
    roster = InFolder("models/dancers.model")
    report = InFolder("report")
    videos = InFolder("videos")
    outbox = InFolder("send")
    tables = InFolder("tables")
    trials = InFolder("trials")
    reviews = InFolder("reviews")
    marking = InFolder("reviews/studio.marking")
    cache = InFolder(".cache")
    """The folder for what can be worked out again."""

    @staticmethod
    def of_sheet(sheet: Path) -> "Studio | None":
        """Return the studio whose sheet this is, or None for a sheet that stands alone."""
        studio = Studio(sheet.parent)
        has_own_files = studio.facts_file.exists() or studio.library.folder.is_dir()
        return studio if sheet == studio.sheet and has_own_files else None

    @staticmethod
    def containing(path: Path) -> "Studio | None":
        """Return the studio that a file is in, or would be in once written."""
        studios = map(Studio, path.resolve().parents)
        return next((each for each in studios if is_present(each.facts_file) and is_present(each.sheet)), None)

    @property
    def library(self) -> Library:
        return Library(self.folder / "standards")

    @property
    def workbooks(self) -> Workbooks:
        return Workbooks(self.folder / "spreadsheet")

    def review_file(self, take_id: str) -> Path:
        """Return where what the teacher says about a take is kept."""
        return self.reviews / f"{safe_name(take_id)}.review"

    def key(self, file: Path) -> str:
        """Return what the sheet calls a recording: its path from the studio, so that the folder can move."""
        same_drive = file.absolute().drive.casefold() == self.folder.absolute().drive.casefold()
        return Path(os.path.relpath(file, self.folder) if same_drive else file).as_posix()

    def rows(self) -> list[SheetRow]:
        """Read the sheet as it is now."""
        return self.read().rows

    def by_key(self, rows: Iterable[SheetRow]) -> dict[str, SheetRow]:
        """Index rows by their file's key; or by their id, where several share a file."""
        keyed = [(self.key(row.file), row) for row in rows]
        counts = Counter(key for key, _ in keyed)
        return {key if counts[key] == 1 else row.take_id: row for key, row in keyed}

    def read(self, encoding: str | None = None) -> Contents:
        """Read the sheet with its ids, having merged any workbook that was saved. Otherwise it is not rewritten."""
        problems = self.merge_workbooks()
        contents, stored = self._load(encoding)
        if contents.rows and contents.register.to_json() != stored:
            with suppress(OSError), self.locked():  # A studio can be read where it cannot be written.
                self._save_facts(contents := self._load(encoding, keep=True)[0])
        return replace(contents, sheet=replace(contents.sheet, notes=(*problems, *contents.sheet.notes)))

    def _grid(self, encoding: str | None = None) -> Grid:
        return read_grid(self.sheet, encoding) if self.sheet.exists() else Grid([], list(_ALWAYS_SHOWN), [])

    def _load(self, encoding: str | None = None, keep: bool = False) -> tuple[Contents, Facts]:
        """Return the contents, and the register as it was stored. `keep` says that they are about to be saved."""
        facts, register = self._load_facts(keep)
        stored, grid, is_first = register.to_json(), self._grid(encoding), "takes" not in facts
        sheet = parse_sheet(self.sheet, grid)
        rows = register.follow(sheet.rows, self.key, is_first)
        if keep and is_first:
            self._migrate(rows, register, facts)
        return Contents(grid, replace(sheet, rows=tuple(rows)), rows, register, facts), stored

    def _load_facts(self, keep: bool) -> tuple[Facts, Register]:
        def build(facts: Facts, version: int) -> tuple[Facts, Register]:
            facts = {"identity": uuid.uuid4().hex} | facts if keep else facts
            facts["learned_from"] = {str(k): list(map(str, v)) for k, v in facts.get("learned_from", {}).items()}
            return facts, Register.from_json(self.folder, facts)

        is_stored = self.facts_file.exists()
        return FACTS_FORMAT.load(self.facts_file, build) if is_stored else build({}, FACTS_FORMAT.version)

    def _migrate(self, rows: list[SheetRow], register: Register, facts: Facts) -> None:
        """Find the copies that version 1 lost track of when a take was trimmed twice, and record its models."""
        listed = {file for row in rows for file in row.files}
        for row in rows:
            stem, take = row.files[-1].stem, register.takes[row.take_id]
            for path in self.recordings.glob(f"{glob.escape(stem)} trimmed*.csv") if row.original else ():
                if path not in listed and re.fullmatch(r"( trimmed( \d+)?)+", path.stem.removeprefix(stem)):
                    take.files = take.first_files = [*take.files, self.key(path)]
        for model in (self.network, self.roster):
            names = [name for name in facts["learned_from"].get(self.key(model), ()) if name]
            # Under a name that is no longer listed it could hold anybody, which is what having no entry means.
            if model.exists() and names and all(map(register.called, names)):
                origin = Origin(list(map(id_from_labels, names)), {name: register.called(name) for name in names})
                Ledger(model.parent).add([Entry.of(model.name, "", model, origin)])

    def _save_facts(self, contents: Contents) -> None:
        contents.register.hash_new_files()
        follow_renamed_videos(contents.register)
        facts = contents.facts | contents.register.to_json()
        FACTS_FORMAT.save(self.facts_file, {key: value for key, value in facts.items() if key != "learned_from"})

    def uid(self) -> str:
        """Return an id that differs for every studio, and survives moving or renaming the folder."""
        if "identity" not in self.facts() and self.sheet.exists():
            self.read()
        return str(self.facts().get("identity", self.folder))  # A read-only studio goes by its path.

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep every other Choreoscope from changing the studio. It can be taken again while it is held."""
        import filelock

        self.folder.mkdir(parents=True, exist_ok=True)
        try:
            with filelock.FileLock(self.folder.resolve() / ".lock", timeout=_LOCK_SECONDS, is_singleton=True):
                yield
        except filelock.Timeout as error:
            raise Refusal(
                "{file}: another Choreoscope is changing this studio. Try again soon.", file=self.folder
            ) from error

    @contextmanager
    def changing(self) -> Iterator[Contents]:
        """Lock the studio and yield its contents to change in place. Only the cells that were changed are rewritten.

        New rows have their ids once it ends.
        """
        with self.locked():
            self.merge_workbooks()
            contents = self._load(keep=True)[0]
            yield contents
            grid, before = contents.grid, {row.take_id: row for row in contents.sheet.rows}
            for heading in (*_ALWAYS_SHOWN, ID_COLUMN):
                grid.add_column(heading)
            contents.rows[:] = contents.register.follow(contents.rows, self.key)
            for row in contents.rows:
                self._write_row(grid, before.pop(row.take_id, None), row)
            deleted = {row.line for row in before.values()}
            grid.lines[:] = [line for index, line in enumerate(grid.lines) if index not in deleted]
            write_atomically(self.sheet, grid.to_csv())
            self._save_facts(contents)

    def _write_row(self, grid: Grid, old: SheetRow | None, row: SheetRow) -> None:
        if not old:
            grid.lines.append([])
        line = grid.lines[old.line if old else -1]
        if row != old:
            was, now = old.cells(self.key) if old else {}, row.cells(self.key)
            for heading in now | was:
                if (text := now.get(heading, "")) != was.get(heading, ""):
                    grid.put(line, heading, text)
        grid.put(line, ID_COLUMN, row.take_id)
        if not row.original:
            grid.put(line, "untrimmed", "")  # It may have named somebody else's.

    @contextmanager
    def editing(self) -> Iterator[list[SheetRow]]:
        """Lock the sheet and yield its rows to change in place, so that nobody else's changes are lost."""
        with self.changing() as contents:
            yield contents.rows

    def merge_workbooks(self) -> list[str]:
        """Bring the changes in saved workbooks into the sheet. Returns why any could not be."""

        def merge(path: Path) -> None:
            if not self.workbooks.is_merged(path):
                with self.locked():
                    self.facts()  # Refuses a studio from a later release.
                    self.workbooks.merge(path, self._grid(), lambda grid: write_atomically(self.sheet, grid.to_csv()))

        problems, handed_out = list[str](), self.workbooks.with_base()
        for path in self.workbooks.files():
            if path not in handed_out:
                words = "{file}: the list does not follow this copy. Take what you need from it, and delete it."
                problems.append(Message(words, file=path))
            elif problem := attempt(lambda: merge(path)).problem:  # noqa: B023  Called at once.
                problems.append(
                    Message("The spreadsheet's changes are not in the list yet. {problem}", problem=problem)
                )
        return problems

    def sheet_to_edit(self) -> Path:
        """Return the file to open in a spreadsheet program, whatever is wrong with the sheet.

        It is a new workbook; or one that could not be merged; or the sheet itself, if that is not even a table.
        """
        with self.locked():
            with suppress(Refusal, OSError), self.changing():  # It gains its ids, unless it has to be mended first.
                pass
            if not (grid := attempt(self._grid).value):
                return self.sheet
            unmerged = [path for path in self.workbooks.with_base() if not self.workbooks.is_merged(path)]
            return unmerged[0] if unmerged else self.workbooks.hand_out(grid)

    def recording_names(self, rows: Iterable[SheetRow]) -> FreeNames:
        """Offer names in `recordings` that no file or row has. They stay free while the lock is held."""
        return FreeNames(self.recordings, (file.name for row in rows for file in row.files))

    def add(self, new: Iterable[SheetRow]) -> None:
        """List these takes after the others, except any that the sheet has already."""
        with self.editing() as rows:
            known = {self.key(row.file) for row in rows}
            rows += [row for row in new if self.key(row.file) not in known]

    def label(self, *keys: str, **labels: Any) -> None:
        """Change some takes' dancer, action, date or any other field of `SheetRow`. A key may also be an id."""
        with self.editing() as rows:
            rows[:] = [replace(r, **labels) if {r.take_id, self.key(r.file)} & {*keys} else r for r in rows]

    def remove(self, keys: Iterable[str]) -> None:
        """Delete takes, their reviews, and the studio's own copies of their recordings, unless another row needs them.

        A recording that is not in `recordings` is left alone.
        """
        unwanted = set(keys)
        with self.locked():
            with self.changing() as contents:
                gone = {row.take_id for row in contents.rows if unwanted & {row.take_id, self.key(row.file)}}
                contents.rows[:] = [row for row in contents.rows if row.take_id not in gone]
            register = contents.register
            files = (file for take_id in gone for file in register.recordings_of(register.takes[take_id]))
            for file in self.deletable(files, self.files_of(contents.rows, register)):
                if file.resolve().is_relative_to(self.recordings.resolve()):
                    for each in (*companions_of(file), file):
                        delete(each)
            for take_id in gone:
                delete(self.review_file(take_id))

    def files_of(self, rows: Sequence[SheetRow], register: Register) -> list[Path]:
        """List the files that some rows name, and those that their takes had earlier."""
        earlier = (self.folder / key for row in rows for key in register.takes[row.take_id].files)
        return list(dict.fromkeys([*(file for row in rows for file in row.files), *earlier]))

    def irreplaceable(self) -> list[Path]:
        """List the sheet, the register, the workbooks and the listed recordings, as far as they can be read."""
        sheet = attempt(lambda: parse_sheet(self.sheet, self._grid())).value
        register = attempt(lambda: self._load_facts(keep=False)[1]).value
        files = [file for row in sheet.rows for file in row.files] if sheet else []
        takes = register.takes.values() if register else ()
        files += [self.folder / key for take in takes if take.listed for key in take.files]
        return [self.sheet, self.facts_file, *self.workbooks.with_base(), *self.reviews.glob("*"), *files]

    def deletable(self, files: Iterable[Path], others: Iterable[Path]) -> list[Path]:
        """Keep the recordings that are inside the studio, and that neither the `others` nor the studio itself need."""
        own = (self.sheet, self.facts_file, self.recordings, self.report, self.videos, self.trials, self.library.folder)
        needed = {file.resolve() for file in (*own, *others)}
        needed |= {parent for file in needed for parent in file.parents}
        found = []
        for file in filter(is_present, dict.fromkeys(files)):
            if (place := file.resolve()) in needed or not place.is_relative_to(self.folder.resolve()):
                continue
            is_copy = place.is_relative_to(self.recordings.resolve())
            if file.is_dir() and is_frame_folder(file):
                found += [file] if is_copy else frame_files(file)  # The user's own folder may hold more.
            elif file.is_file() and (is_copy or file.suffix.lower() in SUFFIXES):
                found.append(file)
        return found

    def all_files(self) -> list[Path]:
        """List the files at any depth, but not the cache's. Of another studio inside this one, only its sheet."""
        files: list[Path] = []
        for folder, inner, names in os.walk(self.folder):
            if (here := Studio(Path(folder))) != self and {here.sheet.name, here.facts_file.name} <= set(names):
                inner[:], names = [], [here.sheet.name]
            inner[:] = [name for name in inner if here.folder / name != self.cache]
            files += filter(Path.is_file, (here.folder / name for name in names))
        return sorted(files)

    def register(self) -> Register:
        """Return the register as it is now; or as it was last stored, if the sheet cannot be read."""
        contents = attempt(self.read).value
        return contents.register if contents else self._load_facts(keep=False)[1]

    def facts(self) -> Facts:
        """Read what studio.json holds besides its version."""
        return self._load_facts(keep=False)[0]

    @contextmanager
    def editing_facts(self) -> Iterator[Facts]:
        """Lock studio.json and yield what it holds besides the register, to change in place."""
        with self.editing_register() as contents:
            yield contents.facts

    @contextmanager
    def editing_register(self) -> Iterator[Contents]:
        """Lock the studio and yield its contents, of which only studio.json is then saved."""
        with self.locked():
            yield (contents := self._load(keep=True)[0])
            self._save_facts(contents)

    def present_names(self, made: Path, register: Register) -> dict[str, str]:
        """Map each name in a model or other file of this studio to what that person is called now."""
        entry = Ledger(made.parent).entry_of(made.name)
        people = entry.origin.people if entry else {}
        return {name: register.name_of(register.present_id(person)) or name for name, person in people.items()}


def delete(path: Path) -> None:
    """Delete a file or a folder, if it is there."""
    is_folder = path.is_dir() and not path.is_symlink()
    retry_while_held(lambda: shutil.rmtree(path) if is_folder else path.unlink(missing_ok=True))
