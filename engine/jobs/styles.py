"""Style search: who moves like whom. In a studio each take is described once, and the description is cached."""

import hashlib
import io
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from ..batch import Notify, ignore, successes, try_each
from ..errors import Refusal
from ..formats import ReadOptions
from ..formats.sheet import Sheet, SheetRow
from ..formats.sheet.grid import is_present
from ..identity import style
from ..progress import Progress, silent
from ..storage import write_atomically
from ..studio.footage import load_row
from ..studio.studio import Studio
from .takes import AUTOMATIC, as_row, left_out_notifier, no_usable_take, open_sheet, try_each_take


@dataclass(frozen=True)
class Match:
    """A take, and how alike its style or its dancer's is: 1 for the same, and about 0 for as alike as any two."""

    row: SheetRow
    likeness: float


@dataclass(frozen=True)
class StyleSearch:
    """The other dancers, the most alike first, and everyone's place on the style map."""

    nearest: list[Match]
    map: dict[str, list[float]]


class Styles:
    """The likeness between every two of some takes."""

    def __init__(self, described: Sequence[tuple[SheetRow, np.ndarray]]) -> None:
        self.rows = [row for row, _ in described]
        self._dancers, actions = [row.dancer for row in self.rows], [row.action for row in self.rows]
        self.similarity = style.style_similarity([description for _, description in described], self._dancers, actions)

    def nearest_takes(self, index: int) -> list[Match]:
        """Rank every other take by its likeness to one."""
        return [Match(self.rows[other], likeness) for other, likeness in self.similarity.nearest(index)]

    def nearest_dancers(self, dancer: str) -> list[tuple[str, float]]:
        """Rank every other dancer by their likeness to one."""
        names = style.dancer_names(self._dancers)
        nearest = self.similarity.of_dancers(self._dancers).nearest(names.index(dancer))
        return [(names[other], likeness) for other, likeness in nearest]

    def map(self) -> dict[str, list[float]]:
        """Place each dancer on a flat map, from -1 to 1."""
        places = self.similarity.of_dancers(self._dancers).map().tolist()
        return dict(zip(style.dancer_names(self._dancers), places, strict=True))


def similar_takes(
    sheet: Path, take: SheetRow, reading: ReadOptions, note: Notify = ignore, progress: Progress = silent
) -> list[Match]:
    """Rank a sheet's takes by their likeness to one, which need not be in the sheet."""
    described = describe_sheet(open_sheet(sheet, reading, note), reading, note, progress)
    files = [row.file.resolve() for row, _ in described]
    if take.file.resolve() not in files:
        files.append(take.file.resolve())
        described.append((take, _describe(as_row(take.file, reading), reading)))
    return Styles(described).nearest_takes(files.index(take.file.resolve()))


def similar_dancers(
    sheet: Path, dancer: str, reading: ReadOptions, note: Notify = ignore, progress: Progress = silent
) -> list[tuple[str, float]]:
    """Rank a sheet's dancers by their likeness to one of them."""
    described = describe_sheet(open_sheet(sheet, reading, note), reading, note, progress)
    if dancer not in style.dancer_names([row.dancer for row, _ in described]):
        raise Refusal(
            "{file}: it has no take by {name}. Spell the name as the sheet does.", file=sheet.name, name=dancer
        )
    return Styles(described).nearest_dancers(dancer)


def search_studio(
    studio: Studio, take_id: str, by_dancer: bool, note: Notify = ignore, progress: Progress = silent
) -> StyleSearch:
    """Find who moves most like one take, or like its dancer, each with one take to put on stage."""
    styles = studio_styles(studio, note, progress)
    keys = [row.take_id for row in styles.rows]
    if take_id not in keys:
        raise Refusal("This take cannot be analysed, so it has no style. Select another.")
    query, best = styles.rows[keys.index(take_id)], dict[str | Path, Match]()
    for match in styles.nearest_takes(keys.index(take_id)):
        if not query.dancer or match.row.dancer != query.dancer:  # Their own takes would fill the list.
            best.setdefault(match.row.dancer or match.row.file, match)
    if not (by_dancer and query.dancer):
        return StyleSearch(list(best.values()), styles.map())
    shown = {name: match.row for name, match in best.items()}
    shown |= {row.dancer: row for row in styles.rows if row.action == query.action}
    return StyleSearch(
        [Match(shown[name], value) for name, value in styles.nearest_dancers(query.dancer)], styles.map()
    )


_last: dict[tuple[object, ...], tuple[Styles, list[str]]] = {}


def studio_styles(studio: Studio, note: Notify = ignore, progress: Progress = silent) -> Styles:
    """Compare all of a studio's takes. Asked again about an unchanged studio, it answers from memory."""
    rows = [row for row in studio.rows() if row.file.exists()]
    state = (studio.folder, *((_cache_file(studio, row), row.dancer, row.action, row.take_id) for row in rows))
    if state not in _last:
        problems: list[str] = []
        outcomes = try_each(rows, partial(_cached_description, studio), progress, "Describing take")
        _last.clear()
        _last[state] = Styles(successes(rows, outcomes, problems.append)), problems
    styles, problems = _last[state]
    for problem in problems:
        note(problem)
    return styles


def _describe(row: SheetRow, reading: ReadOptions) -> np.ndarray:
    return style.describe_style(load_row(row, reading))


def describe_sheet(
    sheet: Sheet, reading: ReadOptions, note: Notify, progress: Progress
) -> list[tuple[SheetRow, np.ndarray]]:
    """Describe the style of each of a sheet's takes that can be analysed, and note the rest."""
    rows, studio = sheet.rows, Studio.of_sheet(sheet.path)
    if studio and reading == AUTOMATIC and all(row.reading.clean and is_present(row.file) for row in rows):
        outcomes = try_each(rows, partial(_cached_description, studio), progress, "Describing take")
    else:
        outcomes = try_each_take(rows, style.describe_style, reading, progress, "Describing take", note)
    if not (described := successes(rows, outcomes, left_out_notifier(note))):
        raise no_usable_take(sheet.path)
    return described


def _cache_file(studio: Studio, row: SheetRow) -> Path:
    status = row.file.stat()
    about = studio.key(row.file), status.st_size, status.st_mtime_ns, row.options(), row.problem
    stamp = hashlib.sha256(ascii(about).encode()).hexdigest()
    return studio.cache / "style" / f"{stamp[:24]}.npy"


def _cached_description(studio: Studio, row: SheetRow) -> np.ndarray:
    path = _cache_file(studio, row)
    with suppress(OSError, ValueError, EOFError):
        if style.is_current(description := np.load(path)):
            return description
    description, content = _describe(row, AUTOMATIC), io.BytesIO()
    np.save(content, description)
    with suppress(OSError):  # A studio can be read where it cannot be written.
        write_atomically(path, content.getvalue())
    return description
