"""Words for a team's result, which the command, the sidebar, the page and the video share."""

from ..messages import Message
from .result import TeamComparison
from .settings import TEAM_SETTINGS


def mark_words(result: TeamComparison) -> list[Message]:
    """Word those of a team's three marks that it has."""
    marks = {"Team {score:.0f}": result.score, "Unison {score:.0f}": result.unison}
    marks["Formation {score:.0f}"] = result.formation
    return [Message(words, score=score) for words, score in marks.items() if score is not None]


def lag_words(lag: float | None) -> str:
    """Word a member's usual lag, or nothing where it is not known."""
    if lag is None:
        return ""
    if abs(lag) < TEAM_SETTINGS.lag_tolerances[0]:
        return Message("in time")
    return Message("{seconds:.2f} s late" if lag > 0 else "{seconds:.2f} s early", seconds=abs(lag))
