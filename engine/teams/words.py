"""Words for a team's result, which the command, the sidebar, the page and the video share."""

from collections.abc import Collection

import numpy as np

from ..messages import Message
from .result import Cue, TeamComparison
from .settings import TEAM_SETTINGS

STRIP_TITLE = Message("Unison: blue is together, purple is apart, orange is late, green is early")


def scores_of(result: TeamComparison) -> list[tuple[Message, float]]:
    """Name those of a team's three scores that it has."""
    scores = {Message("Team"): result.score, Message("Unison"): result.unison, Message("Formation"): result.formation}
    return [(name, score) for name, score in scores.items() if score is not None]


def plan_title(result: TeamComparison) -> Message:
    """Word what the view from above shows."""
    if np.isnan(result.marks).all():
        return Message("From above")
    return Message("From above. A ring is where the dancer should stand")


def lag_words(lag: float | None, kinds: Collection[str] = ()) -> str:
    """Word a member's usual lag, or nothing where it is not known. `kinds` are those of their corrections."""
    if lag is None:
        return ""
    if abs(lag) < TEAM_SETTINGS.lag_tolerances[0]:
        return Message("mostly in time" if "timing" in kinds else "in time")
    return Message("{seconds:.2f} s late" if lag > 0 else "{seconds:.2f} s early", seconds=abs(lag))


def key_to(cue: Cue) -> list[Message]:
    """Say how a picture shows a cue, where that needs saying."""
    if cue.kind == "formation":
        return [Message("The ring is where they should stand.")]
    return [Message("The pale figure is where they should be by now.")] if cue.kind == "timing" and cue.who else []
