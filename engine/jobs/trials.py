"""Planning a blind trial, and writing its results."""

from pathlib import Path

from ..batch import Notify, ignore
from ..errors import Refusal
from ..formats import ReadOptions
from ..formats.sheet import read_sheet
from ..messages import Message
from ..progress import Progress, silent, subprogress
from ..studio.studio import Studio
from ..trials.folder import Trial
from ..trials.planning import plan_trial
from ..trials.protocol import Protocol
from ..trials.report import write_results
from ..trials.selection import rows_of_one_action
from .takes import AUTOMATIC, load_rows, no_usable_take


def plan_from_sheet(
    sheet: Path,
    trial: Trial,
    protocol: Protocol,
    action: str = "",
    seed: int | None = None,
    reading: ReadOptions = AUTOMATIC,
    note: Notify = ignore,
    progress: Progress = silent,
) -> None:
    """Plan and store a trial from the named takes of `action`, by default the one that the most dancers did."""
    trial.require_unanswered()
    listed = read_sheet(sheet, reading.encoding).rows
    try:
        rows = rows_of_one_action(listed, action)
    except Refusal as refusal:
        raise refusal.about(sheet.name) from refusal
    if not (takes := load_rows(rows, reading, note, subprogress(progress, 0, 0.3))):
        raise no_usable_take(sheet)
    if len(rows) < len(listed) and not (action and Studio.of_sheet(sheet)):
        note(Message("Only the named takes of '{action}' are used.", action=rows[0].action))
    for message in plan_trial(trial, takes, protocol, seed, subprogress(progress, 0.3, 1)):
        note(message)


def write_trial_results(trial: Trial, names: bool, progress: Progress = silent) -> None:
    """Write a trial's results page and spreadsheets, with the dancers' `names` or with their codes."""
    progress(0.2, "Working out the results")
    write_results(trial, names)
