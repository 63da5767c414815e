"""Bringing a folder of recordings into a studio. They are copied, and the originals are never changed."""

import filecmp
import math
import shutil
import time
import uuid
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from ..batch import Notify, ignore, try_each
from ..errors import Refusal
from ..formats import SUFFIXES, ReadOptions, is_frame_folder, load_take
from ..formats.sheet import SheetRow, read_sheet
from ..formats.sheet.grid import is_present
from ..messages import Message, comma_list
from ..progress import Progress, silent
from ..storage import PARTIAL, replacing, retry_while_held
from ..studio.class_list import namesakes
from ..studio.footage import copy_video, date_filmed, move_kept_tracking, video_places
from ..studio.groups import new_labels
from ..studio.names import FreeNames, guess_labels, in_counting_order
from ..studio.studio import Studio, delete
from ..video.decoding import is_video, video_digest
from .takes import AUTOMATIC, file_progress

MOST_FILES = 20_000
DEEPEST = 6
_SHEET_NAMES = ("takes.csv", "takes.xlsx")
_LISTING_SECONDS = 0.1
_ABANDONED_SECONDS = 12 * 3600
"""A scratch copy this old was left by a run that was cancelled."""


def add_folder(
    studio: Studio,
    folder: Path,
    reading: ReadOptions = AUTOMATIC,
    note: Notify = ignore,
    progress: Progress = silent,
    class_name: str = "",
) -> tuple[list[SheetRow], dict[Path, str]]:
    """Copy in a folder's new recordings. Returns their rows, which keep `reading`, and why any file was refused.

    Labels come from any takes.csv or takes.xlsx in the folder, or else from the files' names. A take that has
    no class there is put in `class_name`. Each video is tracked, and one with no date takes it from its own tag.
    """
    if reading.start is not None or reading.end is not None:
        raise Refusal("A studio keeps whole recordings. Leave out --start and --end, and trim them there.")
    sheets, files = _contents(folder, studio)
    listed = defaultdict[Path, list[SheetRow]](list)
    for sheet in (read_sheet(path, reading.encoding) for path in sheets):
        for message in (*sheet.notes, *sheet.unused_note()):
            note(message)
        for file in (rows := _by_file(sheet.rows)):
            listed[file] = rows[file]
    present, originals = set(map(Path.resolve, files)), {r.original for rows in listed.values() for r in rows}
    absent = Message("the folder's sheet lists it, but it is not among the folder's recordings.")
    refused = {
        rows[0].file: Refusal(absent).about(rows[0].file.name).message for f, rows in listed.items() if f not in present
    }
    files = [file for file in files if file.resolve() in listed or file not in originals]
    intake = _Intake(studio, note)
    teams = new_labels([row for rows in listed.values() for row in rows], before := studio.rows())

    def add(index: int) -> None:
        within = (file := files[index]).relative_to(folder if files[index] != folder else folder.parent)
        rows = listed.get(file.resolve()) or [guess_labels(file, within, intake.actions)]
        rows = [replace(row, file=file, reading=replace(row, original=None).options(reading)) for row in rows]
        rows = [replace(row, class_name=row.class_name or class_name.strip()) for row in rows]
        rows = [replace(row, together=teams.get(row.together, row.together)) for row in rows]
        intake.add(rows, file_progress(progress, file, index, len(files)))

    try:
        outcomes = try_each(range(len(files)), add, progress, "Adding recording")
        intake.list_waiting()
    finally:
        intake.discard_waiting()
    problems = {file: outcome.problem for file, outcome in zip(files, outcomes, strict=True) if outcome.problem}
    if intake.crowded:
        words = "Several people were seen in {files}. Say who is who in each, or only its main performer is scored."
        note(Message(words, files=comma_list(intake.crowded)))
    if names := namesakes(before, intake.added):
        words = "Another class already has {names}. If these are different students, add an initial to their new takes."
        note(Message(words, names=comma_list(names)))
    return intake.added, {**refused, **problems}


def add_recordings(
    studio: Studio, rows: Sequence[SheetRow], note: Notify = ignore, progress: Progress = silent
) -> list[SheetRow]:
    """Copy in the recordings of some rows that the studio lacks, and return their rows. A refusal stops them all."""
    intake = _Intake(studio, note, listing_seconds=math.inf)
    try:
        for index, row in enumerate(rows):
            intake.add([row], file_progress(progress, row.file, index, len(rows)))
        intake.list_waiting()
    finally:
        intake.discard_waiting()
    return intake.added


