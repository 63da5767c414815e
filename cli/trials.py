"""The `trial` commands: from planning to results."""

import argparse
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

from ..addon.language import choose_language
from ..addon.trial.launch import launch_window
from ..addon.worker import blender_binary
from ..engine.errors import Refusal
from ..engine.jobs.people import update_trial_names
from ..engine.jobs.trials import export_trial, plan_from_sheet, preview_trial
from ..engine.studio.studio import Studio
from ..engine.trials.folder import Trial
from ..engine.trials.protocol import CHOICES, CONDITIONS, HELP, LIMITS, PAPER, Protocol, protocol_from_form
from ..engine.trials.report import write_results
from ..engine.trials.returns import import_answers
from ..engine.trials.verdict import verdict_words
from ..engine.trials.withdrawal import withdraw
from .inputs import add_overwrite_option, add_reading_options, reading_options
from .output import Commands, Row, add_command, note, print_rows, terminal_progress
from .staging import add_language_option


def add_commands(commands: Commands) -> None:
    summary = "blind trials: can dancers pick out their own movement?"
    steps = commands.add_parser("trial", help=summary, description=summary).add_subparsers(
        required=True, metavar="STEP"
    )
    plan = add_command(steps, "plan", _plan, "make the figures, and every participant's rounds")
    plan.add_argument(
        "sheet", type=Path, metavar="SHEET", help="with the columns file, dancer and, if known, experience"
    )
    plan.add_argument("--out", type=Path, required=True, metavar="FOLDER")
    plan.add_argument("--seed", type=int, metavar="N", help="the same seed gives the same plan; default: a random one")
    plan.add_argument("--action", default="", help="default: the one that the most dancers did")
    plan.add_argument("--leave-out", nargs="+", default=[], metavar="TAKE", help="as the preview names them")
    plan.add_argument("--keep-tangled", action="store_true", help="show takes that seem badly tracked too")
    _add_protocol_options(plan)
    add_reading_options(plan)
    add_overwrite_option(plan)

    run = add_command(steps, "run", _run, "open the stage for one participant, at their first unanswered round")
    reveal = add_command(steps, "reveal", _run, "show a participant who has finished which figure was theirs")
    preview = add_command(steps, "preview", _preview, "write again the page that plays every figure")
    export = add_command(steps, "export", _export, "write videos and rounds for jsPsych and PsychoPy")
    returns = add_command(steps, "import", _import, "take in the answers that jsPsych or PsychoPy recorded")
    results = add_command(steps, "results", _results, "write the results page and spreadsheets")
    leave = add_command(steps, "withdraw", _withdraw, "delete a participant's answers, figures and name")
    stage = steps.add_parser("stage")  # What `run` has Blender do.
    stage.set_defaults(run=_stage)
    stage.add_argument("--reveal", action="store_true")
    for parser in (run, reveal, preview, export, returns, results, leave, stage):
        parser.add_argument("trial", type=lambda path: Trial(Path(path)), metavar="FOLDER")
    for parser in (run, reveal, leave, stage):
        parser.add_argument("participant", metavar="PARTICIPANT", help="their name or code")
    for parser in (run, reveal, stage):
        add_language_option(parser)
    for parser in (run, reveal):
        parser.add_argument("--blender", metavar="PATH", help="default: the one that is running, or else the PATH's")
        parser.set_defaults(reveal=parser is reveal)
    returns.add_argument("files", type=Path, nargs="+", metavar="FILE", help="data files in CSV")
    results.add_argument("--names", action="store_true", help="show names in place of codes")


def _add_protocol_options(parser: argparse.ArgumentParser) -> None:
    group, usual = parser.add_argument_group("the protocol (by default the paper's, with a still control)"), Protocol()

    def add(name: str, default: object, **more: Any) -> None:
        usually = " ".join(default) if isinstance(default, list) else default
        words = f"{HELP[name][0].lower()}{HELP[name][1:]} (default: {usually})"
        group.add_argument(f"--{name.replace('_', '-')}", default=default, help=words, **more)

    for name in LIMITS:
        add(name, getattr(usual, name), type=int, metavar="N")
    add("points", ",".join(map(str, usual.points)), metavar="N,N")
    add("conditions", list(usual.conditions), nargs="+", choices=list(CONDITIONS))
    for name, choices in CHOICES.items():
        add(name, getattr(usual, name), choices=list(choices))
    add("practice", usual.practice, action="store_true")
    add("paper", False, action="store_true")


def _require_papers_settings(options: argparse.Namespace) -> None:
    asked = protocol_from_form(argparse.Namespace(**vars(options) | {"paper": False}), options.conditions)
    for name, value in PAPER.items():
        if getattr(asked, name) not in (value, getattr(Protocol, name)):
            raise Refusal("--paper sets --{option} itself. Leave one of them out.", option=name.replace("_", "-"))


