"""Turns the newest frames into what the dancer sees: their own figure, its colours, and the standard."""

from collections import deque
from typing import Any

import numpy as np

from ..compare.poses import RATE
from ..compare.template import Template
from ..motion import quaternions as q
from ..motion.kinematics import ANKLES, COMMON_REST, Animation, animate
from ..motion.segments import segment_confidence
from ..motion.series import length, unit
from ..motion.skeleton import ANKLE_HEIGHT
from ..motion.take import Take
from .following import Follower, take_of
from .frames import LOST, TRACKED, Body, other_space
from .recorder import Moment

REACH = 0.8
"""Metres that a figure may stray from the middle of its floor."""
_UP = np.array([0.0, 0.0, 1.0])
_USUAL_DISTANCE = 2.8
_WINDOW, _POSED, _KEPT_EVERY, _KEPT = 20, 5, 0.5, 40
Picture = dict[str, Any]
"""Ready for JSON. `dancer` and `standard` are each a `pelvis` and `rotations` on the common body, or None.
`values` has one for each segment: degrees beyond tolerance once a standard has begun, or tracking confidence."""


class Mirror:
    def __init__(self, template: Template | None = None) -> None:
        self._follower = Follower(template) if template else None
        self._standard = animate(template.take).on(COMMON_REST) if template else None
        self._recent: deque[tuple[float, Body]] = deque(maxlen=4 * _WINDOW)
        self._earlier: deque[tuple[float, Body]] = deque(maxlen=_KEPT)
        """Now and then a pose, from which the dancer's build and the floor's height are known."""
        self._levelling = q.IDENTITY

    def picture(self, moments: list[Moment]) -> Picture:
        """Of the last of them."""
        for moment in moments:
            self._note(moment)
        now = moments[-1]
        picture: Picture = {"dancer": None, "standard": None, "values": None}
        if self._standard:
            picture["standard"] = _last_pose(self._standard.at(np.array([max(now.seconds, 0) * RATE])))
        if now.dancer:
            # At the comparison's rate, whatever the source's is, and whichever frames it missed.
            times = np.array([time for time, _ in self._recent])
            wanted = times[-1] - np.arange(_WINDOW)[::-1] / RATE
            bodies = [self._recent[index][1] for index in np.abs(times - wanted[:, None]).argmin(axis=1)]
            picture["dancer"] = _last_pose(self._posed([body for _, body in self._earlier] + bodies[-_POSED:]))
            values = self._values(self._take(bodies), now.seconds)
            picture["values"] = None if values is None else values.round(2).tolist()
        return picture

    def _note(self, moment: Moment) -> None:
        if length(normal := other_space(np.array(moment.frame.floor[:3]))) > 0.5:
            self._levelling = q.swing(unit(normal), _UP)
        if moment.dancer:
            self._recent.append((moment.frame.arrived, moment.dancer))
            if not self._earlier or moment.frame.arrived - self._earlier[-1][0] > _KEPT_EVERY:
                self._earlier.append(self._recent[-1])

    def _take(self, bodies: list[Body]) -> Take:
        positions = q.rotate(self._levelling, other_space(np.array([body.positions for body in bodies])))
        states = np.array([body.states for body in bodies])
        lost = (states == LOST) | ~np.isfinite(positions).all(axis=2)
        return take_of(np.where(lost[..., None], np.nan, positions), np.where(lost, 0, states / TRACKED))

    def _posed(self, bodies: list[Body]) -> Animation:
        own = animate(self._take(bodies))
        floor = np.median(own.positions()[:, ANKLES, 2].min(axis=1)) - ANKLE_HEIGHT
        return Animation(own.rest, own.pelvis[-1:] - (0, _USUAL_DISTANCE, floor), own.rotations[-1:]).on(COMMON_REST)

    def _values(self, recent: Take, seconds: float) -> np.ndarray | None:
        if not self._follower:
            confidence = segment_confidence(recent)[-1]
            return np.where(confidence > 0, confidence, np.nan)
        return self._follower.excess(recent, seconds) if seconds >= 0 else None


def _last_pose(animation: Animation) -> dict[str, Any]:
    pelvis = np.r_[REACH * np.tanh(animation.pelvis[-1, :2] / REACH), animation.pelvis[-1, 2]]
    return {"pelvis": pelvis.round(4).tolist(), "rotations": animation.rotations[-1].round(4).tolist()}
