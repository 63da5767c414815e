"""The settings that the researcher chooses. The defaults are section 4 of the dance personality paper."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ..errors import Refusal
from ..messages import comma_list

CONDITIONS = {
    "single": "Each dancer's own takes, another one in each round",
    "average": "Each dancer's time-aligned average skeleton",
    "upside-down": "A control: single takes, turned upside down",
    "still": "A control: one still pose from a single take",
}
CONTROLS = ("upside-down", "still")
CHOICES = {
    "look": {
        "stick": "15 points joined by lines",
        "points": "15 point lights, with no lines",
        "body": "A shaded mannequin",
    },
    "view": {
        "front": "From the front",
        "mirror": "From the front, as in a studio mirror",
        "oblique": "From halfway between the front and the dancers' left",
        "side": "From the dancers' left",
        "back": "From behind",
    },
    "order": {
        "balanced": "One condition after another, each coming first for an equal share of the participants",
        "fixed": "One condition after another, in the same order for everyone",
        "mixed": "The rounds of all conditions shuffled together",
    },
}
LIMITS = {
    "figures": (2, 24),
    "rounds": (1, 50),
    "average_of": (2, 50),
    "seconds": (1, 60),
    "time_limit": (0, 3600),
    "plays": (0, 100),
}
HELP = {
    "figures": "How many figures are on screen at once. A smaller class shows everyone",
    "points": "The points for first place, second place and so on. There are as many ranks as numbers",
    "rounds": "How many rounds each condition has",
    "conditions": "Which conditions there are, in order",
    "order": "The order of the conditions",
    "look": "How every figure is drawn",
    "view": "Where every figure is seen from",
    "average_of": "The most takes in an average. The classifier can judge averages only if some takes are left over",
    "seconds": "The longest that a figure dances. All are trimmed to the shortest take",
    "time_limit": "Seconds after which a round ends with the picks made so far; 0 for no limit",
    "plays": "How many times the figures dance before they vanish; 0 to loop, with a Replay button",
    "practice": "Begin with an unscored round of synthetic dancers",
}


@dataclass(frozen=True)
class Protocol:
    """A trial's settings, which `HELP` explains. Impossible ones are refused."""

    figures: int = 12
    points: tuple[float, ...] = (5, 3, 1)
    rounds: int = 5
    conditions: tuple[str, ...] = ("single", "average")
    order: str = "balanced"
    look: str = "stick"
    view: str = "front"
    average_of: int = 5
    seconds: int = 30
    time_limit: int = 0
    plays: int = 0
    practice: bool = False

    def __post_init__(self) -> None:
        for name in ("points", "conditions"):  # JSON gives lists.
            object.__setattr__(self, name, tuple(getattr(self, name)))
        for name, (least, most) in LIMITS.items():
            if not least <= (value := getattr(self, name)) <= most:
                raise Refusal(
                    "A trial cannot have {setting} {value}. Choose from {least} to {most}.",
                    setting=name.replace("_", " "),
                    value=value,
                    least=least,
                    most=most,
                )
        for name, choices in CHOICES.items():
            if (value := getattr(self, name)) not in choices:
                raise Refusal(
                    "'{value}' is not a trial's {setting}. Choose from {choices}.",
                    value=value,
                    setting=name,
                    choices=comma_list(choices),
                )
        if not 0 < len(self.conditions) == len(set(self.conditions) & set(CONDITIONS)):
            raise Refusal("Choose one or more of the conditions {names}, each only once.", names=comma_list(CONDITIONS))
        descending = list(self.points) == sorted(self.points, reverse=True)
        if not (self.points and descending and all(0 < each < math.inf for each in self.points)):
            raise Refusal("The points must be above 0, and must not rise from one rank to the next. Try 5, 3, 1.")

    def ranks(self, figures: int) -> int:
        """Return how many picks a round of so many figures asks for. One figure is always left unpicked."""
        return min(len(self.points), figures - 1)


def protocol_from_form(form: Any, conditions: Sequence[str]) -> Protocol:
    """Read a protocol from a command's options or a dialog.

    `form` has an attribute for every field but `conditions`, with `points` as it was typed.
    """
    try:
        points = tuple(float(word) for word in form.points.replace(",", " ").split())
    except ValueError as error:
        raise Refusal(
            "'{text}' is not a list of points. Give each rank a number, as in 5, 3, 1.", text=form.points
        ) from error
    settings = {name: getattr(form, name) for name in (*LIMITS, *CHOICES, "practice")}
    return Protocol(points=points, conditions=tuple(conditions), **settings)
