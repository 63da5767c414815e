"""Fits assets/models/lifting.npz, the network that gives a pose in a picture its depth. See docs/methods/video.md.

    python tools/lifting/fit.py --steps aist/takes.csv --solos aist-solos/takes.csv --exercises ui-prmd/takes.csv

It takes about five minutes on one core, and uses no video: the recordings are filmed by simulated cameras.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch
from cameras import film
from poses import Recordings, augment
from torch import Tensor, nn
from torch.nn.functional import normalize

from choreoscope import load_take
from choreoscope.engine.formats.sheet import read_sheet
from choreoscope.engine.motion.segments import SEGMENTS
from choreoscope.engine.video.lifting.network import ARCHIVE, BLOCKS, SHIPPED

CREDIT = (
    "Fitted on AIST++ (Li, Yang, Ross and Kanazawa, ICCV 2021; annotations CC BY 4.0), which is built on the AIST "
    "Dance Video Database (Tsuchida et al., ISMIR 2019), and on UI-PRMD (Vakanski et al., Data 2018; PDDL 1.0)."
)
SHARES = {"steps": 0.35, "solos": 0.5, "exercises": 0.15}
WIDTH, BATCH, KEPT_BATCHES = 384, 2048, 100


class Lifter(nn.Module):
    """The network that `network.estimate` runs on numpy."""

    def __init__(self, inputs: int) -> None:
        super().__init__()
        self.first, self.last = nn.Linear(inputs, WIDTH), nn.Linear(WIDTH, 1 + 3 * (len(SEGMENTS) + 1))
        self.inner, self.outer = (nn.ModuleList(nn.Linear(WIDTH, WIDTH) for _ in range(BLOCKS)) for _ in range(2))
        nn.init.zeros_(self.last.weight)

    def forward(self, inputs: Tensor) -> Tensor:
        with torch.autocast("cpu", torch.bfloat16):
            hidden = self.first(inputs)
            for inner, outer in zip(self.inner, self.outer, strict=True):
                hidden = hidden + outer(inner(hidden).relu())
            outputs = self.last(hidden.relu()).float()
        picture = nn.functional.pad(inputs[:, : 2 * len(SEGMENTS)].view(len(inputs), -1, 2), (0, 1, 0, 1))
        return (outputs[:, 1:].view(picture.shape) + picture) * (1 + outputs[:, :1, None])


def batches(sets: dict[str, Recordings], random: np.random.Generator) -> Iterator[list[Tensor]]:
    """Yield inputs and answers for ever. Filming costs more than learning, so each batch is used about three times."""
    kept: list[list[Tensor]] = []
    while True:
        drawn = [recordings.draw(round(BATCH * SHARES[kind]), random) for kind, recordings in sets.items()]
        windows, travel = map(np.concatenate, zip(*drawn, strict=True))
        kept = [
            *kept[-KEPT_BATCHES:],
            [torch.from_numpy(each) for each in film(augment(windows, random), travel, random)],
        ]
        yield from (kept[-1], kept[len(kept) // 2], kept[0])


def fit(sets: dict[str, Recordings], updates: int) -> dict[str, np.ndarray]:
    """Return the weights, in half precision."""
    torch.manual_seed(0)
    examples = batches(sets, np.random.default_rng(0))
    model = Lifter(next(examples)[0].shape[1])
    matrices = {name: each for name, each in model.named_parameters() if each.ndim == 2 and name != "last.weight"}
    others = [each for name, each in model.named_parameters() if name not in matrices]
    optimisers = [torch.optim.Muon(list(matrices.values()), 0.008, 0.02, ns_steps=4), torch.optim.AdamW(others, 0.0007)]
    schedules = [
        torch.optim.lr_scheduler.LambdaLR(each, lambda step: min((step + 1) / 30, 1 - step / updates))
        for each in optimisers
    ]
    for update in range(updates):
        inputs, truth = next(examples)
        answer = model(inputs)
        angles = (normalize(answer, dim=2) - normalize(truth, dim=2)).norm(dim=2)
        model.zero_grad()
        (angles.mean() + 0.5 * (answer - truth).norm(dim=2).mean()).backward()
        nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        for schedule in schedules:
            schedule.optimizer.step()
            schedule.step()
        if update % 300 == 299:
            print(update + 1, "degrees:", np.degrees(angles.detach().mean(0).numpy()).round(1), flush=True)
    return {name: each.numpy().astype(np.float16) for name, each in model.state_dict().items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for kind in SHARES:
        parser.add_argument(f"--{kind}", type=Path, required=True, metavar="SHEET")
    parser.add_argument("--updates", type=int, default=3000)
    options = parser.parse_args()
    sets = {
        kind: Recordings([load_take(row.file) for row in read_sheet(getattr(options, kind)).rows], kind == "exercises")
        for kind in SHARES
    }
    ARCHIVE.save(SHIPPED, {"credit": CREDIT}, fit(sets, options.updates))


if __name__ == "__main__":
    main()
