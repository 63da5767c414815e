"""Opening takes, and converting recordings."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ..batch import Notify, Outcome, Value, ignore, successes, try_each
from ..errors import Refusal
from ..formats import ReadOptions, load_takes, load_together, save_preset
from ..formats.sheet import Sheet, SheetRow, read_sheet
from ..formats.sheet.grid import normalise
from ..formats.writing import write_take
from ..messages import Message
from ..motion.damage import ALREADY_CLEANED
from ..motion.take import Take
from ..progress import Progress, silent
from ..studio.footage import load_row
from ..studio.origins import origin_of, record_conversion, row_of
from ..studio.overwriting import require_free
from ..studio.studio import Studio
from ..video.decoding import is_video

TakeRef = Path | bytes
"""The path of a recording, or a packed take as a figure stores it, which Blender passes on without unpacking."""
AnyTake = TakeRef | SheetRow
"""A row says how its recording is read. So does a studio, for the path of one of its own."""
RowsWithTakes = list[tuple[SheetRow, Take]]
AUTOMATIC = ReadOptions()


@dataclass(frozen=True)
class LabelledTake:
    """A take with what the list says about it."""

    ref: AnyTake
    dancer: str = ""
    action: str = ""
    take_id: str = ""


def as_row(ref: Path | SheetRow, reading: ReadOptions = AUTOMATIC) -> SheetRow:
    """Return a row as it is, and for a recording the row that its studio has, or else a bare one."""
    row = ref if isinstance(ref, SheetRow) else row_of(ref, reading.body)
    return row if row.original or not reading.body else replace(row, reading=replace(row.reading, body=reading.body))


def open_take(ref: AnyTake, reading: ReadOptions = AUTOMATIC, progress: Progress = silent) -> Take:
    """Load or unpack a take."""
    return Take.unpack(ref) if isinstance(ref, bytes) else load_row(as_row(ref, reading), reading, progress)


def file_progress(progress: Progress, file: Path, index: int, total: int) -> Progress:
    """Make the report for one of several files, which says which it is."""

    def report(share: float, text: str) -> None:
        words = "{file} ({number} of {total}): {step}"
        progress((index + share) / total, Message(words, file=file.name, number=index + 1, total=total, step=text))

    return report


def open_sheet(path: Path, reading: ReadOptions, note: Notify, columns: Sequence[str] = ()) -> Sheet:
    """Read a sheet, with its ids if it is a studio's, and note what was passed over in it.

    `columns` are those of the user's own that the caller will read.
    """
    studio = Studio.of_sheet(path) if path.exists() else None
    sheet = studio.read(reading.encoding).sheet if studio else read_sheet(path, reading.encoding)
    sheet = replace(
        sheet, unused=tuple(each for each in sheet.unused if normalise(each) not in map(normalise, columns))
    )
    # A studio's own columns were mentioned when they came in.
    for message in (*sheet.notes, *(() if studio else sheet.unused_note())):
        note(message)
    return sheet


def chosen_rows(sheet: Sheet, dancer: str, action: str) -> list[SheetRow]:
    """Return the rows of a dancer and an action, of which either may be left empty. Refuses if there are none."""
    rows = [row for row in sheet.rows if dancer in ("", row.dancer) and action in ("", row.action)]
    if not rows:
        raise Refusal("{file}: it lists no such take. Spell each name as the sheet does.", file=sheet.path.name)
    return rows


def files_of(sheet: Sheet) -> list[Path]:
    """List a sheet and its recordings, none of which an output may replace."""
    return [sheet.path, *(file for row in sheet.rows for file in row.files)]


def try_each_take(
    takes: Sequence[AnyTake],
    work: Callable[[Take], Value],
    reading: ReadOptions,
    progress: Progress,
    doing: str,
    note: Notify = ignore,
) -> list[Outcome[Value]]:
    """Open and work on one take at a time, so that a large class is never in memory at once."""
    cleaned: list[str] = []

    def work_on(index: int) -> Value:
        ref = takes[index]
        file = ref.file if isinstance(ref, SheetRow) else ref if isinstance(ref, Path) else Path()
        report = file_progress(progress, file, index, len(takes)) if is_video(file) else silent
        if ALREADY_CLEANED in (take := open_take(ref, reading, report)).notes:
            cleaned.append(file.name or take.name)
        return work(take)

    outcomes = try_each(range(len(takes)), work_on, progress, doing)
    note_cleaned(cleaned, len(takes), note)
    return outcomes


def note_cleaned(files: Sequence[str], total: int, note: Notify) -> None:
    """Say that these files, if there are any, could not be read without cleaning as was asked."""
    if files:
        words = "{number} of {total} files, such as {file}, were cleaned already, and that cannot be undone."
        note(Message(words, number=len(files), total=total, file=files[0]))


def load_people(paths: Sequence[Path], reading: ReadOptions, everyone: bool, progress: Progress = silent) -> list[Take]:
    """Load takes that share a space: everyone in one file, or the main performer of each of several."""
    if len(paths) == 1:
        row = replace(as_row(paths[0], reading), problem="")
        if everyone and not row.original:
            return load_takes(paths[0], replace(row.options(reading), body=reading.body), progress)
        return [load_row(row, reading, progress)]
    return load_together(paths, reading, progress)


def left_out_notifier(note: Notify) -> Notify:
    """Wrap `note`, to say that the take with each problem was left out."""
    return lambda problem: note(Message("Left out: {problem}", problem=problem))


def load_rows(rows: Sequence[SheetRow], reading: ReadOptions, note: Notify, progress: Progress) -> RowsWithTakes:
    """Load the takes that can be analysed, and note each of the rest."""

    def checked(take: Take) -> Take:
        take.require_analysable()
        return take

    outcomes = try_each_take(rows, checked, reading, progress, "Reading take", note)
    return successes(rows, outcomes, left_out_notifier(note))


def load_sheet(sheet: Sheet, reading: ReadOptions, note: Notify, progress: Progress) -> RowsWithTakes:
    """Load a sheet's takes as `load_rows` does, and refuse a sheet that has none."""
    if not (loaded := load_rows(sheet.rows, reading, note, progress)):
        raise no_usable_take(sheet.path)
    return loaded


