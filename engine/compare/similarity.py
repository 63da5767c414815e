"""How alike some takes are to one another."""

from collections.abc import Sequence
from itertools import permutations

import numpy as np

from ..errors import Refusal
from ..motion.take import Take
from ..progress import Progress, silent, with_progress
from .alignment import align
from .judging import judge
from .learning import make_template

MOST_TAKES = 60


def similarity_matrix(takes: Sequence[Take], progress: Progress = silent) -> np.ndarray:
    """From 0 to 100: each take's score with the other as its standard, averaged both ways."""
    if len(takes) > MOST_TAKES:
        raise Refusal(f"A similarity matrix holds up to {MOST_TAKES} takes, not {len(takes)}. Choose fewer.")
    templates = [make_template([take], take.name) for take in takes]
    scores = np.eye(len(takes)) * 100
    for mine, theirs in with_progress(list(permutations(range(len(takes)), 2)), progress, "Comparing pair"):
        poses, template = templates[mine].poses, templates[theirs]
        alignment = align(poses, template.poses)
        judgement = judge(poses, template.mirror_image if alignment.mirrored else template, alignment)
        scores[mine, theirs] = judgement.marks("").score or 0
    return (scores + scores.T) / 2