def _by_file(rows: Iterable[SheetRow]) -> dict[Path, list[SheetRow]]:
    """Group rows by their recording. Ids belong to the studio that gave them, so these have none."""
    found = defaultdict[Path, list[SheetRow]](list)
    for row in rows:
        original = row.original if row.original and is_present(row.original) else None
        reading = row.reading if original else row.options()
        found[row.file.resolve()].append(replace(row, take_id="", original=original, reading=reading))
    return found


def _contents(folder: Path, studio: Studio) -> tuple[list[Path], list[Path]]:
    """List a folder's sheets, and its recordings."""
    if not folder.is_dir():
        raise Refusal("{file}: this is not a folder. Choose the folder that holds the recordings.", file=folder)
    made_here = (
        studio.folder,
        studio.tables,
        studio.sheet,
        studio.report,
        studio.videos,
        studio.trials,
        studio.workbooks.folder,
    )
    found = list(_walk(folder, {path.resolve() for path in made_here}, DEEPEST))
    sheets = [path for path in found if path.name.lower() in _SHEET_NAMES]
    if len(files := [path for path in found if path.name.lower() not in _SHEET_NAMES]) > MOST_FILES:
        raise Refusal(
            "{file}: it holds over {limit:,} files. Choose the folder of one class or lesson.",
            file=folder,
            limit=MOST_FILES,
        )
    if not files:
        raise Refusal(
            "{file}: it holds no recordings. Their names end with {endings}.", file=folder, endings=comma_list(SUFFIXES)
        )
    return sheets, files


def _walk(folder: Path, skipped: set[Path], depth: int) -> Iterator[Path]:
    if is_frame_folder(folder):
        yield folder
        return
    for path in sorted(folder.iterdir(), key=in_counting_order):
        if path.name.startswith((".", "~$")) or path.name == "studio.json" or path.resolve() in skipped:
            continue
        if path.is_dir() and depth > 1:
            yield from _walk(path, skipped, depth - 1)
        elif path.suffix.lower() in SUFFIXES or path.name.lower() in _SHEET_NAMES:
            yield path