def note_worded_grades(rows: Sequence[SheetRow], note: Notify) -> None:
    """Say that grades such as B+ are not learnt from, if there are any."""
    if worded := [row.worded_grade for row in rows if row.worded_grade]:
        words = "Only grades that are numbers are learnt from, so {number} such as '{grade}' were passed over."
        note(Message(words, number=len(worded), grade=worded[0]))


def no_usable_take(sheet: Path) -> Refusal:
    """Make the refusal of a sheet whose takes were all left out."""
    return Refusal("{file}: it lists no take that can be used. Its files are relative to the sheet.", file=sheet.name)


def convert_recording(
    source: Path,
    out: Path,
    reading: ReadOptions,
    everyone: bool = False,
    preset: Path | None = None,
    overwrite: bool = False,
    note: Notify = ignore,
    progress: Progress = silent,
) -> dict[Path, Take]:
    """Write each person as OUT, OUT-2 and so on, and save the reading options as `preset`."""
    require_free(filter(None, (out, preset)), [source], overwrite)
    takes = load_people([source], reading, everyone, progress)
    paths = [out, *(out.parent / f"{out.stem}-{number}{out.suffix}" for number in range(2, len(takes) + 1))]
    require_free(paths, [source], overwrite)
    if preset and preset.resolve() in map(Path.resolve, paths):
        raise Refusal("{file}: the preset would replace the take. Give it another name.", file=preset.name)
    for body, (take, path) in enumerate(zip(takes, paths, strict=True), 1):
        for warning in write_take(take, path):
            note(warning)
        if Studio.containing(source) or Studio.containing(path):
            row = as_row(source, replace(reading, body=reading.body or (body if everyone else None)))
            record_conversion(path, origin_of([row]), source)
    if preset:
        save_preset(reading, preset)
    return dict(zip(paths, takes, strict=True))
