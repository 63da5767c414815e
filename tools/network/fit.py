"""Fits assets/models/network.npz, the ready-trained network. docs/methods/network.md describes it.

    python tools/network/fit.py --steps aist/takes.csv --solos aist-solos/takes.csv --exercises ui-prmd/takes.csv

It takes about 15 minutes on one core. The sheets are those of tools/variation/fit.py, whose lessons it shares.
"""

import argparse
import sys
from pathlib import Path

sys.path.insert(1, str(Path(__file__).parents[1] / "variation"))

import numpy as np
from examples import examples_of
from pairs import Lessons, Recording
from pretraining import fit

from choreoscope import load_take
from choreoscope.engine.compare.judge.variation import ARCHIVE, SHIPPED_FOR_CAMERA
from choreoscope.engine.formats.sheet import read_sheet
from choreoscope.engine.network.nn.optimisation import LabelledPair
from choreoscope.engine.network.ready import SHIPPED

_FRESH_LESSONS = 40
"""These are kept out of the fit, to measure its error."""


def _read_halves(sheets: dict[str, Path]) -> list[Lessons]:
    """Split the recordings in two by genre and by exercise, so that each half can test a fit on the other."""
    halves: list[list[Recording]] = [[], []]
    for kind, sheet in sheets.items():
        rows = read_sheet(sheet).rows
        groups = sorted({row.others.get("genre", row.action) for row in rows})
        for row in rows:
            half = halves[groups.index(row.others.get("genre", row.action)) % 2]
            half.append(Recording(load_take(row.file), kind, row.dancer, row.action, row.score != 0))
    return list(map(Lessons, halves))


def _generate(halves: list[Lessons], seed: int) -> list[LabelledPair]:
    random = np.random.default_rng(seed)
    return list(examples_of(halves[seed % 2].draw(random)[1], random))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for name in ("steps", "solos", "exercises"):
        parser.add_argument(f"--{name}", type=Path, required=True, metavar="SHEET")
    parser.add_argument("--lessons", type=int, default=1143, help="how many standards to draw")
    parser.add_argument("--held-out", type=Path, metavar="FOLDER", help="also write a fit without each half")
    options = parser.parse_args()

    halves = _read_halves({"step": options.steps, "solo": options.solos, "exercise": options.exercises})
    lessons = [_generate(halves, seed) for seed in range(options.lessons + _FRESH_LESSONS)]
    fresh = [example for lesson in lessons[options.lessons :] for example in lesson]
    fits = {SHIPPED: lessons[: options.lessons]}
    if options.held_out:
        fits |= {options.held_out / f"without-half-{half}.npz": fits[SHIPPED][1 - half :: 2] for half in (0, 1)}
    # It is fitted on the same sets as the variation model.
    credit = ARCHIVE.load(SHIPPED_FOR_CAMERA, lambda facts, arrays, version: facts["credit"])
    for path, kept in fits.items():
        examples = [example for lesson in kept for example in lesson]
        print(f"Fitting {path} to {len(examples)} takes", flush=True)
        fit(examples, fresh, print).save(path, credit)


if __name__ == "__main__":
    main()