def _plan(options: argparse.Namespace) -> int:
    if options.paper:
        _require_papers_settings(options)
    protocol, trial = protocol_from_form(options, options.conditions), Trial(options.out)
    choices = options.action, options.seed, reading_options(options), options.overwrite
    cuts = options.leave_out, options.keep_tangled
    plan_from_sheet(options.sheet, trial, protocol, *choices, note, terminal_progress(), *cuts)
    plan = trial.plan()
    for line in plan.notes:
        note(line)
    note(f"Planned with seed {plan.seed}. Watch the figures in {trial.preview} before anybody takes part.")
    names = {code: dancer.name for code, dancer in plan.dancers.items()} | {"": "synthetic"}
    rows = [
        {"participant": dancer.name, "code": code, "group": dancer.group, "round": number, "condition": each.condition}
        | {"stimuli": [names[plan.stimuli[key].dancer] for key in each.stimuli]}
        for code, dancer in plan.dancers.items()
        for number, each in enumerate(dancer.rounds, 1 - protocol.practice)
    ]
    # People get the roster alone, so that nobody reads the answers off the researcher's screen.
    shown = rows if options.json else [row for row in rows if row["round"] == 1]
    return print_rows(shown, "{code}  {participant}  ({group})".format_map, options.json)


def _with_present_names(trial: Trial) -> Trial:
    if studio := Studio.containing(trial.plan_file):
        with suppress(OSError):  # It may be read-only.
            update_trial_names(studio)
    return trial


def _run(options: argparse.Namespace) -> int:
    trial, blender = _with_present_names(options.trial), options.blender or blender_binary() or "blender"
    if status := launch_window(blender, trial, options.participant, options.language, options.reveal, stdout=2).wait():
        raise Refusal(
            "{file}: it stopped with status {status}. Finished rounds are saved: run this again to resume.",
            file=blender,
            status=status,
        )
    plan = trial.plan()
    code = plan.code_of(options.participant)
    row = {"participant": plan.dancers[code].name, "answered": trial.next_round(code)}
    row |= {"rounds": len(plan.dancers[code].rounds), "finished": trial.has_finished(code)}
    return print_rows([row], "{participant} has answered {answered} of {rounds} rounds.".format_map, options.json)


def _stage(options: argparse.Namespace) -> int:
    from ..addon.trial.window import open_window

    choose_language(options.language)
    open_window(options.trial, options.participant, options.reveal)
    return 0


def _preview(options: argparse.Namespace) -> int:
    preview_trial(options.trial, note, terminal_progress())
    return print_rows([{"file": str(options.trial.preview)}], "Wrote {file}".format_map, options.json)


def _export(options: argparse.Namespace) -> int:
    row = {"folder": str(options.trial.export), "videos": export_trial(options.trial, note, terminal_progress())}
    return print_rows([row], "Wrote {videos} videos and everybody's rounds in {folder}".format_map, options.json)


def _import(options: argparse.Namespace) -> int:
    rows = [{"code": code, "rounds": count} for code, count in import_answers(options.trial, options.files).items()]
    if not rows:
        note("These files hold no new answers.")
    return print_rows(rows, "{code}: {rounds} new rounds".format_map, options.json)


def _results(options: argparse.Namespace) -> int:
    analysis = write_results(_with_present_names(options.trial), options.names, note)
    note(f"Wrote {options.trial.page}, with {options.trial.picks_sheet.name} beside it.")
    if not options.json:
        print(*verdict_words(analysis))
    main, *rest = map(asdict, analysis.findings)
    main |= {"verdict": analysis.verdict, "comparisons": list(map(asdict, analysis.comparisons))}
    main |= {"experience": list(map(asdict, analysis.contrasts))}
    return print_rows([main, *rest], _describe_finding, options.json)


def _describe_finding(row: Row) -> str:
    test = "not tested" if row["p"] is None else f"uncorrected p = {row['p']:.4f}"
    test += "" if row["p_holm"] is None else f", Holm-corrected p = {row['p_holm']:.4f}"
    figures = "own score {own_score:.2f} (chance {chance:.2f}), {self_highest} of {participants} highest"
    return f"{row['condition']}, {row['group']}: {figures.format_map(row)}, {test}"


def _withdraw(options: argparse.Namespace) -> int:
    plan = _with_present_names(options.trial).plan()
    name = plan.dancers[code := plan.code_of(options.participant)].name
    withdraw(options.trial, [code])
    words = "Deleted the answers and figures of {participant}, and any results and export. Their recordings stay."
    return print_rows([{"participant": name}], words.format_map, options.json)
