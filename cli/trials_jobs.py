"""What the Trial panel asks of the worker."""

from pathlib import Path
from typing import Any

from ..engine.progress import Progress, subprogress
from ..engine.studio.studio import Studio
from ..engine.trials.folder import Trial
from ..engine.trials.planning import plan_trial
from ..engine.trials.protocol import Protocol
from ..engine.trials.report import write_results
from ..engine.trials.selection import rows_of_one_action
from .jobs import job, usable_takes


@job
def plan_trial_job(
    progress: Progress, studio: str, folder: str, action: str, protocol: dict[str, Any], seed: int
) -> list[str]:
    rows = rows_of_one_action(Studio(Path(studio)).rows(), action)
    loaded, problems = usable_takes(rows, subprogress(progress, 0, 0.3))
    return problems + plan_trial(Trial(Path(folder)), loaded, Protocol(**protocol), seed, subprogress(progress, 0.3, 1))


@job
def trial_results_job(progress: Progress, folder: str, names: bool) -> None:
    progress(0.2, "Working out the results")
    write_results(Trial(Path(folder)), names)
