"""Judges where each dancer stands among the others, whatever the room, the dancers' size and the sensor's place."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..compare.judge.faults import Fault
from ..compare.judge.timing import nearness_of
from ..compare.poses import RATE, Poses
from ..compare.result import Correction
from ..motion.series import true_spans
from .places import floor_places, nan_mean, spacing
from .settings import TEAM_SETTINGS

_SAMPLES, _MOST_PAIRS = 24, 60
_TURNS, _SCALES = np.radians(np.arange(-40, 41, 2.0)), np.arange(-0.4, 0.41, 0.025)
_FACING_DOUBT, _SCALE_PULL = np.radians(25), 0.15
_OPENING, _OPENING_VOTE = RATE, 0.6
_HYSTERESIS = 0.7
"""The share of a tolerance to which a fault must fall before it ends."""
_AT_TOLERANCE = 1.5
_OPENS_A_GAP = 0.75
_ON_ONE_SPOT = 0.25
"""Metres. People who seem to stand closer than this were not recorded in one space."""
_WAYS = (("left", "gap_on_right"), ("back", "gap_in_front"), ("right", "gap_on_left"), ("forward", "gap_behind"))
"""Where a dancer is from their mark, by quarter turns from their left; and the gap that being there opens."""


class Formation(NamedTuple):
    """Arrays are (frames, members), with NaN where somebody was not judged."""

    places: np.ndarray
    marks: np.ndarray
    off_mark: np.ndarray
    """In tolerances."""
    scale: float
    """How much wider the team stands than the standard, for its size."""

    def frame_scores(self) -> np.ndarray:
        """Score each frame from 0 to 100. Whoever is furthest out counts most, as they do to the eye."""
        overall = 0.6 * np.fmax.reduce(self.off_mark, axis=1) + 0.4 * np.sqrt(nan_mean(self.off_mark**2, 1))
        return 100 * nearness_of(_AT_TOLERANCE * overall)


def judge_against_standard(
    members: Sequence[Poses], wanted: np.ndarray, turns: np.ndarray, leg_length: float, slack: float
) -> Formation:
    """Lay the standard's `wanted` places on the team's floor. `turns` says how each member's facing is turned.

    One turn and one scale serve the whole take, and the team may be anywhere in the room at any moment.
    """
    places, size = floor_places(members), _leg_length(members) / leg_length
    is_close = spacing(wanted) < TEAM_SETTINGS.within_reach * leg_length
    if min(spacing(wanted), spacing(places)) < _ON_ONE_SPOT:
        return _unjudged(places)
    transform = _fit(places, wanted * size, turns.mean(), is_close, _leg_length(members))
    return _place_marks(members, places, wanted * size * transform, slack)._replace(scale=abs(transform))


def judge_against_opening(members: Sequence[Poses], slack: float) -> Formation:
    """Hold a team to the places in which it began, for as long as most of it keeps them."""
    places = floor_places(members)
    if len(members) < 3 or spacing(places) < _ON_ONE_SPOT:
        return _unjudged(places)
    opening = nan_mean(places[(~np.isnan(places)).sum(axis=1).argmax() :][:_OPENING])
    found = _place_marks(members, places, np.broadcast_to(opening, places.shape), slack)
    kept = (found.off_mark < _HYSTERESIS).sum(axis=1) >= 0.6 * (~np.isnan(found.off_mark)).sum(axis=1)
    judged = (kept & (kept.mean() > 0.5))[:, None]
    return found._replace(
        marks=np.where(judged, found.marks, np.nan), off_mark=np.where(judged, found.off_mark, np.nan)
    )


def _unjudged(places: np.ndarray) -> Formation:
    return Formation(places, np.full(places.shape, np.nan, complex), np.full(places.shape, np.nan), 1.0)


def _leg_length(members: Sequence[Poses]) -> float:
    return float(np.median([each.leg_length for each in members]))


def _tolerance(marks: np.ndarray, leg_length: float) -> float:
    least, most = TEAM_SETTINGS.place_tolerances
    return float(np.clip(TEAM_SETTINGS.place_share * spacing(marks), least * leg_length, most * leg_length))


def _fit(places: np.ndarray, wanted: np.ndarray, facing: complex, keeps_scale: bool, leg_length: float) -> complex:
    """Find the turn and scale under which most pairs of dancers stand as they should.

    Three in a bent line could be any two with the third astray. The way that they face settles it.
    """
    first, second = (each[:: len(each) // _MOST_PAIRS + 1] for each in np.triu_indices(places.shape[1], 1))
    known = np.flatnonzero((~np.isnan(places + wanted)).sum(axis=1) > 1)
    frames = known[:: len(known) // _SAMPLES + 1, None]
    own, meant = (each[frames, first] - each[frames, second] for each in (places, wanted))
    usable = ~np.isnan(own + meant) & (np.abs(meant) > 0.1)
    if not usable.any():
        return complex(np.exp(1j * np.angle(facing)))
    own, meant = own[usable], meant[usable]
    ratio = 1.0 if keeps_scale else max(float(np.median(np.abs(own / meant))), 0.1)
    scales = ratio * np.exp([0.0] if keeps_scale else _SCALES)[:, None]
    transforms = scales * np.exp(1j * (np.angle(facing) + _TURNS))
    misses = (np.abs(own - transforms[..., None] * meant) / (0.7 * _tolerance(wanted * ratio, leg_length))) ** 2
    costs = (misses / (1 + misses)).mean(axis=2)
    doubts = (abs(facing) * _TURNS / _FACING_DOUBT) ** 2 + _SCALE_PULL * np.minimum(np.abs(np.log(scales)), 0.5) * 3
    # Many dancers show the formation by themselves. Two show nothing of how it is turned.
    return complex(transforms.flat[(costs + doubts * {2: 8, 3: 1}.get(places.shape[1], 0.2)).argmin()])


def _place_marks(members: Sequence[Poses], places: np.ndarray, wanted: np.ndarray, slack: float) -> Formation:
    """Shift each frame's `wanted` places onto most of the dancers, by their geometric median."""
    tolerance = _tolerance(wanted, _leg_length(members))
    shifts = np.where((~np.isnan(places + wanted)).sum(axis=1, keepdims=True) > 1, places - wanted, np.nan)
    votes = np.r_[1.05, np.ones(len(members) - 1)]
    opening = _geometric_median(nan_mean(shifts[(~np.isnan(shifts)).any(axis=1).argmax() :][:_OPENING])[None], votes)
    # Where the team is split evenly, those who stayed where they began are in place.
    with_opening = np.c_[shifts, np.full(len(shifts), opening[0])]
    marks = wanted + _geometric_median(with_opening, np.r_[votes, _OPENING_VOTE])[:, None]
    marks[np.isnan(shifts)] = np.nan
    misses = places - marks
    for index, sight in enumerate(each.sight for each in members):
        if sight:
            along = misses[:, index] * np.exp(-1j * np.arctan2(sight.direction[1], sight.direction[0]))
            misses[:, index] = along.real * TEAM_SETTINGS.depth_share + 1j * along.imag
    return Formation(places, marks, np.abs(misses) / (tolerance * slack), 1.0)


