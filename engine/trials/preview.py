"""Writes the page on which a researcher watches every figure before anybody takes part. It stays English."""

from collections import defaultdict

import numpy as np

from ..motion.kinematics import Animation
from ..motion.skeleton import JOINT
from ..progress import Progress, silent, with_progress
from ..reports.page import Markup, page_bytes, tag
from .folder import Trial
from .plan import PRACTICE, Plan
from .stimuli import CHAINS, FPS, tangled_frames
from .view import GROUND, HEADROOM, LIGHT, STICK_WIDTH, cell_size, project

_STEP = 3
"""Frames between two poses. The browser fills in the rest."""
_MOST_POSES = 100_000
"""Over all figures, which makes a page of about 14 MB."""
_NOTABLE_TANGLE = 0.1
_STYLE = f"""
figure {{ display: inline-block; vertical-align: top; width: 9.6rem; margin: 0 .5rem .5rem 0; content-visibility: auto;
  contain-intrinsic-height: auto 12rem }}
figure svg {{ background: {GROUND}; margin: 0; border-radius: 4px }}
figcaption {{ font-size: .8rem; line-height: 1.3; overflow-wrap: anywhere }}
figcaption b {{ display: block; color: #b34700 }}
"""


def preview_page(trial: Trial, plan: Plan, progress: Progress = silent) -> bytes:
    """Make the page, with a row of moving stick figures for each dancer."""
    rounds = [each for dancer in plan.dancers.values() for each in dancer.rounds if each.condition != PRACTICE]
    conditions = {key: each.condition for each in rounds for key in each.stimuli}
    kinds = {key: each if each in ("average", "posture-free") else "" for key, each in conditions.items()}
    frames = min(plan.frames, _STEP * max(_MOST_POSES // max(len(kinds), 1), 2))
    rows = defaultdict(list)
    keys = sorted(kinds, key=lambda key: (kinds[key], plan.stimuli[key].takes))
    for key in with_progress(keys, progress, "Drawing figure"):
        figure, stimulus = trial.load_figure(plan, key), plan.stimuli[key]
        label = f"Average of {len(stimulus.takes)}" if kinds[key] == "average" else f"{stimulus.takes[0]} {kinds[key]}"
        tangled = tangled_frames(figure).mean()
        warning = tag("b", f" {tangled:.0%} doubtful") if tangled >= _NOTABLE_TANGLE else ""
        rows[stimulus.dancer].append(tag("figure", _moving(figure, plan, frames), tag("figcaption", label, warning)))
    facts = list(plan.notes)
    if frames < plan.frames:
        facts.append(f"There are so many figures that this page shows only the first {frames / FPS:.1f} s of each.")
    return page_bytes(
        "The figures of this trial",
        tag("style", Markup(_STYLE)),
        tag("blockquote", "This page tells who is who. Nobody who will take part should see it."),
        tag("ul", *(tag("li", fact) for fact in facts)),
        tag(
            "p",
            "A figure that jumps or folds is easy to pick for the wrong reason. 'Doubtful' is the share of frames in "
            "which the tracker seems to have lost a limb. To drop a take, plan again with its name under Leave Out, "
            "or after --leave-out.",
        ),
        *(tag("article", tag("h3", code), *rows[code]) for code in sorted(rows)),
    )


def _moving(figure: Animation, plan: Plan, frames: int) -> Markup:
    """Draw a stick figure that loops without a script, in centimetres."""
    points = project(figure.at(np.arange(0, frames, _STEP)).positions(), plan) * (100, -100)
    chains = [points[:, [JOINT[name] for name in chain]].round().astype(int) for chain in CHAINS]
    poses = ["".join(f"M{' '.join(map(str, chain[at].flat))}" for chain in chains) for at in range(len(points))]
    seconds = max(len(poses) - 1, 1) * _STEP / FPS
    loop = tag("animate", attributeName="d", values=";".join(poses), dur=f"{seconds:.2f}s", repeatCount="indefinite")
    pen = {"stroke": LIGHT, "stroke_width": 150 * STICK_WIDTH, "stroke_linecap": "round", "stroke_linejoin": "round"}
    width, height = (round(100 * (each + HEADROOM)) for each in cell_size(plan))
    box = f"{-width / 2} {-height / 2} {width} {height}"
    return tag("svg", tag("path", loop, d=poses[0], fill="none", **pen), viewBox=box, role="img")
