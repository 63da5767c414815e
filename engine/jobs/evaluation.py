"""Evaluating identification, the network and raters on a sheet. Each returns rows of figures, ready for JSON."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from ..batch import Notify
from ..classroom.results import StudentResult, assess_class
from ..compare.template import SourceTake, Template
from ..errors import Refusal
from ..formats import ReadOptions, load_together
from ..formats.sheet import Sheet, SheetRow
from ..formats.sheet.grid import normalise
from ..identity.evaluation.cross_validation import Entry, evaluate_identity
from ..identity.evaluation.groups import column_values, group_rows
from ..identity.evaluation.report import FILES, details_row, identity_report, metrics_row
from ..ledger import Origin, digest_of
from ..messages import Message
from ..motion.overlap import overlap_groups
from ..motion.take import Take
from ..network import require_torch
from ..network.examples import examples_from_sheet
from ..progress import Progress, subprogress
from ..raters.agreement import Scores, measure_agreement
from ..raters.panel import Panel, with_mean_ratings
from ..raters.report import FILE as RATERS_FILE
from ..raters.report import raters_section, raters_spreadsheet, ratings_spreadsheet
from ..reports.page import page_bytes, tag
from ..reports.provenance import Provenance, hashed_files, provenance_block, reading_settings
from ..studio.origins import origin_of, record_elsewhere
from ..studio.overwriting import OutputFolder
from .identity import load_named_takes
from .standards import is_saved_standard, open_class_standards
from .takes import files_of, left_out_notifier, load_sheet, note_worded_grades, open_sheet, open_take

_NETWORK_FILES = (
    "index.html",
    "figures.csv",
    "losses.csv",
    "curves.csv",
    "predictions.csv",
    "differences.csv",
    RATERS_FILE,
)
_RATERS_FILES = ("index.html", RATERS_FILE, "predictions.csv")
_FILES = {"identity": FILES, "network": _NETWORK_FILES, "raters": _RATERS_FILES}
_JUDGE = "Comparison with the standard"
_LARGEST_SEED, _MOST_SEEDS = 2**32 - 1, 100


def _begin(
    sheet: Path,
    out: Path | None,
    what: str,
    seed: int,
    reading: ReadOptions,
    overwrite: bool,
    note: Notify,
    columns: Sequence[str] = (),
) -> tuple[Sheet, OutputFolder | None]:
    """Read the sheet, and refuse now what would otherwise be refused after an hour's work."""
    if not 0 <= seed <= _LARGEST_SEED:
        raise Refusal("The seed {seed} cannot be used. Choose a whole number from 0 to a billion or so.", seed=seed)
    contents = open_sheet(sheet, reading, note, columns)
    if not out:
        return contents, None
    folder = OutputFolder(out, f"evaluate {what}", files_of(contents), overwrite, note)
    folder.require_free(_FILES[what])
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
    columns = [each for each in (hold_out, group_by) if isinstance(each, str)]
    contents, folder = _begin(sheet, out, "identity", seed, reading, overwrite, note, columns)
    if hold_out and normalise(hold_out) == "dancer":
        raise Refusal("A dancer who is held out cannot be named. Hold out by another column, such as date.")
    named = [row for row in contents.rows if row.dancer and not row.problem]
    for column in columns:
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


def _require_usable(pass_mark: float | None) -> None:
    if pass_mark is not None and not math.isfinite(pass_mark):
        raise Refusal("--pass-mark cannot be {mark}. Give a score on the sheet's scale.", mark=pass_mark)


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
    _require_usable(pass_mark)
    if not 1 <= repeats <= _MOST_SEEDS:
        raise Refusal("--seeds cannot be {count}. Choose from 1 to {limit}.", count=repeats, limit=_MOST_SEEDS)
    contents, folder = _begin(sheet, out, "network", seed, reading, overwrite, note)
    note_worded_grades((contents := with_mean_ratings(contents)).rows, note)
    examples = examples_from_sheet(contents, loaded := load_sheet(contents, reading, note, progress), note)
    if len({example.dancer for example in examples}) < 2 or not all(example.dancer for example in examples):
        note("Dancers are unnamed, or there is only one, so single takes are held out. The figures will be too good.")
    remarks: list[str] = []
    if len({example.action for example in examples}) < 2:
        _also_into(remarks, note)("There is only one action, so its accuracy, recall and F1 are 1 and show nothing.")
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
            f"with no named dancer or recording on both sides. Each design from scratch had the {preset} recipe "
            f"at effort {effort:g}, and the same number of batches. Seeds: {', '.join(map(str, seeds))}."
        ) + (f" The pass mark is {pass_mark:g}." if truth.graded else "")
        row_of = {take: row for row, take in loaded}
        panel = Panel.from_rows([row_of[example.take] for example in examples], pass_mark)
        settings = {"design": list(designs), "folds": folds, "recipe": preset, "effort": effort, "seeds": repeats}
        made = _provenance(contents, settings | {"pass-mark": pass_mark}, reading, seed)
        _write(
            folder, network_report(experiment, " ".join([protocol, *remarks]), made, panel), origin_of(contents.rows)
        )
    rows = []
    for method, metrics in experiment.metrics.items():
        losses = np.mean([fold for run in predictions[method] for fold in run.losses], axis=0).tolist()
        row = {"method": method, "losses": losses} | _figure_cells(metrics)
        tests = (each for each in experiment.differences if each.method == method)
        rows.append(row | {f"{each.figure}_p_holm": each.p_holm for each in tests})
    return rows


