"""The thresholds and prices of a team's judging, in one place. Prices are losses, as in `compare.settings`."""

from dataclasses import dataclass


@dataclass(frozen=True)
class TeamSettings:
    """Lengths are in leg lengths."""

    lag_tolerances: tuple[float, float] = (0.095, 0.2)
    """The least and the most seconds. As for a soloist, `timing_threshold` tolerances are corrected."""
    visible_degrees: float = 3.0
    """Between those, the tolerance is the time in which the body moves this far, so a slow dance has more."""
    shortest_lag: float = 1.5
    """Seconds for which somebody must be out of time."""
    least_correlation: float = 0.4
    least_correlation_among_many: float = 0.3
    """The correlation from which dancers are doing the same thing. A couple's parts more often differ."""
    longest_accident: float = 0.2
    """Seconds. In a standard, a smaller lag between roles that do the same thing is not meant."""

    place_share: float = 0.33
    place_tolerances: tuple[float, float] = (0.3, 1.0)
    """A dancer may be this share of the way to the next from their mark, within this least and most."""
    shortest_off_mark: float = 1.0
    """Seconds."""
    within_reach: float = 1.4
    """Dancers who stand this near in the standard are spaced by their bodies, and not by the room."""
    depth_share: float = 0.5
    """How much a distance along one camera's line of sight counts."""
    formation_price: float = 0.4

    least_wave_step: float = 0.07
    """Seconds from one dancer to the next."""

    prop_height: float = 0.15
    """Metres, for an adult, by which a prop may be too high or too low."""
    prop_gap: float = 0.27
    """The share by which the gap between two of a dragon's poles may differ."""
    prop_leeway: float = 0.15
    shortest_prop_fault: float = 1.0
    """Seconds. A prop at the right height within the leeway is early or late, and not high or low."""
    prop_points: float = 12.0
    """What a soloist would lose for being one tolerance out throughout."""


TEAM_SETTINGS = TeamSettings()
