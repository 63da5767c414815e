"""Style search over a studio. Each take is described once, and the description is kept."""

import hashlib
import io
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ..errors import Refusal, explain
from ..formats import load_take
from ..formats.sheet import SheetRow
from ..identity import style
from ..progress import Progress, silent, with_progress
from ..storage import write_atomically
from ..studio.studio import Studio


@dataclass(frozen=True, eq=False)
class Styles:
    rows: list[SheetRow]
    likeness: style.Likeness
    problems: list[str]

    def nearest_takes(self, index: int) -> list[tuple[SheetRow, float]]:
        """The most alike take of each other dancer. A dancer's own takes would fill the list, and say nothing."""
        best: dict[object, tuple[SheetRow, float]] = {}
        for other, likeness in self.likeness.nearest(index):
            row = self.rows[other]
            if not row.dancer or row.dancer != self.rows[index].dancer:
                best.setdefault(row.dancer or row.file, (row, likeness))
        return list(best.values())

    def dancers(self) -> tuple[list[str], style.Likeness]:
        names = [row.dancer for row in self.rows]
        return style.named(names), self.likeness.of_dancers(names)


_last: dict[tuple[object, ...], Styles] = {}


def styles_of(studio: Studio, progress: Progress = silent) -> Styles:
    """Asked again about an unchanged studio, it answers from memory."""
    stamped = [(row, _stamp(studio, row)) for row in studio.rows() if row.file.exists()]
    key = (studio.folder, *((stamp, row.dancer, row.action) for row, stamp in stamped))
    if key not in _last:
        rows, descriptions, problems = [], [], []
        for row, stamp in with_progress(stamped, progress, "Describing take"):
            try:
                descriptions.append(_description(row, studio.cache / "style" / f"{stamp}.npy"))
                rows.append(row)
            except (Refusal, OSError) as error:
                problems.append(explain(error))
        likeness = style.take_likeness(descriptions, [row.dancer for row in rows], [row.action for row in rows])
        _last.clear()
        _last[key] = Styles(rows, likeness, problems)
    return _last[key]


def _stamp(studio: Studio, row: SheetRow) -> str:
    status = row.file.stat()
    return hashlib.sha256(f"{studio.key(row.file)} {status.st_size} {status.st_mtime_ns}".encode()).hexdigest()[:24]


def _description(row: SheetRow, kept: Path) -> np.ndarray:
    with suppress(OSError, ValueError, EOFError):
        if style.is_current(description := np.load(kept)):
            return description
    description, content = style.describe_style(load_take(row.file)), io.BytesIO()
    np.save(content, description)
    write_atomically(kept, content.getvalue())
    return description
