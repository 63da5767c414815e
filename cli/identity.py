"""The commands that say who is dancing, and who moves alike."""

import argparse
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path

from ..engine.errors import Refusal
from ..engine.formats import load_take, load_together
from ..engine.formats.sheet import SheetRow
from ..engine.identity import style
from ..engine.identity.enrolment import enrol, unique_takes
from ..engine.identity.evaluation.cross_validation import Entry, evaluate_identity
from ..engine.identity.evaluation.report import details_row, metrics_row, write_report
from ..engine.identity.paper import FEATURE_JOINTS
from ..engine.identity.protocol import groups_by_experience, random_groups
from ..engine.identity.roster import METHODS, Roster
from ..engine.motion.take import Take
from ..engine.progress import with_progress
from .inputs import add_reading_options, load_sheet, reading_options
from .output import Commands, Row, add_command, for_each_file, note, print_rows, terminal_progress


def add_commands(commands: Commands) -> None:
    parser = add_command(commands, "enrol", _enrol, "learn to tell apart the dancers named in a sheet")
    parser.add_argument("sheet", type=Path, help="a .csv or .xlsx file with the columns file and dancer")
    parser.add_argument("--out", type=Path, required=True, metavar="MODEL", help="where to save the model")
    parser.add_argument("--method", choices=METHODS, default="default", help="paper is the published random forest")
    parser.add_argument("--features", choices=list(FEATURE_JOINTS), help="for --method paper; default: angles")
    add_reading_options(parser)

    parser = add_command(commands, "identify", _identify, "say which enrolled dancer each take shows")
    parser.add_argument("model", type=Path, help="a model made by enrol")
    parser.add_argument("files", nargs="+", metavar="FILE")
    add_reading_options(parser)

    parser = add_command(commands, "similar", _similar, "rank a sheet's takes or dancers by likeness of style")
    parser.add_argument("sheet", type=Path, help="its dancer and action columns sharpen the search")
    query = parser.add_mutually_exclusive_group(required=True)
    query.add_argument("--take", type=Path, metavar="FILE", help="find takes like this one, in the sheet or not")
    query.add_argument("--dancer", metavar="NAME", help="find dancers like this one")
    parser.add_argument("--action", default="", help="what is danced in a --take that is not in the sheet")
    parser.add_argument("--top", type=int, default=10, metavar="N", help="how many to list; default: 10")
    add_reading_options(parser)


def add_evaluation_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("evaluating identity")
    group.add_argument("--method", choices=METHODS, help="only this one; default: both")
    group.add_argument("--unseen-actions", action="store_true", help="test on actions that were never enrolled")
    group.add_argument("--groups-of", type=int, metavar="N", help="random groups, in place of those by experience")


def _enrol(options: argparse.Namespace) -> int:
    if options.features and options.method != "paper":
        raise Refusal("--features chooses between the paper's features. Add --method paper, or leave it out.")
    if options.out.resolve() == options.sheet.resolve():
        raise Refusal(f"{options.out.name}: the model would replace the sheet. Give --out another name.")
    takes = [(row.dancer, take) for row, take in _named_takes(options)]
    roster = enrol(takes, method=options.method, features=options.features or "angles", progress=terminal_progress())
    roster.save(options.out)
    row = {"file": str(options.out), "method": roster.method, "takes": len(takes), "dancers": roster.dancers}
    summary = f"Enrolled {len(roster.dancers)} dancers from {len(takes)} takes. Saved {options.out}."
    return print_rows([row], lambda row: summary, options.json)


def _identify(options: argparse.Namespace) -> int:
    roster, reading = Roster.load(options.model), reading_options(options)

    def describe(row: Row) -> str:
        if row["known"]:
            return f"{row['file']}: {row['dancer']} ({min(row['probability'], 0.99):.0%})"
        return f"{row['file']}: nobody I know (nearest: {row['dancer']})"

    rows = for_each_file(
        options.files, lambda file: asdict(roster.identify(load_take(Path(file), reading))), "Identifying take"
    )
    return print_rows(rows, describe, options.json)


