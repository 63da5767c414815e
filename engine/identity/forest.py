"""The paper's method: a random forest, kept as plain arrays so that it outlives the scikit-learn that grew it."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..motion.take import Take
from .paper import MAX_SECONDS, feature_kind, paper_features
from .strangers import margin, rejection_threshold

_LEAF = -1
_MIN_MARGIN = 0.1


@dataclass(frozen=True, eq=False)
class Forest:
    """A random forest, as the nodes of all its trees end to end."""

    importance: np.ndarray
    """(seconds, joints): each feature's share of the splits' gain."""
    roots: np.ndarray
    children: np.ndarray
    """(nodes, 2): where to go when the feature is at most the threshold, and when it is above; `_LEAF` at a leaf."""
    feature: np.ndarray
    threshold: np.ndarray
    vote: np.ndarray
    """The commonest dancer at each node."""
    min_margin: np.ndarray
    """One number: a take with a smaller margin is a stranger's."""

    @property
    def dancer_count(self) -> int:
        """How many dancers it tells apart."""
        return int(self.vote.max()) + 1

    def __post_init__(self) -> None:
        nodes = np.arange(len(self.vote))
        # Children come after their parent, so no walk down a tree can go on for ever.
        acyclic = (self.children == _LEAF) | (self.children > nodes[:, None]) & (self.children < len(nodes))
        valid = (
            feature_kind(self.importance) and 0 < len(self.importance) <= MAX_SECONDS,
            self.children.shape == (len(nodes), 2) and self.feature.shape == self.threshold.shape == nodes.shape,
            all(array.dtype.kind == "i" for array in (self.roots, self.children, self.feature, self.vote)),
            acyclic.all() and self.roots.ndim == 1 and 0 <= self.roots.min() <= self.roots.max() < len(nodes),
            self.feature.min() >= 0 and self.feature.max() < self.importance.size and self.min_margin.shape == (),
        )
        if not all(valid):
            raise ValueError("The arrays of a forest do not fit together.")

    def describe(self, take: Take) -> np.ndarray:
        """Return the features that it reads from a take."""
        return paper_features(take, feature_kind(self.importance), len(self.importance))

    def predict(self, features: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return each dancer's share of the votes and each take's margin, given features (takes, seconds, joints)."""
        # The trees were grown on single precision.
        values = features.reshape(len(features), -1).astype(np.float32)
        nodes = np.tile(self.roots, (len(values), 1))
        while (inner := self.children[nodes, 0] != _LEAF).any():
            above = np.take_along_axis(values, self.feature[nodes], axis=1) > self.threshold[nodes]
            nodes = np.where(inner, self.children[nodes, above.astype(int)], nodes)
        probabilities = (self.vote[nodes][..., None] == np.arange(self.dancer_count)).mean(axis=1)
        return probabilities, margin(probabilities)


def fit_forest(features: Sequence[np.ndarray], dancers: np.ndarray, seed: int = 0) -> Forest:
    """Fit a random forest. Each take's features are (seconds, joints), and `dancers` numbers its dancer from 0."""
    from sklearn.ensemble import RandomForestClassifier

    repeated = np.bincount(dancers)[dancers] > 1
    with warnings.catch_warnings():
        # With one or two takes each, scikit-learn suspects that the dancers' numbers are measurements.
        warnings.filterwarnings("ignore", "The number of unique classes")
        forest = RandomForestClassifier(oob_score=True, random_state=seed)
        forest.fit(np.reshape(features, (len(features), -1)), dancers)
    trees = [estimator.tree_ for estimator in forest.estimators_]
    roots = np.cumsum([0, *(tree.node_count for tree in trees[:-1])])
    links = [np.c_[tree.children_left, tree.children_right] for tree in trees]
    return Forest(
        importance=forest.feature_importances_.reshape(features[0].shape),
        roots=roots,
        children=np.vstack([np.where(link < 0, _LEAF, link + root) for link, root in zip(links, roots, strict=True)]),
        feature=np.concatenate([np.maximum(tree.feature, 0) for tree in trees]),
        threshold=np.concatenate([tree.threshold for tree in trees]),
        vote=np.concatenate([tree.value[:, 0].argmax(axis=1) for tree in trees]),
        min_margin=np.array(rejection_threshold(margin(forest.oob_decision_function_[repeated]), _MIN_MARGIN)),
    )
