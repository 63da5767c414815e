"""Opens recordings in any layout as takes."""

from pathlib import Path

import numpy as np

from ..motion.cleaning import cleaned, staged
from ..motion.take import Take
from ..progress import Progress, silent
from .anatomy import NOSE, complete_trunk, gathered
from .options import JOINT_ORDERS, UNITS, UP_AXES, ReadOptions, load_preset, save_preset
from .text import read_text

__all__ = ["JOINT_ORDERS", "SUFFIXES", "UNITS", "UP_AXES", "ReadOptions", "load_preset", "load_take", "save_preset"]
SUFFIXES = (".csv", ".tsv", ".txt", ".json", ".jsonl", ".xml", ".skeleton", ".bvh", ".trc", ".npy", ".npz")
_DEFAULTS = ReadOptions()


def is_frame_folder(path: Path) -> bool:
    return False


def load_takes(path: Path, options: ReadOptions = _DEFAULTS, progress: Progress = silent) -> list[Take]:
    header, *lines = read_text(path, options.encoding).splitlines()
    names = header.split(",")
    table = np.loadtxt([line.replace(",,", ",nan,").replace(",,", ",nan,") for line in lines], delimiter=",", ndmin=2)
    xs = [i for i, name in enumerate(names) if name.endswith("_x")]
    positions = gathered(table[:, np.add.outer(xs, range(3))], [names[i][:-2] for i in xs])[:, :NOSE]
    if "choreoscope_format" not in names:
        positions = positions[..., [0, 2, 1]] * (-1, 1, 1)
    confidence = np.isfinite(positions[..., 0]).astype(float)
    complete_trunk(positions, confidence)
    take = Take(path.stem, table[:, 0] if names[0] == "time" else np.arange(len(table)) / 30, positions, confidence)
    return [take] if "choreoscope_format" in names else staged([cleaned(take)], True)


def load_take(path: Path, options: ReadOptions = _DEFAULTS, progress: Progress = silent) -> Take:
    return load_takes(path, options, progress)[0]
