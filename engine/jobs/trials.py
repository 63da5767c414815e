"""Planning a blind trial, previewing and exporting it, and writing its results."""

from collections.abc import Sequence
from pathlib import Path

from ..batch import Notify, ignore
from ..errors import Refusal
from ..film.stimulus import write_stimulus
from ..formats import ReadOptions
from ..ledger import Entry, Ledger, Origin
from ..messages import Message
from ..progress import Progress, silent, subprogress, with_progress
from ..reports.provenance import reading_settings
from ..studio.origins import origin_of, record_elsewhere, with_ids
from ..studio.overwriting import OutputFolder, require_free
from ..studio.studio import Studio
from ..trials.export import plan_files, videos_of
from ..trials.folder import Trial
from ..trials.planning import plan_trial
from ..trials.preview import preview_page
from ..trials.protocol import Protocol
from ..trials.report import write_results
from ..trials.selection import rows_of_one_action
from .people import figure_takes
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
    leave_out: Sequence[str] = (),
    keep_tangled: bool = False,
) -> None:
    """Plan a trial and its preview from the named takes of `action`, by default the one that the most dancers did."""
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
    read_with, planning = reading_settings(reading), subprogress(progress, 0.3, 0.9)
    for message in plan_trial(trial, takes, protocol, seed, leave_out, keep_tangled, read_with, planning):
        note(message)
    record_elsewhere(trial.folder, origin_of(row for row, _ in takes), inputs)
    preview_trial(trial, note, subprogress(progress, 0.9, 1))


def preview_trial(trial: Trial, note: Notify = ignore, progress: Progress = silent) -> None:
    """Write the page that plays all of a trial's figures."""
    plan, name = trial.plan(), trial.preview.name
    origin = Origin([take for key in plan.stimuli for take in figure_takes(plan, key)])
    folder = OutputFolder(trial.folder, "trial preview", note=note)
    folder.write({name: preview_page(trial, plan, progress)}, {name: origin})


def export_trial(trial: Trial, note: Notify = ignore, progress: Progress = silent) -> int:
    """Write a trial's videos and rounds for jsPsych and PsychoPy, and return the number of videos.

    The ledger says whose each video is, so it is kept in the trial's folder and not in the export.
    """
    plan, entries = trial.plan(), []
    videos = videos_of(plan)
    files = {f"{trial.export.name}/{name}": content for name, content in plan_files(plan).items()}
    (folder := OutputFolder(trial.folder, "trial export", note=note)).require_free(files)
    for name in with_progress(list(videos), progress, "Drawing figure"):
        key, condition = videos[name]
        # Its name comes from its stimulus's hash, and a new plan deletes it, so one that exists is up to date.
        if not (path := trial.export / name).exists():
            write_stimulus(path, trial.load_figure(plan, key), plan, condition)
        entries.append(Entry.of(f"{trial.export.name}/{name}", "trial videos", path, Origin(figure_takes(plan, key))))
    if trial.plan().stimuli != plan.stimuli:
        trial.delete_derived_files()
        raise Refusal("The trial changed while it was being exported. Export it again.")
    Ledger(trial.folder).add(entries)
    folder.write(files)
    return len(videos)


def write_trial_results(trial: Trial, names: bool, note: Notify = ignore, progress: Progress = silent) -> None:
    """Write a trial's results page and spreadsheets, with the dancers' `names` or with their codes."""
    progress(0.2, "Working out the results")
    write_results(trial, names, note)
