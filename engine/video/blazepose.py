"""Runs Google's two BlazePose models: one finds people in a picture, and the other one person's landmarks."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from .runtime import open_model

if TYPE_CHECKING:
    from PIL.Image import Image

LANDMARKS = 33
OTHER_SIDE = np.array([0, 4, 5, 6, 1, 2, 3, *(index + 1 if index % 2 else index - 1 for index in range(7, LANDMARKS))])
"""For each landmark, the same one on the other side of the body."""
_MARGIN = 1.25
_SEGMENTATION = 2
"""The output that outlines the body. Nothing uses it, and it is 40% of the work."""
_HEAT_WINDOW = np.arange(-3, 4)
_ANCHORS = np.concatenate(
    [
        np.repeat((np.mgrid[:cells, :cells][::-1].reshape(2, -1).T + 0.5) / cells, each, axis=0)
        for cells, each in ((28, 2), (14, 2), (7, 6))
    ]
)


class Region(NamedTuple):
    """A square of the picture, in pixels from its top left corner."""

    x: float
    y: float
    side: float
    angle: float = 0.0
    """Radians by which it is turned clockwise."""

    @staticmethod
    def around(hips: np.ndarray, top: np.ndarray) -> "Region":
        """Frame a body upright, from the two points by which both models give its place and size."""
        x, y = top - hips
        return Region(float(hips[0]), float(hips[1]), 2 * _MARGIN * float(np.hypot(x, y)), float(np.arctan2(x, -y)))

    @property
    def axes(self) -> np.ndarray:
        """(2, 2): the unit vectors along its rows and down its columns."""
        cos, sin = np.cos(self.angle), np.sin(self.angle)
        return np.array([[cos, sin], [-sin, cos]])

    def to_picture(self, shares: np.ndarray) -> np.ndarray:
        """Convert (..., 2) shares of its side into the picture's pixels."""
        return (shares - 0.5) * self.side @ self.axes + (self.x, self.y)


class Detection(NamedTuple):
    """Somebody whom the detector saw."""

    score: float
    region: Region
    face: np.ndarray
    """(2,) pixels."""


@dataclass(frozen=True, eq=False)
class Landmarks:
    """One person in one picture, in MediaPipe's order."""

    points: np.ndarray
    """(33, 2) pixels."""
    world: np.ndarray
    """(33, 3) metres from the hips: right, down and away from the camera."""
    visibility: np.ndarray
    """(33,): the chance that each is in the picture and not hidden."""
    score: float
    """The chance that there is a person at all."""
    region: Region
    """Where to look in the next picture."""


class _Model:
    def __init__(self, name: str, unwanted_output: int | None = None) -> None:
        self._interpreter = open_model(name, unwanted_output)
        (self._input,) = self._interpreter.get_input_details()
        self._outputs = {each["shape"][-1]: each["index"] for each in self._interpreter.get_output_details()[::-1]}
        self.side = int(self._input["shape"][1])

    def _run(self, pixels: np.ndarray, *widths: int) -> list[np.ndarray]:
        self._interpreter.set_tensor(self._input["index"], pixels[None])
        self._interpreter.invoke()
        return [self._interpreter.get_tensor(self._outputs[width])[0] for width in widths]


class Detector(_Model):
    """Finds people by their faces and shoulders. One object serves one thread."""

    def __init__(self) -> None:
        super().__init__("pose_detection.tflite")

    def find(self, picture: "Image", within: Region, least_score: float = 0.5) -> list[Detection]:
        """Return each person in a square of the picture, the surest first."""
        boxes, logits = self._run(_crop(picture, within, self.side) * 2 - 1, 12, 1)
        scores, found = _sigmoid(logits[:, 0]), []
        left = np.flatnonzero(scores > least_score)
        while len(left):
            faces, best = boxes[left, :2] / self.side + _ANCHORS[left], scores[left].argmax()
            same = np.abs(faces - faces[best]).max(axis=1) <= abs(boxes[left[best], 2]) / self.side / 2
            points = boxes[left[same], 4:8].reshape(-1, 2, 2) / self.side + _ANCHORS[left[same], None]
            hips, top = within.to_picture(np.average(points, axis=0, weights=scores[left[same]]))
            found.append(Detection(float(scores[left[best]]), Region.around(hips, top), within.to_picture(faces[best])))
            left = left[~same]
        return found


