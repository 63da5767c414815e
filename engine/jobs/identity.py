"""Enrolling dancers, naming the dancer in a take, and finding what sets each apart."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ..batch import Notify, Outcome, ignore, try_each
from ..compare.tables import segment_columns
from ..errors import Refusal
from ..formats import ReadOptions
from ..formats.sheet import Sheet, SheetRow
from ..identity.enrolment import fit_roster, unique_takes
from ..identity.roster import Identification, Roster
from ..identity.signature import Signature, signature
from ..messages import Message, comma_list
from ..motion.take import Take
from ..progress import Progress, silent, subprogress
from ..studio.origins import origin_of, record_file
from ..studio.overwriting import require_free
from ..studio.studio import Studio
from .tables import TableWriter
from .takes import (
    AUTOMATIC,
    AnyTake,
    LabelledTake,
    RowsWithTakes,
    chosen_rows,
    files_of,
    load_rows,
    load_sheet,
    open_sheet,
    open_take,
    try_each_take,
)

_MOST_NAMED = 10
UNMEASURED = Message(
    "Nobody has measured how well dancers are told apart on video. Check each name that comes from one."
)


def load_named_takes(sheet: Sheet, reading: ReadOptions, note: Notify, progress: Progress) -> RowsWithTakes:
    """Load a sheet's takes that have a dancer. Of those that overlap, only the longest is kept."""
    loaded = load_sheet(sheet, reading, note, subprogress(progress, 0, 0.9))
    named, total = [(row, take) for row, take in loaded if row.dancer], len(loaded)
    try:
        kept = unique_takes([(row.dancer, take) for row, take in named], subprogress(progress, 0.9, 1))
    except Refusal as refusal:
        raise refusal.about(sheet.path.name) from refusal
    # A studio lists unnamed takes on purpose: they are waiting to be identified.
    if (number := total - len(named)) and not Studio.of_sheet(sheet.path):
        note(Message("Left out the rows that name no dancer: {number} of {total}.", number=number, total=total))
    if repeats := [named[index][0].file.name for index in sorted(set(range(len(named))).difference(kept))]:
        words = "Left out the rows that repeat a recording, or part of one: {number} of {total} ({files})."
        files = comma_list([*repeats[:_MOST_NAMED], *(["…"] if repeats[_MOST_NAMED:] else [])])
        note(Message(words, number=len(repeats), total=total, files=files))
    return [named[index] for index in kept]


def enrol_dancers(
    sheet: Path,
    out: Path,
    method: str = "default",
    features: str = "angles",
    reading: ReadOptions = AUTOMATIC,
    overwrite: bool = False,
    note: Notify = ignore,
    progress: Progress = silent,
) -> tuple[tuple[str, ...], int]:
    """Learn to tell a sheet's dancers apart, and save the roster. Returns their names, and the number of takes."""
    require_free([out], inputs := files_of(contents := open_sheet(sheet, reading, note)), overwrite)
    loaded = load_named_takes(contents, reading, note, subprogress(progress, 0, 0.3))
    takes = [(row.dancer, take) for row, take in loaded]
    roster = fit_roster(takes, method, features, subprogress(progress, 0.3, 1))
    roster.save(out)
    if any(take.one_camera for _, take in takes):
        note(UNMEASURED)
    record_file(out, "enrol", origin_of(row for row, _ in loaded), inputs)
    return roster.dancers, len(takes)


def identify_takes(
    takes: Sequence[AnyTake],
    model: Path,
    reading: ReadOptions = AUTOMATIC,
    progress: Progress = silent,
    note: Notify = ignore,
) -> list[Outcome[Identification]]:
    """Say which enrolled dancer each take shows. A model in a studio gives their present names."""
    roster = Roster.load(model)
    if studio := Studio.containing(model):
        names = studio.present_names(model, studio.register())
        roster = replace(roster, dancers=tuple(names.get(name, name) for name in roster.dancers))
    outcomes = try_each_take(takes, roster.identify, reading, progress, "Identifying take", note)
    if any(each.value and each.value.from_video for each in outcomes):
        note(UNMEASURED)
    return outcomes


def find_signatures(
    takes: Sequence[LabelledTake], studio: Studio, progress: Progress = silent
) -> list[Outcome[Signature]]:
    """Find what sets each take apart from the studio's other takes of its action."""
    actions = {each.action for each in takes}
    rows = [row for row in studio.rows() if row.action in actions]
    group = load_rows(rows, AUTOMATIC, ignore, subprogress(progress, 0, 0.3))

    def signature_of(subject: LabelledTake) -> Signature:
        rest = [(row, take) for row, take in group if row.take_id != subject.take_id]
        return _signature_among(open_take(subject.ref), subject.dancer, subject.action, rest)

    return try_each(takes, signature_of, subprogress(progress, 0.3, 1), "Finding the signature of take")


def sheet_signatures(
    sheet: Path,
    dancer: str,
    action: str,
    reading: ReadOptions,
    tables: TableWriter | None,
    note: Notify,
    progress: Progress,
) -> list[tuple[SheetRow, Outcome[Signature]]]:
    """Find the signature of each of a sheet's takes, or of those of one `dancer` or `action`."""
    contents = open_sheet(sheet, reading, note)
    chosen = chosen_rows(contents, dancer, action)
    actions = {row.action for row in chosen}
    peers = replace(contents, rows=tuple(row for row in contents.rows if row.action in actions))
    group = load_sheet(peers, reading, note, subprogress(progress, 0, 0.3))
    if tables:
        tables = replace(tables, folder=replace(tables.folder, inputs=[*tables.folder.inputs, *files_of(contents)]))

    def signature_of(subject: tuple[SheetRow, Take]) -> Signature:
        row, take = subject
        found = _signature_among(take, row.dancer, row.action, [each for each in group if each is not subject])
        if tables:
            tables.write(row, take, segment_columns(found.strength, "signature"))
        return found

    subjects = [each for each in group if each[0] in chosen]
    outcomes = try_each(subjects, signature_of, subprogress(progress, 0.3, 1), "Finding the signature of take")
    return [(row, outcome) for (row, _), outcome in zip(subjects, outcomes, strict=True)]


def _signature_among(take: Take, dancer: str, action: str, rest: RowsWithTakes) -> Signature:
    peers = [(row.dancer == dancer != "", other) for row, other in rest if row.action == action]
    return signature(take, [other for is_own, other in peers if not is_own], [own for is_own, own in peers if is_own])
