"""How often simulated participants who cannot recognise themselves come out significant, in the paper's design.

python tests/benchmarks/trials.py
"""

import sys
from pathlib import Path

import numpy as np
from scipy import stats

sys.path.insert(0, str(Path(__file__).parents[1]))

from participants import guessing, papers_trial, with_favourite

from choreoscope.engine.trials.statistics import recognition_p

TRIALS = 2000
HABITS = {
    "Guess afresh in each round": guessing,
    "Keep a random favourite first": with_favourite,
    "The same, 60% sharing one favourite": lambda random: with_favourite(random, popular=0.6),
}

if __name__ == "__main__":
    random = np.random.default_rng(0)
    for name, habit in HABITS.items():
        ours, by_round = [], []
        for _ in range(TRIALS):
            cards = papers_trial(habit(random)).cards(["single", "average"])
            firsts, rounds = sum(card.firsts[card.code] for card in cards), sum(card.rounds for card in cards)
            ours.append(recognition_p(cards) <= 0.05)
            by_round.append(stats.binomtest(firsts, rounds, 1 / 12, "greater").pvalue <= 0.05)
        print(f"{name}: {np.mean(ours):.1%} by permutation, {np.mean(by_round):.1%} by a binomial test over rounds")