class Landmarker(_Model):
    """Finds the landmarks of the person in a region. One object serves one thread."""

    def __init__(self) -> None:
        super().__init__("pose_landmark_full.tflite", _SEGMENTATION)

    def estimate(self, picture: "Image", region: Region, mirrored: bool = False) -> Landmarks:
        """Look at one region of a picture. `mirrored` gives a second opinion, by showing the model its mirror image."""
        raw, score, heat, world = self._run(_crop(picture, region, self.side, mirrored), 195, 1, 39, 117)
        raw, world = raw.reshape(-1, 5), world.reshape(-1, 3)[:LANDMARKS]
        shares = raw[:, :2] / self.side
        shares[:LANDMARKS] = _refine(shares[:LANDMARKS], heat)
        visibility = _sigmoid(raw[:LANDMARKS, 3:]).min(axis=1)
        if mirrored:
            shares[:, 0], shares[:LANDMARKS] = 1 - shares[:, 0], shares[OTHER_SIDE] * (-1, 1) + (1, 0)
            world, visibility = world[OTHER_SIDE] * (-1, 1, 1), visibility[OTHER_SIDE]
        points, world = region.to_picture(shares), np.c_[world[:, :2] @ region.axes, world[:, 2]]
        following = Region.around(*points[LANDMARKS:][:2])
        return Landmarks(points[:LANDMARKS], world, visibility, float(score[0]), following)


def _refine(shares: np.ndarray, heat: np.ndarray) -> np.ndarray:
    """Move each landmark to the middle of the heat near it, where there is enough, as MediaPipe does."""
    cells = (np.floor(shares * len(heat)).astype(int)[..., None] + _HEAT_WINDOW).transpose(1, 0, 2)
    columns, rows = inside = np.clip(cells, 0, len(heat) - 1)
    weights = _sigmoid(heat[rows[:, :, None], columns[:, None], np.arange(len(shares))[:, None, None]])
    weights *= (inside == cells)[1][:, :, None] & (inside == cells)[0][:, None]
    moments = np.c_[(weights.sum(axis=1) * columns).sum(axis=1), (weights.sum(axis=2) * rows).sum(axis=1)]
    refined = moments / np.maximum(weights.sum(axis=(1, 2)), 1e-6)[:, None] / len(heat)
    return np.where(weights.max(axis=(1, 2))[:, None] > 0.5, refined, shares)


def _crop(picture: "Image", region: Region, side: int, mirrored: bool = False) -> np.ndarray:
    """Return a region as (side, side, 3) values from 0 to 1, black beyond the picture."""
    from PIL.Image import Resampling, Transform

    matrix = np.c_[region.axes.T * region.side / side, region.to_picture(np.array([mirrored, 0]))]
    matrix[:, 0] *= -1 if mirrored else 1
    # The mean of several plain samples is quicker than interpolating, and keeps a large region free of false detail.
    samples = min(max(round(region.side / side), 2), 3) if region.side > side else 1
    matrix[:, :2] /= samples
    method = Resampling.NEAREST if samples > 1 else Resampling.BILINEAR
    crop = picture.transform((side * samples,) * 2, Transform.AFFINE, matrix.ravel().tolist(), method).reduce(samples)
    return np.asarray(crop.convert("RGB")) * np.float32(1 / 255)


def _sigmoid(logits: np.ndarray) -> np.ndarray:
    return 1 / (1 + np.exp(-np.clip(logits, -50, 50)))
