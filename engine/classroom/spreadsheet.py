"""scores.csv: a row for every take. Each column has one scale, and what was not measured is empty."""

from collections.abc import Sequence

import numpy as np

from ..compare.poses import SEGMENTS_OF_PART
from ..formats.sheet import spreadsheet_bytes
from ..motion.damage import damage_notes
from ..motion.skeleton import PARTS
from .results import StudentResult
from .verdict import why_set_apart

_FEWEST_CORRECTIONS = 3


def scores_spreadsheet(results: Sequence[StudentResult]) -> bytes:
    """Make the file. It is English in every language."""
    corrections = max(_FEWEST_CORRECTIONS, *(len(each.feedback.advice) for each in results))
    losses = list(dict.fromkeys(name for each in results for name in each.comparison.lost))
    rows = [_cells(each, corrections, losses) for each in results]
    header = list(dict.fromkeys(name for cells in rows for name in cells))
    return spreadsheet_bytes([header, *([cells.get(name) for name in header] for cells in rows)])


def _cells(result: StudentResult, corrections: int, losses: list[str]) -> dict[str, object]:
    row, comparison = result.row, result.comparison
    cells: dict[str, object] = {"dancer": result.dancer, "action": result.template.name, "date": row.date}
    cells |= {
        "file": row.file.name,
        "score": comparison.score,
        "teacher's score": "" if row.worded_grade else row.grade,
    }
    cells |= {"shape": comparison.shape, "timing": comparison.timing, "bodies": result.take.bodies}
    cells |= {"tracked": comparison.seen, "mirrored": "yes" if comparison.mirrored else "", "note": row.note}
    texts = [*(each.caption for each in result.feedback.advice), *[""] * corrections]
    cells |= {f"correction {number + 1}": texts[number] for number in range(corrections)}
    measured = zip(PARTS, (np.isfinite(comparison.degrees[:, each]).any() for each in SEGMENTS_OF_PART), strict=True)
    untracked = {part for part, is_measured in measured if not is_measured}
    cells |= {f"deviation {part}": None if part in untracked else v for part, v in comparison.parts.items()}
    mark = result.marking.mark(None if why_set_apart(comparison) else comparison.score)
    cells |= {"class": row.class_name, "teacher's grade": row.worded_grade, "band": mark.band}
    cells |= {"passed": {True: "yes", False: "no", None: ""}[mark.passed], "set apart": why_set_apart(comparison)}
    cells |= {f"points lost {name}": None if name in untracked else comparison.lost.get(name) for name in losses}
    cells |= {"damaged file": "yes"} if damage_notes(comparison.notes) else {}
    if (network := result.assessment) and network.familiar:
        cells |= {"network score": round(network.score, 2), "network scale": "{:g} to {:g}".format(*network.scale)}
        cells |= {f"attention {p}": None if p in untracked else round(v, 3) for p, v in network.parts.items()}
    elif network:
        cells |= dict.fromkeys(("network score", "network scale"))
    return cells | {f"phrase {n} {marks.name}": marks.score for n, marks in enumerate(comparison.phrase_marks, 1)}
