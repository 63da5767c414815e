"""Opening takes, and converting recordings."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from ..batch import Notify, Outcome, Value, ignore, successes, try_each
from ..errors import Refusal
from ..formats import ReadOptions, load_take, load_takes, load_together, save_preset
from ..formats.sheet import Sheet, SheetRow
from ..formats.writing import write_take
from ..messages import Message
from ..motion.take import Take
from ..progress import Progress, silent

TakeRef = Path | bytes
"""The path of a recording, or a packed take as a figure stores it, which Blender passes on without unpacking."""
RowsWithTakes = list[tuple[SheetRow, Take]]
AUTOMATIC = ReadOptions()


@dataclass(frozen=True)
class LabelledTake:
    """A take with what the list says about it. `key` is its file in the studio, if it has one."""

    ref: TakeRef
    dancer: str = ""
    action: str = ""
    key: str = ""


def open_take(ref: TakeRef, reading: ReadOptions = AUTOMATIC) -> Take:
    """Load or unpack a take."""
    return Take.unpack(ref) if isinstance(ref, bytes) else load_take(ref, reading)


def try_each_take(
    takes: Sequence[TakeRef], work: Callable[[Take], Value], reading: ReadOptions, progress: Progress, doing: str
) -> list[Outcome[Value]]:
    """Open and work on one take at a time, so that a large class is never in memory at once."""
    return try_each(takes, lambda ref: work(open_take(ref, reading)), progress, doing)


def load_people(paths: Sequence[Path], reading: ReadOptions, everyone: bool, progress: Progress = silent) -> list[Take]:
    """Load takes that share a space: everyone in one file, or the main performer of each of several."""
    if everyone and len(paths) == 1:
        return load_takes(paths[0], reading, progress)
    return load_together(paths, reading, progress)


def left_out_notifier(note: Notify) -> Notify:
    """Wrap `note`, to say that the take with each problem was left out."""
    return lambda problem: note(Message("Left out: {problem}", problem=problem))


def load_rows(rows: Sequence[SheetRow], reading: ReadOptions, note: Notify, progress: Progress) -> RowsWithTakes:
    """Load the takes that can be analysed, and note each of the rest."""

    def checked(take: Take) -> Take:
        take.require_analysable()
        return take

    outcomes = try_each_take([row.file for row in rows], checked, reading, progress, "Reading take")
    return successes(rows, outcomes, left_out_notifier(note))


def load_sheet(sheet: Sheet, reading: ReadOptions, note: Notify, progress: Progress) -> RowsWithTakes:
    """Load a sheet's takes as `load_rows` does, and refuse a sheet that has none."""
    if not (loaded := load_rows(sheet.rows, reading, note, progress)):
        raise no_usable_take(sheet.path)
    return loaded


def no_usable_take(sheet: Path) -> Refusal:
    """Make the refusal of a sheet whose takes were all left out."""
    return Refusal("{file}: it lists no take that can be used. Its files are relative to the sheet.", file=sheet.name)


def convert_recording(
    source: Path,
    out: Path,
    reading: ReadOptions,
    everyone: bool = False,
    preset: Path | None = None,
    note: Notify = ignore,
    progress: Progress = silent,
) -> dict[Path, Take]:
    """Write each person as OUT, OUT-2 and so on, and save the reading options as `preset`."""
    takes = load_people([source], reading, everyone, progress)
    paths = [out, *(out.parent / f"{out.stem}-{number}{out.suffix}" for number in range(2, len(takes) + 1))]
    if any(path and path.exists() and path.samefile(source) for path in (*paths, preset)):
        raise Refusal(
            "{file}: this would overwrite the recording itself. Choose another name to write to.", file=source.name
        )
    for take, path in zip(takes, paths, strict=True):
        for warning in write_take(take, path, cleaned=reading.clean):
            note(warning)
    if preset:
        save_preset(reading, preset)
    return dict(zip(paths, takes, strict=True))