def _similar(options: argparse.Namespace) -> int:
    if options.top < 1:
        raise Refusal(f"--top cannot be {options.top}. Ask for 1 or more.")
    _, loaded = load_sheet(options)
    files, names = [row.file.resolve() for row, _ in loaded], style.named([row.dancer for row, _ in loaded])
    if options.take is None and options.dancer not in names:
        raise Refusal(f"{options.sheet.name}: it has no take by {options.dancer}. Spell the name as the sheet does.")
    if options.take and options.take.resolve() not in files:
        files.append(options.take.resolve())
        loaded.append(
            (SheetRow(options.take, action=options.action), load_take(options.take, reading_options(options)))
        )
    descriptions = [
        style.describe_style(take) for _, take in with_progress(loaded, terminal_progress(), "Describing take")
    ]
    dancers = [row.dancer for row, _ in loaded]
    likeness = style.take_likeness(descriptions, dancers, [row.action for row, _ in loaded])
    if options.take:
        query = files.index(options.take.resolve())
        labels = [{"file": str(row.file), "dancer": row.dancer, "action": row.action} for row, _ in loaded]
    else:
        likeness, query = likeness.of_dancers(dancers), names.index(options.dancer)
        labels = [{"dancer": name} for name in names]
    rows = [{"likeness": value} | labels[other] for other, value in likeness.nearest(query)[: options.top]]
    return print_rows(
        rows, lambda row: "  ".join([f"{row['likeness']:+.2f}", *filter(None, list(row.values())[1:])]), options.json
    )


def evaluate(options: argparse.Namespace) -> int:
    loaded = _named_takes(options)
    rows = [row for row, _ in loaded]
    if options.unseen_actions and not all(row.action for row in rows):
        raise Refusal(f"{options.sheet.name}: --unseen-actions needs every take's action. Fill in the action column.")
    groups, placed = _groups(rows, options), _in_the_room(rows, options)
    results = evaluate_identity(
        [Entry(row.dancer, take, row.action, room) for (row, take), room in zip(loaded, placed, strict=True)],
        groups,
        methods=[options.method] if options.method else METHODS,
        unseen_actions=options.unseen_actions,
        seed=options.seed,
        progress=terminal_progress(),
    )
    if options.out:
        tested = "actions that were never enrolled" if options.unseen_actions else "takes that were not enrolled"
        write_report(results, f"{len(rows)} takes from {options.sheet.name}, tested on {tested}.", options.out)
        note(f"Saved {options.out / 'index.html'}.")
    return print_rows([metrics_row(result) | details_row(result) for result in results], _result_line, options.json)


def _named_takes(options: argparse.Namespace) -> list[tuple[SheetRow, Take]]:
    """The sheet's takes that have a dancer, each recording once."""
    sheet, loaded = load_sheet(options)
    named = [(row, take) for row, take in loaded if row.dancer]
    try:
        kept = [named[index] for index in unique_takes([(row.dancer, take) for row, take in named])]
    except Refusal as refusal:
        raise Refusal(f"{sheet.path.name}: {refusal}") from refusal
    for count, why in ((len(loaded) - len(named), "name no dancer"), (len(named) - len(kept), "repeat a recording")):
        if count:
            note(f"Left out the rows that {why}: {count} of {len(loaded)}.")
    return kept


def _groups(rows: Sequence[SheetRow], options: argparse.Namespace) -> dict[str, list[str]]:
    dancers = sorted({row.dancer for row in rows})
    if options.groups_of is not None:
        return random_groups(dancers, options.groups_of, options.seed)
    years = {row.dancer: row.experience for row in rows if row.experience is not None}
    if len(years) == len(dancers) >= 4:
        return groups_by_experience(years)
    if years:
        note("Testing everyone together: groups by experience need four dancers, and the experience of each.")
    return {"everyone": dancers}


def _in_the_room(rows: Sequence[SheetRow], options: argparse.Namespace) -> Sequence[Take | None]:
    """Loading a take moves it to the origin, so all are read once more, placed as they stood to each other."""
    files, report = [row.file for row in rows], terminal_progress()
    unrepaired = replace(reading_options(options), clean=False)
    try:
        return load_together(files, unrepaired, lambda share, _: report(share, "Finding where the dancers stood"))
    except Refusal as refusal:
        note(f"There is no baseline of position. {refusal}")
        return [None] * len(rows)


def _result_line(row: Row) -> str:
    line = (
        f"{row['group']}, {row['dancers']} dancers  {row['method']:<24} {row['accuracy']:6.1%} "
        f"({row['accuracy_low']:.1%} to {row['accuracy_high']:.1%})"
    )
    if row["baseline"]:
        return f"{line}  baseline"
    line += f"  calibration error {row['calibration_error']:.1%}"
    if row["stranger_auc"] is not None:
        line += (
            f", strangers turned away {row['strangers_turned_away']:.0%}, enrolled let in {row['enrolled_let_in']:.0%}"
        )
    return line
