"""What the paper's classifier goes by in a trial's figures, in the terms in which participants say what they used."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from ..identity.paper import FEATURE_JOINTS, median_seconds, paper_features
from .folder import Trial
from .plan import Plan
from .stimuli import as_take

_KINDS = {"shape": "angles", "movement": "movement"}
"""The paper's kind of feature for each of `REASON_ASPECTS`."""
_PARTS = {"chest": "trunk", "shoulder": "shoulders", "elbow": "arms", "hand": "hands"}
_PARTS |= {"hip": "hips", "knee": "knees", "foot": "feet"}


@dataclass(frozen=True)
class Importance:
    """What a random forest learns from one kind of feature."""

    parts: dict[str, float]
    """The mean importance of each part's joints, where the average joint has 1."""
    accuracy: float
    """Out of bag: each take is named by the trees that never saw it."""
    chance: float


def classifier_importance(trial: Trial, plan: Plan) -> dict[str, Importance]:
    """Fit the paper's forests to the single takes as shown, by aspect. Empty unless two dancers have two each."""
    rounds = (each for dancer in plan.dancers.values() for each in dancer.rounds if each.condition == "single")
    keys = sorted({key for each in rounds for key in each.stimuli})
    counts = Counter(plan.stimuli[key].dancer for key in keys)
    keys = [key for key in keys if counts[plan.stimuli[key].dancer] > 1]
    if len(set(dancers := [plan.stimuli[key].dancer for key in keys])) < 2:
        return {}
    takes = [as_take(trial.load_figure(plan, key)) for key in keys]
    seconds = median_seconds(takes)
    return {
        aspect: _importance(np.array([paper_features(take, kind, seconds) for take in takes]), dancers, kind)
        for aspect, kind in _KINDS.items()
    }


def _importance(features: np.ndarray, dancers: list[str], kind: str) -> Importance:
    from sklearn.ensemble import RandomForestClassifier

    forest = RandomForestClassifier(oob_score=True, random_state=0).fit(features.reshape(len(dancers), -1), dancers)
    joints = forest.feature_importances_.reshape(features.shape[1:]).sum(axis=0) * features.shape[2]
    parts = np.array([_PARTS[name.split()[-1]] for name in FEATURE_JOINTS[kind]])
    means = {part: float(joints[parts == part].mean()) for part in dict.fromkeys(parts.tolist())}
    return Importance(means, float(forest.oob_score_), 1 / len(set(dancers)))
