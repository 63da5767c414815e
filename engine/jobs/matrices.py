"""How alike every two of a sheet's takes or dancers are, as a table and a heat map."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from ..batch import Notify
from ..compare.similarity import similarity_matrix
from ..formats import ReadOptions
from ..formats.sheet import Sheet, spreadsheet_bytes
from ..identity.style import dancer_names
from ..progress import Progress, subprogress
from ..reports.charts import heat_map
from ..reports.page import page_bytes, tag
from ..reports.provenance import Provenance, hashed_files, provenance_block, reading_settings
from ..studio.origins import origin_of, record_elsewhere
from ..studio.overwriting import OutputFolder
from .styles import Styles, describe_sheet
from .takes import chosen_rows, files_of, load_sheet, open_sheet

MATRICES = {
    "score": "Each take's score out of 100 with the other as its standard, averaged both ways.",
    "style": "How alike two takes' styles are: 1 for the same, and about 0 for as alike as any two.",
    "dancers": "How alike two dancers' styles are: 1 for the same, and about 0 for as alike as any two.",
}
_FILES, _MOST_DRAWN = ("index.html", "matrix.csv"), 100


def sheet_matrix(
    sheet: Path,
    kind: str,
    action: str,
    out: Path | None,
    reading: ReadOptions,
    overwrite: bool,
    note: Notify,
    progress: Progress,
) -> tuple[list[str], np.ndarray]:
    """Return the names and one of the `MATRICES`, for a sheet or for one `action` of it, and write it into `out`."""
    whole = open_sheet(sheet, reading, note)
    contents = replace(whole, rows=tuple(chosen_rows(whole, "", action)))
    folder = out and OutputFolder(out, "matrix", files_of(whole), overwrite, note)
    if folder:
        folder.require_free(_FILES)
    if kind == "score":
        names, matrix = _scores(contents, reading, note, progress)
    else:
        styles = Styles(describe_sheet(contents, reading, note, progress))
        names, matrix = [row.file.name for row in styles.rows], styles.similarity.matrix
        if kind == "dancers":
            dancers = [row.dancer for row in styles.rows]
            names, matrix = dancer_names(dancers), styles.similarity.of_dancers(dancers).matrix
    if folder:
        settings = {"of": kind, "action": action or None} | reading_settings(reading)
        files = _matrix_files(kind, names, matrix, Provenance(settings, hashed_files(files_of(contents))))
        folder.write(files, dict.fromkeys(files, origin := origin_of(contents.rows)))
        record_elsewhere(folder.folder, origin, folder.inputs)
    return names, matrix


def _scores(sheet: Sheet, reading: ReadOptions, note: Notify, progress: Progress) -> tuple[list[str], np.ndarray]:
    loaded = load_sheet(sheet, reading, note, subprogress(progress, 0, 0.1))
    matrix = similarity_matrix([take for _, take in loaded], subprogress(progress, 0.1, 1))
    return [row.file.name for row, _ in loaded], matrix


def _matrix_files(kind: str, names: Sequence[str], matrix: np.ndarray, made: Provenance) -> dict[str, bytes]:
    unit, (digits, most) = "Dancer" if kind == "dancers" else "Take", (0, 100) if kind == "score" else (2, 1)
    drawn = tag("p", f"A heat map holds up to {_MOST_DRAWN}. The numbers are in matrix.csv.")
    if len(names) <= _MOST_DRAWN:
        drawn = heat_map("Similarity", matrix, names, names, digits, most, axes=(unit, f"Other {unit.lower()}"))
    page = page_bytes("Who moves alike?", tag("p", MATRICES[kind]), drawn, provenance_block(made))
    rows = ([name, *row] for name, row in zip(names, matrix.round(4).tolist(), strict=True))
    return dict(zip(_FILES, (page, spreadsheet_bytes([[unit.lower(), *names], *rows])), strict=True))
