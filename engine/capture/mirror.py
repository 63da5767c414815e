"""Turns the newest frames into what the dancer sees: their own figure, its colours, and the standard."""

from collections import deque
from dataclasses import replace
from typing import TypedDict

import numpy as np

from ..compare.poses import RATE
from ..compare.template import Template
from ..motion import quaternions as q
from ..motion.cleaning.levelling import UP
from ..motion.cleaning.sides import unswap_sides
from ..motion.kinematics import ANKLES, COMMON_REST, Animation, animate
from ..motion.segments import segment_confidence
from ..motion.series import length, unit
from ..motion.skeleton import ANKLE_HEIGHT
from ..motion.take import Take
from .camera.pictures import preview_of
from .frames import Body
from .judging import LiveJudge, take_of
from .recorder import TrackedFrame

MAX_OFFSET = 0.8
"""The furthest that a figure moves from the middle of its floor, in metres."""
_USUAL_DISTANCE = 2.8
_JUDGED_FRAMES, _POSED_FRAMES = 20, 5
_SIDES_FRAMES = 8 * RATE
"""For how long a sensor's swap of left and right is remembered, and so undone."""
_HISTORY_STEP_SECONDS, _HISTORY_LENGTH = 0.5, 40


class LivePose(TypedDict):
    """One frame of an `Animation` on the common body."""

    pelvis: list[float]
    rotations: list[list[float]]


class LivePicture(TypedDict):
    """All that the live stage shows for one frame, in plain values that can travel from the worker."""

    dancer: LivePose | None
    standard: LivePose | None
    values: list[float] | None
    """For each segment, degrees beyond tolerance once a standard has begun; with no standard, tracking confidence."""
    zero: float | None
    """When the countdown ends, by `time.time`; None until somebody is in view."""
    seconds: float | None
    """The time since `zero`, which is negative during the countdown."""
    warning: str
    preview: np.ndarray | None
    """(rows, columns, 3) bytes: a small copy of a camera's picture, until the take begins."""


class Mirror:
    """Poses and colours the dancer's figure live, against a standard if it is given one."""

    def __init__(self, template: Template | None = None) -> None:
        self._judge = LiveJudge(template) if template else None
        self._standard = animate(template.take).retargeted(COMMON_REST) if template else None
        self._recent: deque[tuple[float, Body]] = deque(maxlen=_SIDES_FRAMES)
        self._history: deque[tuple[float, Body]] = deque(maxlen=_HISTORY_LENGTH)
        """Occasional earlier poses, which give the dancer's build and the floor's height."""
        self._levelling, self._one_camera = q.IDENTITY, False

    def picture(self, moments: list[TrackedFrame]) -> LivePicture:
        """Take in these moments, and return the picture of the last."""
        for moment in moments:
            self._remember(moment)
        now = moments[-1]
        dancer = standard = values = None
        if self._standard:
            standard = _last_pose(self._standard.at(np.array([max(now.seconds, 0) * RATE])))
        if now.dancer:
            # At the comparison's rate, whatever the sensor's is, and whichever frames it missed.
            times = np.array([time for time, _ in self._recent])
            wanted = times[-1] - np.arange(_JUDGED_FRAMES if self._one_camera else _SIDES_FRAMES)[::-1] / RATE
            bodies = [self._recent[index][1] for index in np.abs(times - wanted[:, None]).argmin(axis=1)]
            bodies = self._latest_unswapped([*bodies[:-1], *now.dancer.hindsight, now.dancer])
            dancer = _last_pose(self._animate([body for _, body in self._history] + bodies[-_POSED_FRAMES:]))
            values = self._segment_values(self._levelled_take(bodies), now.seconds)
        return {
            "dancer": dancer,
            "standard": standard,
            "values": None if values is None else values.round(2).tolist(),
            "zero": now.zero,
            "seconds": None if now.zero is None else now.seconds,
            "warning": now.warning,
            "preview": preview_of(now.frame.picture) if now.frame.picture and now.seconds < 0 else None,
        }

    def _remember(self, moment: TrackedFrame) -> None:
        self._one_camera = moment.traits.one_camera
        if length(moment.frame.up) > 0.5:
            self._levelling = q.swing(unit(moment.frame.up), UP)
        if moment.dancer:
            self._recent.append((moment.frame.arrived, moment.dancer))
            if not self._history or moment.frame.arrived - self._history[-1][0] > _HISTORY_STEP_SECONDS:
                self._history.append(self._recent[-1])

    def _latest_unswapped(self, bodies: list[Body]) -> list[Body]:
        """Return the poses to judge, with their sides put right as in a file. A camera's already are."""
        if self._one_camera:
            return bodies[-_JUDGED_FRAMES:]
        take, back = unswap_sides(self._levelled_take(bodies)), q.inverse(self._levelling)
        positions = q.rotate(back, take.positions[-_JUDGED_FRAMES:])
        return [
            replace(bodies[at], positions=positions[at], confidence=take.confidence[at])
            for at in range(-_JUDGED_FRAMES, 0)
        ]

    def _levelled_take(self, bodies: list[Body]) -> Take:
        positions = q.rotate(self._levelling, np.array([body.positions for body in bodies]))
        confidence = np.array([body.confidence for body in bodies])
        lost = (confidence == 0) | ~np.isfinite(positions).all(axis=2)
        return take_of(np.where(lost[..., None], np.nan, positions), np.where(lost, 0, confidence), self._one_camera)

    def _animate(self, bodies: list[Body]) -> Animation:
        """Put the last of these poses on the common body, standing on the floor that all of them give."""
        own = animate(self._levelled_take(bodies))
        floor = np.median(own.positions()[:, ANKLES, 2].min(axis=1)) - ANKLE_HEIGHT
        return Animation(own.rest, own.pelvis[-1:] - (0, _USUAL_DISTANCE, floor), own.rotations[-1:]).retargeted(
            COMMON_REST
        )

    def _segment_values(self, recent: Take, seconds: float) -> np.ndarray | None:
        if not self._judge:
            confidence = segment_confidence(recent)[-1]
            return np.where(confidence > 0, confidence, np.nan)
        return self._judge.excess(recent, seconds) if seconds >= 0 else None


def _last_pose(animation: Animation) -> LivePose:
    pelvis = np.r_[MAX_OFFSET * np.tanh(animation.pelvis[-1, :2] / MAX_OFFSET), animation.pelvis[-1, 2]]
    return {"pelvis": pelvis.round(4).tolist(), "rotations": animation.rotations[-1].round(4).tolist()}
