"""How the learnt layers do on held-out takes after each epoch, as in the paper's Figs. 7 to 10."""

import time
from dataclasses import dataclass, field

import numpy as np
import torch

from ...motion.take import Take
from ..data.clips import Clip, make_clip
from ..data.dataset import TrainingSet
from ..data.novelty import NoveltyDetector
from ..nn.hgcn import FAULT, GRADE, Batch, HGCNAttention, grade_from_penalties

_CLIPS_AT_ONCE = 32


@dataclass(eq=False)
class Watcher:
    """Tests the layers on some takes whenever it is called. It changes nothing that training depends on."""

    takes: list[Take]
    actions: list[list[str]] = field(default_factory=list)
    """For each epoch, the action named for each take."""
    grades: list[np.ndarray] = field(default_factory=list)
    """Likewise, from 0 to 1."""
    seconds: list[float] = field(default_factory=list)
    """For each epoch, the processor's time for a take."""
    _clips: list[Clip] = field(default_factory=list)

    def __call__(self, hgcn: HGCNAttention, dataset: TrainingSet) -> None:
        self._clips = self._clips or _clips_for(self.takes, dataset)
        device, actions, grades = next(hgcn.parameters()).device, [], []
        started = time.process_time()
        hgcn.eval()
        with torch.no_grad():
            for first in range(0, len(self._clips), _CLIPS_AT_ONCE):
                batch = Batch.from_clips(self._clips[first : first + _CLIPS_AT_ONCE], device)
                logits, maps = hgcn(batch, lambda logits: logits.argmax(dim=1))
                penalties = torch.sigmoid(maps[..., GRADE if dataset.graded else FAULT]) * batch.tracked[:, None]
                actions += [dataset.action_names[index] for index in logits.argmax(dim=1)]
                grades += grade_from_penalties(penalties).tolist()
        hgcn.train()
        self.seconds.append((time.process_time() - started) / len(self._clips))
        self.actions.append(actions)
        self.grades.append(np.array(grades))


def _clips_for(takes: list[Take], dataset: TrainingSet) -> list[Clip]:
    """Make the takes' clips, each on the side that the training takes use."""
    novelty = NoveltyDetector.fit(dataset.clips, dataset.actions, dataset.dancers)
    untracked = ~np.any([clip.tracked for clip in dataset.clips], axis=0)
    clips = (make_clip(take, dataset.frames).masked(untracked) for take in takes)
    return [clip.mirrored() if novelty.detect(clip)[0] else clip for clip in clips]
