"""Builds teams from real soloists, puts faults into them, and counts what is found.

The sheet lists takes of named steps that are each a whole number of beats long, such as AIST++'s. Takes of one step
are stretched to one tempo and stood in a row. docs/methods/teams.md has the figures.
"""

import argparse
import re
from collections import Counter, defaultdict
from dataclasses import replace
from itertools import product

import numpy as np

from choreoscope import Group, compare_team, make_team_template, read_sheet
from choreoscope.engine.motion.series import interpolate_at
from choreoscope.engine.motion.skeleton import JOINT, SIDES

FRAMES, SPACING = 240, 1.8
LEGS = [JOINT[f"{side}_{joint}"] for side in SIDES for joint in ("knee", "ankle")]
RAMP = np.clip(np.arange(FRAMES) / 60 - 1, 0, 1)


def retimed(take, lag=0.0):
    """Stretch a take to `FRAMES`, and delay it by so many of them."""
    frames = (np.arange(FRAMES) - lag) * len(take) / FRAMES
    positions, confidence = (interpolate_at(each, frames) for each in (take.positions, take.confidence))
    return replace(take, times=np.arange(FRAMES) / 30, positions=positions, confidence=confidence)


def team_of(takes, who=0, lag=0.0, moved=(0, 0), room=1.0):
    members = []
    for place, take in enumerate(takes):
        take = retimed(take, lag * (place == who))
        shift = (place * SPACING * room, 0, 0) + RAMP[:, None] * (*moved, 0) * (place == who)
        members.append(replace(take, positions=take.positions + shift[:, None]))
    return Group.of(members)


def found(result, member, kind, direction=None):
    """Say whether a member is corrected for this. With no `direction`, a fault that the whole team shares counts."""
    corrections = result.members[member].comparison.corrections if result.members[member].comparison else ()
    advice = {"behind": "Move sooner", None: ""}.get(direction, "Wait")
    named = any(cue.kind == kind and member in cue.who and advice in cue.advice for cue in result.cues)
    return named or any(each.kind == kind and direction in (None, each.direction) for each in corrections)


def cast_of(dancers, size, turn):
    """Choose a standard's takes and a team's, so that no role is danced by its own dancer or from its own take."""
    standard = [(own := dancers[(place + 1) % 3])[turn % len(own)] for place in range(size)]
    return standard, [(own := dancers[p % 3])[(turn + 1 + p // 3 % (len(own) - 1)) % len(own)] for p in range(size)]


def share_a_step(takes):
    """Say whether each two takes' knees and ankles move alike on the music's own clock, with either foot leading.

    In some steps the dancers improvise, or start on another count, and stood in a row they are no team.
    """

    def legs(take):
        positions = retimed(take).positions
        points = positions[:, LEGS] - positions[:, :1]
        return np.nan_to_num(points - np.nanmean(points, axis=0)).ravel()

    own, other = [legs(each) for each in takes], [legs(each.mirrored()) for each in takes]
    return np.corrcoef(own, [*own, *other])[: len(own), len(own) :].reshape(len(own), 2, -1).max(axis=1).min() > 0.3


def faults_of(who):
    return {
        "late by 0.27 s": ("timing", "behind", {"lag": 8}),
        "early by 0.27 s": ("timing", "ahead", {"lag": -8}),
        "late by 0.27 s for half": ("timing", "behind", {"lag": 8 * np.clip(np.arange(FRAMES) / 15 - 7.5, 0, 1)}),
        "drifts back 1 m": ("formation", None, {"moved": (0, 1.0)}),
        "opens a gap of 1 m": ("formation", None, {"moved": (1.0 if who else -1.0, 0)}),
    }


def measure(rows, size, turns):
    """Each step is cast so many `turns`. The first has every fault, and the others only the first fault."""
    steps, counts, values = defaultdict(lambda: defaultdict(list)), defaultdict(Counter), defaultdict(list)
    for row in rows:
        steps[row.action][row.dancer].append(row.load())
    usable = [list(each.values()) for _, each in sorted(steps.items())]
    usable = [each for each in usable if len(each) >= 3 and min(map(len, each)) >= 2]
    for (number, dancers), turn in product(enumerate(usable), range(turns)):
        (models, takes), who = cast_of(dancers, size, turn), (number + turn) % size
        cast = "one step" if share_a_step([*models, *takes]) else "not one step"
        for against, template in (("standard", make_team_template(team_of(models), "standard")), ("each other", None)):
            before = compare_team(team_of(takes, room=1.15), template)
            for kind in ("timing", "formation"):
                counts[cast, against, f"untouched: {kind}"].update(found(before, each, kind) for each in range(size))
            counts[cast, against, "untouched: wave"][bool(before.wave)] += 1
            counts[cast, against, "untouched: timed"].update(each.lag is not None for each in before.members)
            if template:
                counts[cast, against, "roles"].update(each.role == at for at, each in enumerate(before.members))
            values[cast, against, "untouched: unison"].append(before.unison)
            for name, (kind, direction, fault) in list(faults_of(who).items())[: 1 if turn else None]:
                after = compare_team(team_of(takes, who, room=1.15, **fault), template)
                counts[cast, against, name][found(after, who, kind, direction)] += 1
                counts[cast, against, f"{name}: named either way"][found(after, who, kind)] += 1
                others = (each for each in range(size) if each != who and not found(before, each, kind))
                counts[cast, against, f"{name}: another blamed"].update(found(after, each, kind) for each in others)
                values[cast, against, f"{name}: unison"].append(after.unison)
    for key, count in sorted(counts.items()):
        print(*key, f"{count[True] / count.total():.3f} of {count.total()}", sep="; ")
    for key, each in sorted(values.items()):
        print(*key, f"median {np.median([value for value in each if value is not None]):.0f}", sep="; ")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sheet")
    parser.add_argument("steps", help="a regular expression for the start of their names")
    parser.add_argument("--size", type=int, default=3)
    parser.add_argument("--turns", type=int, default=3)
    options = parser.parse_args()
    chosen = [row for row in read_sheet(options.sheet).rows if re.match(options.steps, row.action)]
    measure(chosen, options.size, options.turns)
