"""How often simulated participants who cannot recognise themselves come out significant, and how often others do.

python tests/benchmarks/trials.py
"""

import sys
from pathlib import Path

import numpy as np
from scipy import stats

sys.path.insert(0, str(Path(__file__).parents[1]))

from participants import guessing, knowing, papers_trial, verdicts_along_the_way, with_favourite

from choreoscope.engine.trials.power import plan_sample
from choreoscope.engine.trials.protocol import Protocol
from choreoscope.engine.trials.statistics import recognition_p
from choreoscope.engine.trials.verdict import analyse

TRIALS = 2000
HABITS = {
    "Guess afresh in each round": guessing,
    "Keep a random favourite first": with_favourite,
    "The same, 60% sharing one favourite": lambda random: with_favourite(random, popular=0.6),
}


def against_a_test_over_rounds(random):
    for name, habit in HABITS.items():
        ours, by_round = [], []
        for _ in range(TRIALS):
            cards = papers_trial(habit(random)).cards(["single", "average"])
            firsts, rounds = sum(card.firsts[card.code] for card in cards), sum(card.rounds for card in cards)
            ours.append(recognition_p(cards) <= 0.05)
            by_round.append(stats.binomtest(firsts, rounds, 1 / 12, "greater").pvalue <= 0.05)
        print(f"{name}: {np.mean(ours):.1%} by permutation, {np.mean(by_round):.1%} by a binomial test over rounds")


def verdicts(random, trials=400):
    def report(name, looks):
        figure = np.mean([bool({"figure", "movement"} & set(each)) for each in looks])
        print(f"{name}: positive in {figure:.1%}, movement in {np.mean(['movement' in each for each in looks]):.1%}")

    guess = guessing(random)
    report("Guess, with peeking", [verdicts_along_the_way(papers_trial(guess, guess)) for _ in range(trials)])
    by_posture = (knowing(random, 0.5) for _ in range(trials))
    report("Know only their posture", [[analyse(papers_trial(each, each)).verdict] for each in by_posture])
    print("Planned:", plan_sample(Protocol(effect=10), 22))
    answered = (papers_trial(knowing(random, 0.1), guess) for _ in range(trials))
    report("Know their movement in 10% of rounds", [[analyse(each).verdict] for each in answered])


if __name__ == "__main__":
    against_a_test_over_rounds(np.random.default_rng(0))
    verdicts(np.random.default_rng(0))