class _Intake:
    """Copies recordings under scratch names. Each batch is then named and listed under the studio's lock."""

    def __init__(self, studio: Studio, note: Notify, listing_seconds: float = _LISTING_SECONDS) -> None:
        self.studio, self.note, self.added = studio, note, list[SheetRow]()
        self._waiting: list[list[SheetRow]] = []
        self._scratches: dict[Path, Path] = {}
        self._held, self._seen = defaultdict[int, list[Path]](list), set[Path]()
        self.crowded: list[str] = []
        """The videos that show several people, and whose rows do not say which is meant."""
        with studio.changing() as contents:  # A sheet that cannot be written stops it before any copying.
            self._notice(rows := contents.rows)
        self._videos = video_places(contents.register)
        for scratch in studio.recordings.glob(f"{PARTIAL}*"):
            with suppress(OSError):
                if scratch.stat().st_mtime < time.time() - _ABANDONED_SECONDS:
                    delete(scratch)
        self.actions = known_actions(studio, rows)
        self._due = time.monotonic() + listing_seconds

    def _notice(self, rows: Iterable[SheetRow]) -> None:
        for file in {file for row in rows for file in row.files} - self._seen:
            self._seen.add(file)
            if is_present(file):
                self._held[_size(file)].append(file)

    def _is_held(self, file: Path) -> bool:
        copy = self._scratches.get(file, file)
        twin = next((other for other in self._held[_size(file)] if _is_same(copy, other)), None)
        if not twin and is_video(file) and self._held[_size(file)]:
            twin = self._videos.get(video_digest(file), (None,))[0]
        if twin and not twin.stem.startswith(file.stem):
            self.note(
                Message("{file}: the studio already has this recording, as {name}.", file=file.name, name=twin.name)
            )
        return bool(twin)

    def add(self, rows: list[SheetRow], progress: Progress) -> None:
        """Copy the recording of some rows, unless the studio has it. Refuses one that cannot be read."""
        if self._is_held(rows[0].file):
            return
        for row in (each for each in rows if each.problem or not is_video(each.file)):
            row.load()
        progress(0, Message("Copying"))
        for source in {file for row in rows for file in row.files} - self._scratches.keys():
            if not source.resolve().is_relative_to(self.studio.folder.resolve()):
                self._scratches[source] = scratch = scratch_path(self.studio, source)
                (copy_video if is_video(source) else _copy)(source, scratch)
        for row in (each for each in rows if is_video(each.file)):
            # The copy is tracked, so that nothing is written beside the original.
            if load_take(self._scratches.get(row.file, row.file), row.options(), progress).bodies > 1:
                self.crowded += [] if row.reading.body else [row.file.name]
        date = date_filmed(rows[0].files[-1]) if is_video(rows[0].files[-1]) else ""
        self._waiting.append([replace(row, date=row.date or date) for row in rows])
        if (began := time.monotonic()) > self._due:
            # Often enough for a cancelled run to keep its work, and never so often that a long sheet slows it.
            self.list_waiting()
            self._due = time.monotonic() + max(_LISTING_SECONDS, 10 * (time.monotonic() - began))

    def list_waiting(self) -> None:
        """Give the waiting copies their names and their rows, except any that have been added meanwhile."""
        with self.studio.changing() as contents:
            self._notice(listed := contents.rows)
            names, places, new = self.studio.recording_names(listed), dict[Path, Path](), []
            for rows in self._waiting:
                if not self._is_held(rows[0].file):
                    for source in dict.fromkeys(file for row in rows for file in row.files if file not in places):
                        places[source] = self._place(source, names)
                    copies = [replace(r, file=places[r.file], original=r.original and places[r.original]) for r in rows]
                    self._notice(copies)
                    new += copies
            first = len(listed)
            listed += new
        self.added += listed[first:]
        record_sources(self.studio, {copy: video_digest(source) for source, copy in places.items() if is_video(source)})
        self.discard_waiting()

    def _place(self, source: Path, names: FreeNames) -> Path:
        if source not in self._scratches:
            return self.studio.folder / self.studio.key(source)
        scratch, place = self._scratches[source], self.studio.recordings / source.name
        # A run that was cancelled may have left it there.
        if place in self._seen or not place.exists() or not _is_same(scratch, place):
            place = retry_while_held(partial(scratch.rename, names.claim(source.stem, source.suffix)))
        move_kept_tracking(scratch, place)
        return place

    def discard_waiting(self) -> None:
        """Delete the copies that have not been listed."""
        for scratch in self._scratches.values():
            delete(scratch.parent)
        self._waiting, self._scratches = [], {}


def known_actions(studio: Studio, rows: Iterable[SheetRow]) -> list[str]:
    """List the actions that a file's name may hold: the studio's standards, and those of its rows."""
    standards = (each.name for each in studio.library.contents().values())
    return [*standards, *dict.fromkeys(row.action for row in rows if row.action)]


def scratch_path(studio: Studio, source: Path) -> Path:
    """Name a place for a copy that is not listed yet. It is in a hidden folder of its own, so it keeps its name."""
    return studio.recordings / f"{PARTIAL}{uuid.uuid4().hex[:8]}" / source.name


def record_sources(studio: Studio, sources: dict[Path, str]) -> None:
    """Record the digest of the video that each of a studio's copies was made from."""
    if sources:
        with studio.editing_register() as contents:
            for row in (each for each in contents.rows if each.files[-1] in sources):
                take, digest = contents.register.takes[row.take_id], sources[row.files[-1]]
                take.sources += [] if digest in take.contents else [digest]


def _size(path: Path) -> int:
    return (
        sum(file.stat().st_size for file in path.iterdir() if file.is_file()) if path.is_dir() else path.stat().st_size
    )


def _is_same(a: Path, b: Path) -> bool:
    if a.is_dir() and b.is_dir():
        return all((b / file.name).exists() and _is_same(file, b / file.name) for file in a.iterdir() if file.is_file())
    return filecmp.cmp(a, b, shallow=False)


def _copy(source: Path, copy: Path) -> None:
    for file in filter(Path.is_file, source.iterdir()) if source.is_dir() else [source]:
        with replacing(copy / file.name if source.is_dir() else copy) as scratch:
            shutil.copyfile(file, scratch)
