"""How the learnt layers do on held-out takes after each epoch, as in the paper's Figs. 7 to 10."""

import time
from dataclasses import dataclass, field

import numpy as np
import torch

from ...motion.take import Take
from ..data.clips import Clip
from ..data.dataset import TrainingSet
from ..data.novelty import NoveltyDetector
from ..nn.hgcn import FAULT, GRADE, Batch, HGCNAttention, grade_from_penalties
from ..scorer import ModelInfo, preprocess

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
        if not self._clips:
            info, novelty = (
                ModelInfo.of(dataset, (0, 0)),
                NoveltyDetector.fit(dataset.clips, dataset.actions, dataset.dancers),
            )
            self._clips = [preprocess(take, info, novelty)[0] for take in self.takes]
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
