"""The keys under which a trial's plan, answers and reasons are stored."""

import re

from ..messages import from_json, to_json
from ..storage import Facts, JsonFormat
from .plan import PRACTICE, Answer, Participant, Plan, Reasons, Round, Stimulus
from .power import SampleSize
from .protocol import CONDITIONS, Protocol

PLAN_FORMAT = JsonFormat("trial", 3, "Restore it from a backup.")
"""Version 1 held its notes as finished English, which `from_json` passes through.

Versions 1 and 2 planned no sample size, and their still control showed only the middle frame.
"""
ANSWER_FORMAT = JsonFormat("trial", 1, "Restore it from a backup.")
"""For a participant's reasons too."""
_PROTOCOL_KEYS = (
    *("figures", "points", "rounds", "conditions", "order", "look", "view"),
    *("average_of", "seconds", "time_limit", "plays", "practice", "participants", "effect"),
)
"""These are also the names of the command's options and the dialog's properties."""
_SAMPLE_KEYS = ("participants", "power", "movement_power")
_ANSWER_KEYS = (
    *("condition", "stimuli", "dancers", "picks", "pick_seconds", "seconds"),
    *("timed_out", "replays", "enlargements", "screen_fps", "answered_at"),
)


def plan_to_json(plan: Plan) -> Facts:
    """Return the contents of trial.json."""
    return {
        "seed": plan.seed,
        "protocol": {key: getattr(plan.protocol, key) for key in _PROTOCOL_KEYS},
        "action": plan.action,
        "frames": plan.frames,
        "reach": plan.extent,
        "dancers": {code: _dancer_to_json(dancer) for code, dancer in plan.dancers.items()},
        "stimuli": {key: _stimulus_to_json(stimulus) for key, stimulus in plan.stimuli.items()},
        "notes": [to_json(note) for note in plan.notes],
        "withdrawn": plan.withdrawn,
        "stills": plan.stills,
        "sample": plan.sample and {key: getattr(plan.sample, key) for key in _SAMPLE_KEYS},
        "planned_with": plan.planned_with,
    }


def _stimulus_to_json(stimulus: Stimulus) -> Facts:
    ids = {key: each for key in ("take_ids", "recordings") if (each := getattr(stimulus, key))}
    return {"dancer": stimulus.dancer, "takes": stimulus.takes, "sha256": stimulus.sha256} | ids


def _dancer_to_json(dancer: Participant) -> Facts:
    rounds = [{"condition": r.condition, "stimuli": r.stimuli, "classifier": r.classifier} for r in dancer.rounds]
    ids = {"person_id": dancer.person_id} if dancer.person_id else {}
    return {"name": dancer.name, "group": dancer.group, "lineup": dancer.lineup, "rounds": rounds} | ids


def plan_from_json(facts: Facts, version: int) -> Plan:
    """Read the contents of trial.json. Raises ValueError if its parts do not fit together."""
    if version < 3:
        protocol = facts["protocol"] | {"participants": 0, "effect": Protocol.effect}
        facts = facts | {"protocol": protocol, "stills": [facts["frames"] // 2], "sample": None, "planned_with": {}}
    dancers = {code: _dancer_from_json(dancer) for code, dancer in facts["dancers"].items()}
    stimuli = {key: _stimulus_from_json(each) for key, each in facts["stimuli"].items()}
    rounds = [each for dancer in dancers.values() for each in dancer.rounds]
    # Codes and keys become file names.
    if not all(re.fullmatch("[0-9A-Za-z]+", key) for key in (*dancers, *stimuli)):
        raise ValueError("A code is not a plain word.")
    if not all(each.condition in (*CONDITIONS, PRACTICE) and set(each.stimuli) <= stimuli.keys() for each in rounds):
        raise ValueError("A round does not fit the plan.")
    seed, action, frames, extent = facts["seed"], facts["action"], facts["frames"], facts["reach"]
    if not (stills := list(map(int, facts["stills"]))) or not 0 <= min(stills) <= max(stills) < frames:
        raise ValueError("A still is not in the dance.")
    sample = None if facts["sample"] is None else SampleSize(*(facts["sample"][key] for key in _SAMPLE_KEYS))
    if sample and sample.participants < 1:
        raise ValueError("The sample is empty.")
    protocol = Protocol(**{key: facts["protocol"][key] for key in _PROTOCOL_KEYS})
    notes = [from_json(note) for note in facts["notes"]]
    withdrawn, made = facts["withdrawn"], dict(facts["planned_with"])
    return Plan(seed, protocol, action, frames, extent, dancers, stimuli, notes, withdrawn, stills, sample, made)


def _stimulus_from_json(facts: Facts) -> Stimulus:
    ids, recordings = (list(map(str, facts.get(key, ()))) for key in ("take_ids", "recordings"))
    return Stimulus(facts["dancer"], list(map(str, facts["takes"])), facts["sha256"], ids, recordings)


def _dancer_from_json(facts: Facts) -> Participant:
    rounds = [Round(each["condition"], each["stimuli"], each["classifier"]) for each in facts["rounds"]]
    return Participant(str(facts["name"]), facts["group"], facts["lineup"], rounds, str(facts.get("person_id", "")))


def answer_to_json(answer: Answer) -> Facts:
    """Return the contents of one round's file."""
    return {key: getattr(answer, key) for key in _ANSWER_KEYS}


def answer_from_json(facts: Facts, version: int) -> Answer:
    """Read the contents of one round's file."""
    return Answer(**{key: facts[key] for key in _ANSWER_KEYS})


def reasons_to_json(reasons: Reasons) -> Facts:
    """Return the contents of reasons.json."""
    return {"judged_by": reasons.judged_by, "words": reasons.words}


def reasons_from_json(facts: Facts, version: int) -> Reasons:
    """Read the contents of reasons.json."""
    return Reasons(facts["judged_by"], facts["words"])
