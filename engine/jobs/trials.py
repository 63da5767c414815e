"""Planning a blind trial, and writing its results."""

from pathlib import Path

from ..batch import Notify, ignore
from ..errors import Refusal
from ..formats import ReadOptions
from ..messages import Message
from ..progress import Progress, silent, subprogress
from ..studio.origins import origin_of, record_elsewhere, with_ids
from ..studio.overwriting import require_free
from ..studio.studio import Studio
from ..trials.folder import Trial
from ..trials.planning import plan_trial
from ..trials.protocol import Protocol
from ..trials.report import write_results
from ..trials.selection import rows_of_one_action
from .takes import AUTOMATIC, as_row, files_of, load_rows, no_usable_take, open_sheet


def plan_from_sheet(
    sheet: Path,
    trial: Trial,
    protocol: Protocol,
    action: str = "",
    seed: int | None = None,
    reading: ReadOptions = AUTOMATIC,
    overwrite: bool = False,
    note: Notify = ignore,
    progress: Progress = silent,
) -> None:
    """Plan and store a trial from the named takes of `action`, by default the one that the most dancers did."""
    trial.require_unanswered()
    contents = open_sheet(sheet, reading, note)
    require_free([trial.plan_file], inputs := files_of(contents), overwrite)
    listed = contents.rows
    try:
        rows = rows_of_one_action(listed, action)
    except Refusal as refusal:
        raise refusal.about(sheet.name) from refusal
    if not (takes := load_rows(rows, reading, note, subprogress(progress, 0, 0.3))):
        raise no_usable_take(sheet)
    if len(rows) < len(listed) and not (action and Studio.of_sheet(sheet)):
        note(Message("Only the named takes of '{action}' are used.", action=rows[0].action))
    takes = [(with_ids(as_row(row, reading)), take) for row, take in takes]
    for message in plan_trial(trial, takes, protocol, seed, subprogress(progress, 0.3, 1)):
        note(message)
    record_elsewhere(trial.folder, origin_of(row for row, _ in takes), inputs)


def write_trial_results(trial: Trial, names: bool, note: Notify = ignore, progress: Progress = silent) -> None:
    """Write a trial's results page and spreadsheets, with the dancers' `names` or with their codes."""
    progress(0.2, "Working out the results")
    write_results(trial, names, note)
