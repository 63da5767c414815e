"""The judge's thresholds and prices, in one place.

A price is a loss: the score is 100 times e to the minus total, so a loss of 0.22 takes a perfect take to the pass mark.
"""

from dataclasses import dataclass

PASS_MARK = 80


@dataclass(frozen=True)
class Settings:
    """What the variation model does not decide. Lengths are in leg lengths."""

    tolerances: tuple[float, ...] = (19.0, 11.0, 14.0, 14.0, 11.5, 11.5)
    """For each of `PARTS`: the expected degrees of fault beyond which it is coloured and corrected."""
    shortest_fault: float = 0.5
    """Seconds."""
    shape_prices: tuple[float, ...] = (0.125, 0.295, 0.13, 0.13, 0.195, 0.195)
    """For a part that is one tolerance out throughout, and that the standard moves as much as the average part."""
    most_emphasis: float = 1.6
    """The most by which carrying the dance multiplies a part's price."""
    usual_degrees: float = 6.5
    usual_frames: float = 9.5
    """Right takes are so many degrees from a standard, and as far again as it moves in so many frames."""
    severities: tuple[float, float] = (0.85, 2.0)
    """The least and the most by which the whole take's distance multiplies the price of a fault."""
    most_uncorrected: float = 0.16
    """All that shape can lose where nothing is coloured."""
    good_take_loss: float = 0.16
    """What a typical take of a standard may lose against its others, before the scale is eased."""
    least_seen: float = 0.45
    """The share of the dance that must be tracked for it to get a score."""
    least_movement_seen: float = 0.5
    """The share of the standard's movement that must be tracked for it to pass."""
    least_peaks_seen: tuple[float, float] = (1 / 6, 1 / 3)
    """How much of its furthest moments a leading part must show: to fail, against the rest of the take; and to pass."""
    depth_doubt: float = 18.0
    flat_depth_doubt: float = 24.0
    """In a video, and in a flat take: the degrees of difference in depth that count half. Less hardly counts."""

    timing_share: float = 0.05
    timing_share_with_beat: float = 0.25
    """The most of the score that timing can take. Without a beat there is no agreed clock."""
    tempo_tolerance_with_beat: float = 0.04
    timing_threshold: float = 1.8
    """Tolerances by which lateness or tempo must be out to be corrected."""

    least_jump: float = 0.15
    least_jump_on_camera: float = 0.22
    """One camera cannot tell a small hop from a step away from it."""
    jump_share: float = 0.35
    """A jump is corrected when it reaches less than this share of the standard's."""
    height_price: float = 0.4
    least_travel: float = 1.3
    travel_share: float = 0.35
    travel_price: float = 0.3
    shortest_hold: float = 2.0
    hold_share: float = 0.55
    hold_price: float = 0.45
    side_price: float = 0.3
    shortest_other_side: float = 0.8
    """Seconds."""


SETTINGS = Settings()
