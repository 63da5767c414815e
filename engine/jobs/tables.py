"""Writing a table of frames for each take."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, count

import numpy as np

from ..batch import Notify, Outcome, ignore, try_each
from ..compare.result import Comparison
from ..compare.tables import Columns, comparison_columns, frame_table, segment_columns
from ..errors import Refusal
from ..formats import ReadOptions
from ..identity.signature import Signature
from ..ledger import Origin
from ..motion.take import Take
from ..motion.visibility import trusted_segments
from ..network.assessment import Assessment
from ..progress import Progress, silent, with_progress
from ..studio.names import safe_name
from ..studio.origins import origin_of, record_elsewhere
from ..studio.overwriting import OutputFolder
from ..studio.studio import Studio
from ..video.lifting.flat import with_depth
from .takes import AnyTake, LabelledTake, as_row, open_take


@dataclass(frozen=True)
class TableWriter:
    """Writes each take's table as soon as it is made, to a file of the take's name."""

    folder: OutputFolder
    reading: ReadOptions
    _written: set[str] = field(default_factory=set)

    def write(self, ref: AnyTake, take: Take, results: Columns) -> None:
        """Write one take's table. `ref` says whose it is."""
        if (name := safe_name(take.name)).casefold() in self._written:
            raise Refusal("{file}: another take has this name, and so would its table. Rename one.", file=take.name)
        self._written.add(name.casefold())
        rows = [] if isinstance(ref, bytes) else [as_row(ref, self.reading)]
        file, origin = f"{name}.csv", origin_of(rows)
        self.folder.write({file: frame_table(take, results, self.reading.start or 0)}, {file: origin}, whole=False)
        record_elsewhere(self.folder.folder / file, origin, [row.file for row in rows])


def write_attention_tables(
    takes: Sequence[AnyTake], scored: Sequence[Outcome[tuple[Assessment, int]]], tables: TableWriter, progress: Progress
) -> list[Outcome[tuple[Assessment, int]]]:
    """Write a table for each take that a network scored. One whose table cannot be written gets that as its problem."""

    def write(pair: tuple[AnyTake, Outcome[tuple[Assessment, int]]]) -> tuple[Assessment, int]:
        ref, outcome = pair
        if outcome.value is None:
            raise Refusal(outcome.problem)
        tables.write(ref, take := open_take(ref, tables.reading), _attention_columns(outcome.value[0], take))
        return outcome.value

    return try_each(list(zip(takes, scored, strict=True)), write, progress, "Writing table")


def save_stage_tables(
    studio: Studio,
    takes: Sequence[LabelledTake],
    results: Sequence[Mapping[str, bytes]],
    standard_start: float,
    note: Notify = ignore,
    progress: Progress = silent,
) -> None:
    """Refresh a studio's tables. Each take's `results` are its packed comparison, assessment and signature, if any."""
    files, origins = dict[str, bytes](), {}
    for each, packed in with_progress(list(zip(takes, results, strict=True)), progress, "Writing table"):
        take, columns = open_take(each.ref), dict[str, np.ndarray]()
        if "comparison" in packed:
            columns |= comparison_columns(Comparison.unpack(packed["comparison"]), standard_start)
        if "assessment" in packed:
            columns |= _attention_columns(Assessment.unpack(packed["assessment"]), take)
        if "signature" in packed:
            columns |= segment_columns(Signature.unpack(packed["signature"]).strength, "signature")
        name = _free_name(safe_name(take.name), files)
        files[name], origins[name] = frame_table(take, columns), Origin([each.take_id])
    OutputFolder(studio.tables, "tables", note=note).write(files, origins)


def _attention_columns(assessment: Assessment, take: Take) -> dict[str, np.ndarray]:
    # A network gives a hidden segment no attention, and that 0 would read as faultless.
    attention = np.where(trusted_segments(with_depth(take)) > 0, assessment.attention, np.nan)
    return {"network_score": assessment.scores_over_time} | segment_columns(attention, "attention")


def _free_name(stem: str, files: Mapping[str, bytes]) -> str:
    taken, names = set(map(str.casefold, files)), (f"{stem} {number}.csv" for number in count(2))
    return next(name for name in chain([f"{stem}.csv"], names) if name.casefold() not in taken)