def _geometric_median(points: np.ndarray, votes: np.ndarray) -> np.ndarray:
    """Find each row's by Weiszfeld's method, from the best of its own points."""
    costs = np.nansum(np.abs(points[:, :, None] - points[:, None]) * votes, axis=2)
    middle = points[np.arange(len(points)), np.where(np.isnan(points), np.inf, costs).argmin(axis=1)]
    for _ in range(4):
        middle = nan_mean(points, 1, votes / (np.nan_to_num(np.abs(points - middle[:, None])) + 0.03))
    return middle


def formation_faults(found: Formation, member: int, heading: np.ndarray) -> Iterator[Fault]:
    """Yield each stretch in which a member is off their mark."""
    off_mark = np.nan_to_num(found.off_mark[:, member])
    for start, end in true_spans(off_mark > _HYSTERESIS):
        plain = start + np.flatnonzero(off_mark[start:end] > 1)
        if len(plain) < TEAM_SETTINGS.shortest_off_mark * RATE:
            continue
        worst = plain[off_mark[plain] >= np.median(off_mark[plain])]
        direction, metres = _describe(found, member, worst, heading[worst])
        correction = Correction("trunk", round(start / RATE, 2), round((end - 1) / RATE, 2), "formation", direction)
        tolerances, share = float(off_mark[worst].mean()), (end - start) / (off_mark > 0).sum()
        loss = (
            TEAM_SETTINGS.formation_price * min(tolerances / 2, 1.5) * (0.3 + 0.7 * min(share, 1)) * min(3 * share, 1)
        )
        yield Fault(replace(correction, size=round(metres, 2), stated_size=metres), 1.5 * tolerances, float(loss))


def _describe(found: Formation, member: int, frames: np.ndarray, heading: np.ndarray) -> tuple[str, float]:
    """Say which way a member is off their mark as they face, or what that does to the gap beside them; and how far."""
    places, marks = found.places[frames], found.marks[frames]
    miss = places[:, member] - marks[:, member]
    metres = float(np.abs(miss).mean())
    way, gap = _WAYS[round(np.angle((miss * np.exp(-1j * heading)).mean()) / (np.pi / 2)) % 4]
    meant = np.nan_to_num(nan_mean(np.abs(marks - marks[:, [member]])), nan=np.inf)
    meant[member] = np.inf
    wider = (nan_mean(np.abs(places - places[:, [member]])) - meant)[meant <= 1.3 * meant.min()]
    crowds = wider.min() < -_OPENS_A_GAP * metres
    # In a file, everybody keeps their distance from the one in front.
    if wider.max() > _OPENS_A_GAP * metres and not (crowds and way == "forward"):
        return gap, float(wider.max())
    return ("near", float(-wider.min())) if crowds else (way, metres)