def evaluate_raters(
    sheet: Path,
    out: Path | None,
    standards: Sequence[Path],
    pass_mark: float | None,
    seed: int,
    reading: ReadOptions,
    overwrite: bool,
    note: Notify,
    progress: Progress,
) -> list[dict[str, Any]]:
    """Measure how well a sheet's raters agree and, given `standards`, how near the comparison with those comes."""
    _require_usable(pass_mark)
    contents, folder = _begin(sheet, out, "raters", seed, reading, overwrite, note)
    remarks: list[str] = []
    tell, methods = _also_into(remarks, note), {}
    for row in (row for row in contents.rows if row.problem):
        tell(row.problem)
    rows = [row for row in contents.rows if row.ratings and not row.problem]
    templates = open_class_standards(standards, contents.rows, note, progress) if standards else []
    if templates and rows:
        originals = [open_take(path) for path in standards if path.is_file() and not is_saved_standard(path)]
        rows, methods[_JUDGE] = _judged(rows, templates, originals, reading, tell, progress)
    if not (panel := Panel.from_rows(rows, pass_mark)):
        words = "{file}: no take has two ratings. Give each rater a column, headed as in rater_ann."
        raise Refusal(words, file=sheet.name)
    agreement = measure_agreement(panel, methods, seed)
    if folder:
        made = _provenance(contents, {"pass-mark": panel.pass_mark}, reading, seed)
        made = replace(made, inputs=[*made.inputs, *((each.name, digest_of(each.pack())) for each in templates)])
        marks = (f"The comparison fails a take under {each.pass_mark:g} of 100." for each in methods.values())
        about = tag("p", " ".join([f"{len(rows)} rated takes from {sheet.name}.", *marks, *remarks]))
        page = page_bytes("Do the raters agree?", about, *raters_section(panel, agreement), provenance_block(made))
        files = page, raters_spreadsheet(agreement), ratings_spreadsheet(rows, panel, methods)
        _write(folder, dict(zip(_RATERS_FILES, files, strict=True)), origin_of(contents.rows))
    alpha = panel.alpha() if np.isfinite(panel.alpha()) else None
    return [{"method": who, "alpha": alpha} | _figure_cells(each) for who, each in agreement.metrics.items()]


def _judged(
    rows: Sequence[SheetRow],
    standards: Sequence[Template],
    originals: Sequence[Take],
    reading: ReadOptions,
    note: Notify,
    progress: Progress,
) -> tuple[list[SheetRow], Scores]:
    """Score the takes that can be compared, less any copy of another and any that went into a standard.

    An average overlaps none of its takes, so those are known by the `originals` and by the standards' sources.
    """
    results, problems = assess_class(rows, standards, reading, progress=progress, note=note)
    for problem in problems.values():
        left_out_notifier(note)(problem)
    taught = [*(each.take for each in standards), *originals]
    groups = overlap_groups([*taught, *(each.take for each in results)])
    sources = [source for each in standards for source in each.sources]
    numbered = list(enumerate(results, len(taught)))
    used = {groups[at] for at, each in numbered if any(_is_source(each, source) for source in sources)}
    kept = [each for at, each in numbered if groups[at] == at and at not in used]
    if number := len(results) - len(kept):
        note(Message("Left out {number} takes that overlap another take, or a standard.", number=number))
    # A take that is refused a score fails, or a method would gain by refusing the hard ones.
    scores = np.array([[each.comparison.score or 0 for each in kept]], float)
    return [each.row for each in kept], Scores(scores, results[0].marking.pass_mark)


def _is_source(result: StudentResult, source: SourceTake) -> bool:
    if source.take_id and result.row.take_id:
        return source.take_id == result.row.take_id
    return source.take == result.take.name


def _figure_cells(figures: Mapping[str, Sequence[float]]) -> dict[str, float]:
    """Spell each figure, which begins with its value and its interval, as three cells."""
    ends = ("", "_low", "_high")
    return {name + end: value for name, each in figures.items() for end, value in zip(ends, each, strict=False)}
