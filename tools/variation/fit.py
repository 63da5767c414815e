"""Fits assets/models/variation.npz, the model of how right takes differ. docs/methods/comparison.md describes the data.

    python tools/variation/fit.py --steps aist/takes.csv --solos aist-solos/takes.csv --exercises ui-prmd/takes.csv

It takes about ten minutes on two cores. Each sheet has the columns file, dancer and action. Steps and solos also have
genre, and exercises have a score of 100 for a right take and 0 for a wrong one.
"""

import argparse
from functools import partial
from multiprocessing import Pool
from pathlib import Path

import numpy as np
from pairs import Example, Lessons, Recording, examples_of
from training import fit

from choreoscope import load_take
from choreoscope.engine.compare.judge.variation import ARCHIVE, SHIPPED, SHIPPED_FOR_CAMERA
from choreoscope.engine.formats.sheet import read_sheet

CREDIT = (
    "Fitted on AIST++ (Li, Yang, Ross and Kanazawa, ICCV 2021; annotations CC BY 4.0), which is built on the AIST "
    "Dance Video Database (Tsuchida et al., ISMIR 2019), and on UI-PRMD (Vakanski et al., Data 2018; PDDL 1.0)."
)
FOLDS = 5
_folds: list[Lessons] = []


def _read_folds(sheets: dict[str, Path]) -> None:
    """Split the recordings by genre and by exercise, so that each fold can test a fit on the others."""
    folds: list[list[Recording]] = [[] for _ in range(FOLDS)]
    for kind, sheet in sheets.items():
        rows = read_sheet(sheet).rows
        groups = sorted({row.others.get("genre", row.action) for row in rows})
        for row in rows:
            fold = folds[groups.index(row.others.get("genre", row.action)) % FOLDS]
            fold.append(Recording(load_take(row.file), kind, row.dancer, row.action, row.score != 0))
    _folds[:] = map(Lessons, folds)


def _generate(one_camera: bool, seed: int) -> list[tuple[Example, int, bool]]:
    """Return one lesson's examples, each with its fold and whether it is of an exercise."""
    random = np.random.default_rng(seed)
    kind, lesson = _folds[seed % FOLDS].draw(random)
    return [(example, seed % FOLDS, kind == "exercise") for example in examples_of(lesson, random, one_camera)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for name in ("steps", "solos", "exercises"):
        parser.add_argument(f"--{name}", type=Path, required=True, metavar="SHEET")
    parser.add_argument("--lessons", type=int, default=2800, help="how many standards to draw")
    parser.add_argument("--examples", type=Path, metavar="X.npz", help="keep the examples here, or reuse them")
    parser.add_argument("--held-out", type=Path, metavar="FOLDER", help="also write fits that leave data out")
    parser.add_argument("--camera", action="store_true", help="fit variation-camera.npz, for video and flat takes")
    options = parser.parse_args()

    if options.examples and options.examples.exists():
        *examples, fold, is_exercise = np.load(options.examples).values()
    else:
        sheets = {"step": options.steps, "solo": options.solos, "exercise": options.exercises}
        with Pool(initializer=_read_folds, initargs=(sheets,)) as pool:
            lessons = pool.imap(partial(_generate, options.camera), range(options.lessons), 8)
            rows = [(*example, *tags) for each in lessons for example, *tags in each]
        *examples, fold, is_exercise = map(np.array, zip(*rows, strict=True))
        if options.examples:
            np.savez(options.examples, *examples, fold, is_exercise)

    fits = {SHIPPED_FOR_CAMERA if options.camera else SHIPPED: np.ones(len(fold), bool)}
    if options.held_out:
        left_out = {f"without-fold-{each}": fold == each for each in range(FOLDS)} | {"without-exercises": is_exercise}
        fits |= {options.held_out / f"{name}.npz": ~unseen for name, unseen in left_out.items()}
    for path, kept in fits.items():
        print(f"Fitting {path} to {kept.sum()} takes", flush=True)
        ARCHIVE.save(path, {"credit": CREDIT}, fit([each[kept] for each in examples], 0, print))


if __name__ == "__main__":
    main()
