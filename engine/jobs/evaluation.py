"""Cross-validating identification and the network on a sheet. Each returns rows of figures, ready for JSON."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from ..batch import Notify
from ..errors import Refusal
from ..formats import ReadOptions, load_together
from ..formats.sheet import Sheet, SheetRow
from ..formats.sheet.grid import normalise
from ..identity.evaluation.cross_validation import Entry, evaluate_identity
from ..identity.evaluation.groups import column_values, group_rows
from ..identity.evaluation.report import FILES, details_row, identity_report, metrics_row
from ..ledger import Origin
from ..motion.take import Take
from ..network import require_torch
from ..progress import Progress, subprogress
from ..reports.provenance import Provenance, hashed_files, reading_settings
from ..studio.origins import origin_of, record_elsewhere
from ..studio.overwriting import OutputFolder
from .identity import load_named_takes
from .network import sheet_examples
from .takes import files_of, open_sheet

_NETWORK_FILES = ("index.html", "figures.csv", "losses.csv", "curves.csv", "predictions.csv", "differences.csv")
_LARGEST_SEED, _MOST_SEEDS = 2**32 - 1, 100


def _begin(
    sheet: Path, out: Path | None, what: str, seed: int, reading: ReadOptions, overwrite: bool, note: Notify
) -> tuple[Sheet, OutputFolder | None]:
    """Read the sheet, and refuse now what would otherwise be refused after an hour's work."""
    if not 0 <= seed <= _LARGEST_SEED:
        raise Refusal("The seed {seed} cannot be used. Choose a whole number from 0 to a billion or so.", seed=seed)
    contents = open_sheet(sheet, reading, note)
    if not out:
        return contents, None
    folder = OutputFolder(out, f"evaluate {what}", files_of(contents), overwrite, note)
    folder.require_free(_NETWORK_FILES if what == "network" else FILES)
    out.mkdir(parents=True, exist_ok=True)
    return contents, folder


def _write(folder: OutputFolder, files: dict[str, bytes], origin: Origin) -> None:
    folder.write(files, dict.fromkeys(files, origin))
    record_elsewhere(folder.folder, origin, folder.inputs)


def _provenance(sheet: Sheet, settings: Mapping[str, object], reading: ReadOptions, seed: int | None) -> Provenance:
    return Provenance({**settings, **reading_settings(reading)}, hashed_files(files_of(sheet)), seed)


def cross_validate_identity(
    sheet: Path,
    out: Path | None,
    methods: Sequence[str],
    hold_out: str | None,
    group_by: int | str | None,
    seed: int,
    reading: ReadOptions,
    overwrite: bool,
    note: Notify,
    progress: Progress,
) -> list[dict[str, Any]]:
    """Test each method within each group of dancers, and write the report into `out`.

    Takes that share a value in the column `hold_out` are never on both sides. `group_by` is the size of random groups,
    or a column. Without it, the groups are by experience.
    """
    contents, folder = _begin(sheet, out, "identity", seed, reading, overwrite, note)
    if hold_out and normalise(hold_out) == "dancer":
        raise Refusal("A dancer who is held out cannot be named. Hold out by another column, such as date.")
    named = [row for row in contents.rows if row.dancer and not row.problem]
    for column in (each for each in (hold_out, group_by) if isinstance(each, str)):
        column_values(named, column)  # Refuses a misspelt one before any recording is read.
    remarks: list[str] = []
    loaded = load_named_takes(contents, reading, _also_into(remarks, note), subprogress(progress, 0, 0.15))
    rows = [row for row, _ in loaded]
    groups, remark = group_rows(rows, group_by, seed)
    if remark:
        _also_into(remarks, note)(remark)
    held = column_values(rows, hold_out) if hold_out else [""] * len(rows)
    placed = _placed_takes(rows, reading, note, subprogress(progress, 0.15, 0.25))
    entries = list(map(Entry, (row.dancer for row in rows), (take for _, take in loaded), held, placed))
    members = {name: [entries[at] for at in each] for name, each in groups.items()}
    results = evaluate_identity(members, methods=methods, seed=seed, progress=subprogress(progress, 0.25, 1))
    if folder:
        used = [rows[at] for at in sorted(set().union(*groups.values()))]
        protocol = f"{len(used)} takes by {len({row.dancer for row in used})} dancers, from {sheet.name}. "
        protocol += (
            f"No {hold_out} is both enrolled and tested." if hold_out else "No take is both enrolled and tested."
        )
        settings = {"method": list(methods), "hold-out": hold_out}
        made = _provenance(
            contents, settings | {"groups-of" if isinstance(group_by, int) else "group-by": group_by}, reading, seed
        )
        names = {name: [rows[at].file.name for at in each] for name, each in groups.items()}
        files = identity_report(results, names, " ".join([protocol, *remarks]), made)
        _write(folder, files, origin_of(contents.rows))
    return [metrics_row(result) | details_row(result) for result in results]


