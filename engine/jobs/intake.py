"""Bringing recordings into a studio. They are copied, and the originals are never changed."""

import filecmp
import shutil
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from ..batch import Notify, ignore, successes, try_each
from ..errors import Refusal
from ..formats import SUFFIXES, is_frame_folder, load_take
from ..formats.sheet import SheetRow, read_sheet
from ..formats.writing import write_take
from ..messages import Message, comma_list
from ..motion.take import Take
from ..progress import Progress, silent
from ..storage import replacing
from ..studio.names import free_path, guess_labels, in_counting_order
from ..studio.studio import UNTRIMMED, Studio

MOST_FILES = 20_000
DEEPEST = 6
_SHEET_NAMES = ("takes.csv", "takes.xlsx")


def add_folder(studio: Studio, folder: Path, note: Notify = ignore, progress: Progress = silent) -> list[SheetRow]:
    """Copy in a folder's new recordings and return their rows, with a note for each file that is refused.

    Labels come from a takes.csv or takes.xlsx in the folder, or else from the files' names.
    """
    if not folder.is_dir():
        raise Refusal("{file}: this is not a folder. Choose the folder that holds the recordings.", file=folder)
    files = list(_recordings(folder, studio, DEEPEST))
    if len(files) > MOST_FILES:
        raise Refusal(
            "{file}: it holds over {limit:,} files. Choose the folder of one class or lesson.",
            file=folder,
            limit=MOST_FILES,
        )
    if not files:
        raise Refusal(
            "{file}: it holds no recordings. Their names end with {endings}.", file=folder, endings=comma_list(SUFFIXES)
        )
    sheets = [read_sheet(folder / name) for name in _SHEET_NAMES if (folder / name).exists()]
    listed = {row.file.resolve(): row for sheet in sheets for row in sheet.rows}
    actions = [each.name for each in studio.library.templates()] + [row.action for row in studio.rows() if row.action]
    held: dict[int, list[Path]] = {}
    for kept in (file for row in studio.rows() for file in studio.files_of(row) if file.exists()):
        held.setdefault(_size(kept), []).append(kept)
    added: list[SheetRow] = []

    def add(file: Path) -> None:
        same_size = held.setdefault(_size(file), [])
        if any(_is_same(file, other) for other in same_size):
            return
        load_take(file)
        within = file.relative_to(folder if file != folder else folder.parent)
        added.append(_copy_in(studio, listed.get(file.resolve()) or guess_labels(file, within, actions)))
        same_size.append(added[-1].file)
        # Listed in growing batches, so that a cancelled run keeps most of its work and a long one stays quick.
        if len(added) & (len(added) - 1) == 0:
            studio.add(added)

    successes(files, try_each(files, add, progress, "Adding recording"), note)
    studio.add(added)
    return added


def trim_take(whole: Take, start: float, end: float, studio: Studio, key: str) -> tuple[Take, str]:
    """Trim a take, and return it with its new key. If it has a `key`, that row is pointed at a trimmed copy.

    The row keeps its labels, and the whole recording stays beside the copy.
    """
    take = whole.trimmed(start, end + 1e-3).with_notes(Message("Trimmed to start at {start:.1f} s.", start=start))
    if not key:
        return take, ""
    path = free_path(studio.recordings, f"{take.name} trimmed", ".csv")
    write_take(take, path)
    with studio.editing() as rows:
        rows[:] = [_pointing_at(studio, row, path, start) if studio.key(row.file) == key else row for row in rows]
    return take, studio.key(path)


def _pointing_at(studio: Studio, row: SheetRow, path: Path, start: float) -> SheetRow:
    music_start = None if row.music_start is None else row.music_start + start
    return replace(row, file=path, music_start=music_start, others={UNTRIMMED: studio.key(row.file)} | row.others)


def keep_take(studio: Studio, take: Take, row: SheetRow) -> SheetRow:
    """Store a take as it now is, cleaned and trimmed, under `row`'s labels."""
    row = replace(row, file=free_path(studio.recordings, take.name, ".csv"))
    write_take(take, row.file)
    studio.add([row])
    return row


def _recordings(folder: Path, studio: Studio, depth: int) -> Iterator[Path]:
    if is_frame_folder(folder):
        yield folder
        return
    for path in sorted(folder.iterdir(), key=in_counting_order):
        if path.name.startswith((".", "~$")) or path.name.lower() in _SHEET_NAMES or path == studio.folder:
            continue
        if path.is_dir() and depth > 1:
            yield from _recordings(path, studio, depth - 1)
        elif path.suffix.lower() in SUFFIXES and path.name != "studio.json":
            yield path


def _size(path: Path) -> int:
    return sum(map(_size, path.iterdir())) if path.is_dir() else path.stat().st_size


def _is_same(a: Path, b: Path) -> bool:
    if a.is_dir() and b.is_dir():
        return all((b / file.name).exists() and _is_same(file, b / file.name) for file in a.iterdir())
    return filecmp.cmp(a, b, shallow=False)


def _copy_in(studio: Studio, row: SheetRow) -> SheetRow:
    source = row.file
    if source.resolve().is_relative_to(studio.folder.resolve()):
        return row
    copy = studio.recordings / source.name
    if copy.exists() and _is_same(source, copy):  # Left by a run that was cancelled.
        return replace(row, file=copy)
    copy = free_path(studio.recordings, source.stem, source.suffix)
    if source.is_dir():
        copy.mkdir(parents=True)
    for file in filter(Path.is_file, source.iterdir()) if source.is_dir() else [source]:
        with replacing(copy / file.name if source.is_dir() else copy) as scratch:
            shutil.copyfile(file, scratch)
    return replace(row, file=copy)
