"""Works out, before a trial is run, how likely it is to find an effect of a given size."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from ..messages import Message
from .protocol import CONTROLS, Protocol

ALPHA, ENOUGH_POWER = 0.05, 0.8
_TRIALS, _LARGEST_ADVISED = 1000, 100
_CONCENTRATION = 2
"""Of the beta distribution of people's skill. At 2 they differ widely, as in the paper, where most had none."""
_ONE_SIDED_Z, _TWO_SIDED_Z = 1.645, 1.96
_FEWEST_FOR_MAIN, _FEWEST_FOR_MOVEMENT = 4, 6
"""Fewer participants have too few permutations to reach p = 0.05."""


@dataclass(frozen=True)
class SampleSize:
    """How many participants the verdict waits for, and the chance that so many show the protocol's `effect`."""

    participants: int
    power: float
    movement_power: float | None
    """Of the test against the still control, if the stills give nothing away; None without that test."""


def plan_sample(protocol: Protocol, dancers: int, lineups: Sequence[int] = ()) -> SampleSize:
    """Return the sample that a protocol asks of a class.

    `lineups` counts the participants who see each line-up. Without it, they are taken to be enough for a test.
    """
    count = min(protocol.participants or dancers, dancers)
    powers = _power_curves(protocol, min(protocol.figures, dancers), count)[:, -1]
    main, movement = (powers * (_chance_of_a_test(lineups, count) if lineups else 1)).round(2).tolist()
    return SampleSize(count, main, movement if protocol.tests_movement else None)


def describe_sample(protocol: Protocol, dancers: int, sample: SampleSize) -> list[str]:
    """Word a sample's power, and say how many participants would be enough if these are not."""
    lines: list[str] = [
        Message(
            "The verdict waits for {count} participants. If they know their figure in {effect}% of rounds, the chance "
            "of showing it (the power) is about {power:.0%}.",
            count=sample.participants,
            effect=protocol.effect,
            power=min(sample.power, 0.99),
        )
    ]
    if sample.movement_power is None:
        lines.append(Message("Without both single takes and the still control, it cannot be put down to movement."))
    else:
        words = "The chance of showing that it is by movement is about {power:.0%} at best."
        lines.append(Message(words, power=min(sample.movement_power, 0.99)))
    if (sample.power if sample.movement_power is None else sample.movement_power) < ENOUGH_POWER:
        curve = _power_curves(protocol, min(protocol.figures, dancers), _LARGEST_ADVISED)
        powers = enumerate(curve[int(protocol.tests_movement)], 1)
        needed = [count for count, power in powers if count > sample.participants and power >= ENOUGH_POWER]
        lines.append(
            Message("To raise that to 80%, plan about {count} participants.", count=needed[0])
            if needed
            else Message("A power of 80% would take over 100 participants. Plan more rounds.")
        )
    return lines


def smallest_p(sizes: Iterable[int]) -> float:
    """Return what the main test's p tends to if so many participants saw each line-up, and every one is perfect."""
    return math.prod(1 / math.factorial(size) for size in sizes)


def _chance_of_a_test(lineups: Sequence[int], count: int) -> float:
    """Return how often the first `count` to finish share line-ups enough for even perfect picks to pass the test."""
    finished = np.random.default_rng(0).multivariate_hypergeometric(lineups, count, _TRIALS)
    return float(np.mean([smallest_p(each) <= ALPHA for each in finished.tolist()]))


@lru_cache(maxsize=16)
def _power_curves(protocol: Protocol, figures: int, most: int) -> np.ndarray:
    """Simulate the power (2, most) of the main test and of the movement test, with 1 to `most` participants.

    Each permutation test is replaced by its normal approximation, so that a dialog can show this as it is edited.
    """
    random, ranks, effect = np.random.default_rng(0), protocol.ranks(figures), min(protocol.effect / 100, 0.999)
    points = np.array([*protocol.points[:ranks], 0])
    odds = np.array([*[1] * ranks, figures - ranks]) / figures
    chance = points @ odds
    skill = random.beta(effect * _CONCENTRATION, (1 - effect) * _CONCENTRATION, (most, _TRIALS))

    def above_chance(rounds: int, skill: np.ndarray) -> np.ndarray:
        known = random.binomial(rounds, skill)
        return (known * points[0] + random.multinomial(rounds - known, odds) @ points) / rounds - chance

    pooled = protocol.rounds * max(sum(each not in CONTROLS for each in protocol.conditions), 1)
    own, counts = above_chance(pooled, skill), np.arange(1, most + 1)[:, None]
    # Swapping scorecards draws any of a card's cells, of which one is its owner's and the others are guesses.
    spread = own**2 / (figures - 1) + (points - chance) ** 2 @ odds / pooled * (1 - skill)
    peers = np.clip(counts, 2, figures)
    main = own.cumsum(axis=0) > _ONE_SIDED_Z * np.sqrt(spread.cumsum(axis=0) * peers / (peers - 1))
    main &= counts >= _FEWEST_FOR_MAIN
    gains = above_chance(protocol.rounds, skill) - above_chance(protocol.rounds, np.zeros_like(skill))
    movement = gains.cumsum(axis=0) > _TWO_SIDED_Z * np.sqrt((gains**2).cumsum(axis=0))
    return np.mean([main, main & movement & (counts >= _FEWEST_FOR_MOVEMENT)], axis=2)