def _also_into(remarks: list[str], note: Notify) -> Notify:
    """Wrap `note`, so that the report too says what was left out."""

    def both(text: str) -> None:
        remarks.append(text)
        note(text)

    return both


def _placed_takes(
    rows: Sequence[SheetRow], reading: ReadOptions, note: Notify, progress: Progress
) -> Sequence[Take | None]:
    """Read every take once more, placed as they stood to each other, because loading one moves it to the origin."""
    files, (unrepaired, *others) = [row.file for row in rows], {replace(r.options(reading), clean=False) for r in rows}
    if others:
        note("There is no baseline of position, because the takes are read with different settings.")
        return [None] * len(rows)
    try:
        return load_together(files, unrepaired, lambda share, _: progress(share, "Finding where the dancers stood"))
    except Refusal as refusal:
        note(f"There is no baseline of position. {refusal}")
        return [None] * len(rows)


def cross_validate_network(
    sheet: Path,
    out: Path | None,
    designs: Sequence[str],
    folds: int,
    preset: str,
    effort: float,
    pass_mark: float | None,
    repeats: int,
    seed: int,
    reading: ReadOptions,
    overwrite: bool,
    note: Notify,
    progress: Progress,
) -> list[dict[str, Any]]:
    """Train and test each design with whole dancers held out, and write the report into `out`.

    A score below `pass_mark`, by default the middle of the scale, counts as a fault. It is all done `repeats` times,
    with the seeds from `seed` on, each of which deals the folds afresh.
    """
    require_torch()
    if pass_mark is not None and not math.isfinite(pass_mark):
        raise Refusal("--pass-mark cannot be {mark}. Give a score on the sheet's scale.", mark=pass_mark)
    if not 1 <= repeats <= _MOST_SEEDS:
        raise Refusal("--seeds cannot be {count}. Choose from 1 to {limit}.", count=repeats, limit=_MOST_SEEDS)
    contents, folder = _begin(sheet, out, "network", seed, reading, overwrite, note)
    examples, origin = sheet_examples(contents, reading, note, progress)
    if len({example.dancer for example in examples}) < 2 or not all(example.dancer for example in examples):
        note("Dancers are unnamed, or there is only one, so single takes are held out. The figures will be too good.")
    from ..network.evaluation.cross_validation import evaluate_network
    from ..network.evaluation.experiment import Experiment
    from ..network.evaluation.report import network_report

    seeds = range(seed, seed + repeats)
    truth, predictions = evaluate_network(
        examples, designs=designs, folds=folds, preset=preset, effort=effort, seeds=seeds, progress=progress
    )
    pass_mark = sum(truth.scale) / 2 if pass_mark is None else pass_mark
    experiment = Experiment(examples, truth, predictions, seeds, pass_mark)
    if folder:
        protocol = (
            f"{len(examples)} takes from {sheet.name}, in {predictions[experiment.reference][0].folds.max()} folds "
            f"with no named dancer on both sides. Every design had the {preset} recipe at effort {effort:g}, and the "
            f"same number of batches. Seeds: {', '.join(map(str, seeds))}."
        ) + (f" The pass mark is {pass_mark:g}." if truth.graded else "")
        _write(folder, network_report(experiment, protocol), origin)
    rows = []
    for method, metrics in experiment.metrics.items():
        losses = np.mean([fold for run in predictions[method] for fold in run.losses], axis=0).tolist()
        row = {"method": method, "losses": losses}
        for name, metric in metrics.items():
            row |= {name: metric.value, f"{name}_low": metric.low, f"{name}_high": metric.high}
        tests = (each for each in experiment.differences if each.method == method)
        rows.append(row | {f"{each.figure}_p_holm": each.p_holm for each in tests})
    return rows
