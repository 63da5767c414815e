"""The settings that the researcher chooses. The defaults are the dance personality paper's, with a still control."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ..errors import Refusal
from ..messages import comma_list

CONDITIONS = {
    "single": "Each dancer's own takes, another one in each round",
    "average": "Each dancer's time-aligned average skeleton",
    "posture-free": "Single takes, all given the class's mean posture",
    "upside-down": "A control: single takes, turned upside down",
    "still": "A control: still poses from single takes, out of order",
}
CONTROLS = ("upside-down", "still")
PAPER: dict[str, Any] = {"figures": 12, "points": (5, 3, 1), "rounds": 5, "conditions": ("single", "average")}
PAPER |= {"look": "stick", "average_of": 5}
"""All that section 4 of the paper lays down."""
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
    "participants": (0, 300),
    "effect": (1, 100),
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
    "participants": "How many must finish before there is a verdict; 0 for the whole class",
    "effect": "The percentage of rounds in which people are expected to know their figure. It sets only the power",
    "paper": "Use the dance personality paper's exact design, which has no still control",
    "practice": "Begin with an unscored round of synthetic dancers",
}


@dataclass(frozen=True)
class Protocol:
    """A trial's settings, which `HELP` explains. Impossible ones are refused."""

    figures: int = 12
    points: tuple[float, ...] = (5, 3, 1)
    rounds: int = 5
    conditions: tuple[str, ...] = ("single", "average", "still")
    order: str = "balanced"
    look: str = "stick"
    view: str = "front"
    average_of: int = 5
    seconds: int = 30
    time_limit: int = 0
    plays: int = 0
    practice: bool = False
    participants: int = 0
    effect: int = 25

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

    @property
    def tests_movement(self) -> bool:
        """Whether the same takes are shown both moving and still."""
        return {"single", "still"} <= set(self.conditions)

    def ranks(self, figures: int) -> int:
        """Return how many picks a round of so many figures asks for. One figure is always left unpicked."""
        return min(len(self.points), figures - 1)


def protocol_from_form(form: Any, conditions: Sequence[str]) -> Protocol:
    """Read a protocol from a command's options or a dialog.

    `form` has an attribute for every field but `conditions`, with `points` as it was typed; and `paper`.
    """
    try:
        points = tuple(float(word) for word in form.points.replace(",", " ").split())
    except ValueError as error:
        raise Refusal(
            "'{text}' is not a list of points. Give each rank a number, as in 5, 3, 1.", text=form.points
        ) from error
    settings = {name: getattr(form, name) for name in (*LIMITS, *CHOICES, "practice")}
    settings |= {"points": points, "conditions": tuple(conditions)}
    return Protocol(**settings | (PAPER if form.paper else {}))
