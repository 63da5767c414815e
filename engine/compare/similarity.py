"""Measures how alike some takes are to one another."""

from collections.abc import Sequence
from itertools import permutations

import numpy as np

from ..errors import Refusal
from ..motion.take import Take
from ..progress import Progress, silent, with_progress
from .comparison import align_and_judge
from .learning import plain_template

MOST_TAKES = 60


def similarity_matrix(takes: Sequence[Take], progress: Progress = silent) -> np.ndarray:
    """Score each take, from 0 to 100, with each other as its standard, and average both ways."""
    if len(takes) > MOST_TAKES:
        problem = "A similarity matrix holds up to {limit} takes, not {number}. Choose fewer."
        raise Refusal(problem, limit=MOST_TAKES, number=len(takes))
    templates = [plain_template([take], take.name) for take in takes]
    scores = np.eye(len(takes)) * 100
    for row, column in with_progress(list(permutations(range(len(takes)), 2)), progress, "Comparing pair"):
        poses, template = templates[row].poses, templates[column]
        scores[row, column] = align_and_judge(poses, template)[1].score
    return (scores + scores.T) / 2
