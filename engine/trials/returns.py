"""Takes in the answers that jsPsych or PsychoPy recorded for an exported trial."""

import datetime
import math
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from ..errors import Refusal
from ..formats.parsing.cells import parse_cell
from ..formats.sheet.grid import MAX_BYTES, Grid, normalise, read_csv
from .export import VIDEO_COLUMNS, video_name
from .folder import Trial
from .plan import Answer, Plan

_NEEDED = ("participant_code", "round_number", "picks", VIDEO_COLUMNS[0])
_READ = (*_NEEDED, *VIDEO_COLUMNS[1:], "seconds")


def import_answers(trial: Trial, files: Sequence[Path]) -> dict[str, int]:
    """Store the rounds in some data files, or none if any misfits. Returns how many were new, by participant.

    Rounds that are stored already, and those of people who have withdrawn, are passed over.
    """
    plan, new = trial.plan(), dict[tuple[str, int], Answer]()
    stored = {(code, index): each for code in plan.dancers for index, each in enumerate(trial.answers(code))}
    for file in files:
        try:
            for line, row in _rows(file):
                if row["participant_code"] not in plan.withdrawn:
                    which, answer = _answer(plan, row, line)
                    if (stored.get(which) or new.setdefault(which, answer)).picks != answer.picks:
                        raise Refusal("row {row} is a second, different answer to a round.", row=line)
        except Refusal as refusal:
            raise refusal.about(file.name) from refusal
    for code, index in new:
        if index and (code, index - 1) not in new and (code, index - 1) not in stored:
            words = "Round {number} of {code} is missing. Import the file that holds it too."
            raise Refusal(words, number=index - plan.protocol.practice, code=code)
    now = datetime.datetime.now().astimezone().isoformat(timespec="seconds")
    counts = dict[str, int]()
    for (code, index), answer in sorted(new.items()):
        trial.save_answer(code, index, replace(answer, answered_at=now))
        counts[code] = counts.get(code, 0) + 1
    return counts


def _rows(file: Path) -> list[tuple[int, dict[str, str]]]:
    """Return the rows that are rounds, with their numbers. Both programs also write rows for their other screens."""
    if not (grid := _table(file)) or not all((name, 0) in grid.columns for name in map(normalise, _NEEDED)):
        words = "it needs the columns {columns}, in a CSV file of up to 50 MB."
        raise Refusal(words, columns=", ".join(_NEEDED))
    rows = (
        (grid.row_number(index), {name: grid.get(line, normalise(name)) for name in _READ})
        for index, line in enumerate(grid.lines)
    )
    return [(number, row) for number, row in rows if row["participant_code"] and row["round_number"]]


def _table(file: Path) -> Grid | None:
    # Every cell that is read is ASCII, so whichever code page a spreadsheet program saved it in reads as Latin-1.
    for encoding in (None, "latin-1") if file.stat().st_size <= MAX_BYTES else ():
        with suppress(Refusal):
            return read_csv(file, encoding, key=_NEEDED[0])
    return None


def _answer(plan: Plan, row: Mapping[str, str], line: int) -> tuple[tuple[str, int], Answer]:
    code, shown = row["participant_code"], [row[each] for each in VIDEO_COLUMNS if row[each].endswith(".mp4")]
    rounds = plan.dancers[code].rounds if code in plan.dancers else []
    numbered = {f"{number}": index for index, number in enumerate(range(1 - plan.protocol.practice, len(rounds) + 1))}
    index = numbered.get(row["round_number"].removesuffix(".0"), len(rounds))
    misfit = Refusal("row {row} is not a round of this trial.", row=line)
    if index >= len(rounds):
        raise misfit
    keys = {video_name(key, rounds[index].condition): key for key in rounds[index].stimuli}
    if [name for name in shown if name in keys] != list(keys):
        raise misfit
    # A figure that has been withdrawn since the export is no longer known by anybody's code.
    stimuli, strangers = [keys.get(name, "") for name in shown], (f"?{number + 1}" for number in range(len(shown)))
    dancers = [plan.stimuli[key].dancer if key else next(strangers) for key in stimuli]
    places = [ord(letter) - ord("A") for letter in re.sub(r"[\s,;'\"\[\]]|NONE", "", row["picks"].upper())]
    ranks = plan.protocol.ranks(len(shown))
    fewest = 0 if plan.protocol.time_limit else ranks
    if not fewest <= len(places) == len(set(places) & set(range(len(shown)))) <= ranks:
        raise Refusal("row {row} needs {ranks} different letters of figures as its picks.", row=line, ranks=ranks)
    picks = [*places, *[None] * (ranks - len(places))]
    answer = Answer(rounds[index].condition, stimuli, dancers, picks, [None] * ranks, _seconds(row), None in picks)
    return (code, index), answer


def _seconds(row: Mapping[str, str]) -> float:
    seconds = parse_cell(row["seconds"])
    return round(seconds, 3) if math.isfinite(seconds) else 0.0
