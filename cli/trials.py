"""The `trial` commands: plan, run, results and withdraw."""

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
from ..engine.jobs.trials import plan_from_sheet
from ..engine.studio.studio import Studio
from ..engine.trials.folder import Trial
from ..engine.trials.protocol import CHOICES, CONDITIONS, HELP, LIMITS, Protocol, protocol_from_form
from ..engine.trials.report import write_results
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
    _add_protocol_options(plan)
    add_reading_options(plan)
    add_overwrite_option(plan)

    run = add_command(steps, "run", _run, "open the stage for one participant, at their first unanswered round")
    results = add_command(steps, "results", _results, "write the results page and spreadsheets")
    leave = add_command(steps, "withdraw", _withdraw, "delete a participant's answers, figures and name")
    stage = steps.add_parser("stage")  # What `run` has Blender do.
    stage.set_defaults(run=_stage)
    for parser in (run, results, leave, stage):
        parser.add_argument("trial", type=lambda path: Trial(Path(path)), metavar="FOLDER")
    for parser in (run, leave, stage):
        parser.add_argument("participant", metavar="PARTICIPANT", help="their name or code")
    for parser in (run, stage):
        add_language_option(parser)
    run.add_argument("--blender", metavar="PATH", help="default: the one that is running, or else the one on the PATH")
    results.add_argument("--names", action="store_true", help="show names in place of codes")


def _add_protocol_options(parser: argparse.ArgumentParser) -> None:
    group, usual = parser.add_argument_group("the protocol (the paper's by default, as far as it says)"), Protocol()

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


def _plan(options: argparse.Namespace) -> int:
    protocol, trial = protocol_from_form(options, options.conditions), Trial(options.out)
    choices = options.action, options.seed, reading_options(options), options.overwrite
    plan_from_sheet(options.sheet, trial, protocol, *choices, note, terminal_progress())
    plan = trial.plan()
    for line in (*plan.notes, f"Planned in {trial.folder}, with seed {plan.seed}."):
        note(line)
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
    if status := launch_window(blender, trial, options.participant, options.language, stdout=2).wait():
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
    open_window(options.trial, options.participant)
    return 0


def _results(options: argparse.Namespace) -> int:
    findings = write_results(_with_present_names(options.trial), options.names, note)
    note(f"Wrote {options.trial.page}, with {options.trial.picks_sheet.name} beside it.")
    return print_rows([asdict(finding) for finding in findings], _describe_finding, options.json)


def _describe_finding(row: Row) -> str:
    test = "too few for a test" if row["p"] is None else f"p = {row['p']:.4f}"
    figures = "own score {own_score:.2f} (chance {chance:.2f}), {self_highest} of {participants} highest"
    return f"{row['condition']}, {row['group']}: {figures.format_map(row)}, {test}"


def _withdraw(options: argparse.Namespace) -> int:
    plan = _with_present_names(options.trial).plan()
    name = plan.dancers[code := plan.code_of(options.participant)].name
    withdraw(options.trial, [code])
    words = "Deleted the answers and figures of {participant}, and the results. Their recordings are untouched."
    return print_rows([{"participant": name}], words.format_map, options.json)
