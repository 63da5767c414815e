"""Builds teams from real soloists, puts faults into them, and counts what is found, for the manual.

    python tests/benchmarks/teams.py SHEET [SIZE] [EVERY]

The sheet lists takes of named steps that are each a whole number of beats long, such as AIST++'s. Only every so many
of its steps are used. Takes of one step are stretched to one tempo and stood in a row.
"""

import sys
from collections import Counter, defaultdict
from dataclasses import replace

import numpy as np

from choreoscope import Group, compare_team, make_team_template, read_sheet
from choreoscope.engine.motion.series import interpolate_at

FRAMES, SPACING = 240, 1.8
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


def found(result, member, kind):
    corrections = result.members[member].comparison.corrections if result.members[member].comparison else ()
    named = any(cue.kind == kind and member in cue.who for cue in result.cues)
    return named or any(each.kind == kind and each.direction not in ("late", "early") for each in corrections)


def cast_of(rows, size):
    """Choose a standard's takes and a team's, so that no role is danced by its own dancer or from its own take."""
    by_dancer = defaultdict(list)
    for row, take in rows:
        by_dancer[row.dancer].append(take)
    dancers = list(by_dancer.values())
    if len(dancers) < 3 or min(map(len, dancers)) < 2:
        return None
    standard = [dancers[(place + 1) % 3][0] for place in range(size)]
    return standard, [(own := dancers[place % 3][1:])[place // 3 % len(own)] for place in range(size)]


def measure(loaded, size, every):
    steps, counts, values = defaultdict(list), defaultdict(Counter), defaultdict(list)
    for row, take in loaded:
        steps[row.action].append((row, take))
    casts = list(filter(None, (cast_of(steps[step], size) for step in sorted(steps))))[::every]
    for number, (models, takes) in enumerate(casts):
        standard, who = make_team_template(team_of(models), "standard"), number % size
        faults = {
            "late by 0.27 s": ("timing", {"lag": 8}),
            "early by 0.17 s": ("timing", {"lag": -5}),
            "late by 0.27 s for half": ("timing", {"lag": 8 * np.clip(np.arange(FRAMES) / 15 - 7.5, 0, 1)}),
            "drifts back 1 m": ("formation", {"moved": (0, 1.0)}),
            "opens a gap of 1 m": ("formation", {"moved": (1.0 if who else -1.0, 0)}),
        }
        for against, template in (("standard", standard), ("each other", None)):
            before = compare_team(team_of(takes, room=1.15), template)
            for kind in ("timing", "formation"):
                counts[against, f"untouched: {kind}"].update(found(before, each, kind) for each in range(size))
            counts[against, "untouched: wave"][bool(before.wave)] += 1
            counts[against, "untouched: scored"].update(bool(each.comparison) for each in before.members)
            if template:
                counts[against, "roles"].update(each.role == at for at, each in enumerate(before.members))
            values[against, "untouched: unison"].append(before.unison)
            values[against, "untouched: formation"].append(before.formation)
            for name, (kind, fault) in faults.items():
                after = compare_team(team_of(takes, who, room=1.15, **fault), template)
                counts[against, name][found(after, who, kind)] += 1
                others = (each for each in range(size) if each != who and not found(before, each, kind))
                counts[against, f"{name}: another blamed"].update(found(after, each, kind) for each in others)
                if name == "late by 0.27 s":
                    values[against, "late: unison"].append(after.unison)
                    lags = [[each.lag or 0 for each in result.members] for result in (before, after)]
                    gained = np.subtract(lags[1], lags[0])
                    error = gained[who] - np.median(np.delete(gained, who)) - 8 / 30
                    counts[against, "late: lag within 0.05 s"][abs(error) < 0.05] += 1
    for key, count in sorted(counts.items()):
        print(*key, f"{count[True] / count.total():.2f} of {count.total()}", sep="; ")
    for key, each in sorted(values.items()):
        print(*key, "quartiles", np.percentile([v for v in each if v is not None], [25, 50, 75]).round(), sep="; ")


if __name__ == "__main__":
    sheet, size, every = (*sys.argv[1:], *("3", "1")[len(sys.argv) - 2 :])
    measure([(row, row.load()) for row in read_sheet(sheet).rows], int(size), int(every))
