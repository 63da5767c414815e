"""Recording whose takes something is made from, so that it can be found when one of them is erased."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from ..compare.template import SourceTake, Template
from ..errors import Refusal
from ..formats.sheet import SheetRow
from ..ledger import Entry, Ledger, Origin
from .register import FOOTAGE_ID, TakeRecord, id_from_contents, id_from_labels, recording_digest
from .studio import Studio


def row_of(file: Path, body: int | None = None) -> SheetRow:
    """Return the row that its studio has for a recording and one of its bodies, or else a row with no labels."""
    rows: Sequence[SheetRow] = ()
    # A sheet that cannot be read must not keep a recording from opening.
    with suppress(Refusal, OSError):
        if studio := Studio.containing(file):
            watched = studio.sheet, studio.facts_file, *studio.workbooks.files()
            stamp = tuple((status.st_mtime_ns, status.st_size, status.st_ino) for status in map(Path.stat, watched))
            rows = _rows_by_file(studio, stamp).get(file.resolve(), ())
    if len(rows) == 1 and (not body or rows[0].original):
        return replace(rows[0], file=file)
    following = [row for row in rows if (row.reading.body or 1) == (body or 1)]
    if following or not rows:
        return replace(following[0], file=file) if following else SheetRow(file)
    return SheetRow(file, reading=replace(rows[0].reading, body=None))  # Somebody else in it, who has no row.


@lru_cache(maxsize=4)
def _rows_by_file(studio: Studio, stamp: object) -> dict[Path, list[SheetRow]]:
    found: dict[Path, list[SheetRow]] = {}
    for row in studio.rows():
        found.setdefault(row.file.resolve(), []).append(row)
        if row.original:
            found.setdefault(row.original.resolve(), []).append(replace(row, original=None))
    return found


def with_ids(row: SheetRow, body: int | None = None) -> SheetRow:
    """Give a row from anywhere the ids that a studio has for it, or else an id from its recording's contents."""
    if row.person_id:
        return row
    body = body or row.reading.body
    if (listed := row_of(row.file, body)).take_id or row.take_id:
        take_id, studio = listed.take_id or row.take_id, listed.studio or row.studio
        return replace(row, take_id=take_id, person_id=listed.person_id, studio=studio)
    with suppress(OSError, ValueError):
        return replace(row, take_id=id_from_contents(recording_digest(row.file), body))
    return row


def source_id(source: SourceTake) -> str:
    """Return the id of a take behind a standard, or what stands in for it."""
    return source.take_id or id_from_labels(source.dancer, source.take, source.key)


def ids_behind(standard: Template) -> list[str]:
    """List the ids of a standard's takes, and of any footage that it shows."""
    footage = standard.take.footage
    return [*map(source_id, standard.sources), *([FOOTAGE_ID + footage.digest] if footage else [])]


def origin_of(rows: Iterable[SheetRow], standards: Iterable[Template] = ()) -> Origin:
    """Describe something that is made from these takes, and shows these standards."""
    rows = list(map(with_ids, rows))
    takes = list(dict.fromkeys(row.take_id for row in rows if row.take_id))
    people = {row.dancer: row.person_id for row in rows if row.dancer}
    return Origin(takes, people, list(map(ids_behind, dict.fromkeys(standards))))


def register_imports(studio: Studio, dancers: dict[str, str]) -> None:
    """Tell a studio whose some takes are, by their ids, although they are only on stage and not in its sheet."""
    with studio.changing() as contents:
        for take_id, dancer in dancers.items():
            take = contents.register.takes.setdefault(take_id, TakeRecord())
            if not take.files:
                take.person = contents.register.add_person(dancer)


def record_file(path: Path, command: str, origin: Origin, recordings: Iterable[Path]) -> None:
    """Record the origin of a file that has been written, in the studio that it is in and those that it came from."""
    if Studio.containing(path):
        Ledger(path.parent).add([Entry.of(path.name, command, path, origin)])
    record_elsewhere(path, origin, recordings)


def record_conversion(path: Path, origin: Origin, source: Path) -> None:
    """Record a converted take, so that what is made from it is known for its dancer's, wherever it is moved to."""
    record_file(path, "convert", origin, [source])
    for studio in filter(None, set(map(Studio.containing, (path, source)))):
        with suppress(Refusal, OSError), studio.editing_register() as contents:
            register, digest = contents.register, recording_digest(path)
            register.hash_new_files()
            for key in {key for each in origin.takes for key in register.takes_meant(each, converted=True)}:
                register.takes[key].converted = list(dict.fromkeys([*register.takes[key].converted, digest]))


def record_elsewhere(path: Path, origin: Origin, recordings: Iterable[Path]) -> None:
    """Tell the studios of some recordings that a file or folder outside them has been made from those."""
    one_in_each_folder = {file.parent: file for file in recordings}.values()
    for studio in filter(None, set(map(Studio.containing, one_in_each_folder))):
        if not path.resolve().is_relative_to(studio.folder):
            with suppress(Refusal, OSError), studio.editing_register() as contents:  # It may be read-only.
                contents.register.elsewhere[str(path.resolve())] = origin
