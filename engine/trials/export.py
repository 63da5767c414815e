"""Lays a trial out for jsPsych and PsychoPy. Nothing in it links a video to a dancer, or a code to a name."""

import hashlib
import json
from pathlib import Path
from string import ascii_uppercase

from ..formats.sheet import spreadsheet_bytes
from .plan import PRACTICE, Plan
from .protocol import CONTROLS
from .stimuli import FPS
from .view import GAP_FRAMES, cell_size, grid_columns

VIDEO_COLUMNS = [f"video_{letter}" for letter in ascii_uppercase]
_JSPSYCH = Path(__file__).parents[2] / "assets" / "jspsych"


def video_name(key: str, condition: str) -> str:
    """Name the video of a stimulus in a condition. One take's videos have unrelated names."""
    shown_as = condition if condition in CONTROLS else ""
    return f"videos/{hashlib.sha256(f'{key} {shown_as}'.encode()).hexdigest()[:16]}.mp4"


def videos_of(plan: Plan) -> dict[str, tuple[str, str]]:
    """Return each video's stimulus and condition, in the order of their names, so that file dates give nothing away."""
    shown = (
        (key, each.condition) for dancer in plan.dancers.values() for each in dancer.rounds for key in each.stimuli
    )
    return dict(sorted({video_name(*each): each for each in shown}.items()))


def plan_files(plan: Plan) -> dict[str, bytes]:
    """Return all of an export but its videos, by name."""
    rounds = {code: _rounds(plan, code) for code in plan.dancers}
    files = {f"psychopy/{code}.csv": _conditions_file(own) for code, own in rounds.items() if own}
    files["rounds.js"] = f"const ROUNDS = {json.dumps(rounds, indent=1)};\n".encode()
    return files | {name: (_JSPSYCH / name).read_bytes() for name in ("index.html", "lineup.js")}


def _rounds(plan: Plan, code: str) -> list[dict[str, object]]:
    protocol = plan.protocol
    # Builder makes a variable of each column, so none is called `participant`, `code` or `round`.
    return [
        {"participant_code": code, "round_number": number, "condition": each.condition}
        | {"scored": int(each.condition != PRACTICE), "ranks": protocol.ranks(len(each.stimuli))}
        | {"grid_columns": grid_columns(len(each.stimuli), cell_size(plan)), "time_limit": protocol.time_limit}
        | {"plays": protocol.plays, "video_seconds": round((plan.frames + GAP_FRAMES) / FPS, 3)}
        | {column: video_name(key, each.condition) for column, key in zip(VIDEO_COLUMNS, each.stimuli, strict=False)}
        for number, each in enumerate(plan.dancers[code].rounds, 1 - protocol.practice)
    ]


def _conditions_file(rounds: list[dict[str, object]]) -> bytes:
    header = list(dict.fromkeys(column for each in rounds for column in each))
    return spreadsheet_bytes([header, *([each.get(column, "") for column in header] for each in rounds)])
