"""Paints flat shapes with smooth edges. All of a figure's quads are filled at once, where Pillow takes a call each."""

from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from PIL.Image import Image

_NEXT_CORNER = [1, 2, 3, 0]


class Canvas:
    """A picture with 2 by 2 samples to a pixel. Places are in pixels, and colours from 0 to 1."""

    def __init__(self, size: tuple[int, int]) -> None:
        self._size, self._samples = size, np.empty((2 * size[1], 2 * size[0]), "<u4")

    def clear(self, colour: np.ndarray) -> None:
        """Fill it all."""
        self._samples.fill(_inks(colour))

    def ellipse(self, centre: np.ndarray, radii: np.ndarray, colour: np.ndarray) -> None:
        """Fill an upright ellipse."""
        centre, radii = 2 * centre - 0.5, 2 * radii
        top, bottom = np.ceil(centre[1] + (-radii[1], radii[1])).clip(0, len(self._samples)).astype(int)
        reach = radii[0] * np.sqrt(np.maximum(1 - ((np.arange(top, bottom) - centre[1]) / radii[1]) ** 2, 0))
        across = np.abs(np.arange(self._samples.shape[1]) - centre[0])
        np.copyto(self._samples[top:bottom], _inks(colour), where=across < reach[:, None])

    def quads(self, corners: np.ndarray, colours: np.ndarray) -> None:
        """Fill (n, 4, 2) quads, each over those before it."""
        starts, lengths, counts = self._spans(2 * corners - 0.5)
        if not (filled := lengths > 0).any():
            return
        starts, lengths, inks = starts[filled], lengths[filled], _inks(colours).repeat(counts)[filled]
        # Summing the steps from each sample to the next is quicker than repeating each span's values.
        firsts = (ends := lengths.cumsum()) - lengths
        places, values = np.ones(ends[-1], np.intp), np.zeros(ends[-1], inks.dtype)
        places[firsts[1:]], values[firsts[1:]] = np.diff(starts) - lengths[:-1] + 1, np.diff(inks)
        places[0], values[0] = starts[0], inks[0]
        self._samples.reshape(-1)[places.cumsum(out=places)] = values.cumsum(out=values)

    def _spans(self, corners: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return the first sample and the length of each quad's span on each of its rows, and its count of rows."""
        (height, width), (x, y) = self._samples.shape, corners.T
        rows = np.ceil(y).clip(0, height).astype(np.intp)
        tops, steps, rises = rows.min(axis=0), rows[_NEXT_CORNER] - rows, y[_NEXT_CORNER] - y
        counts = rows.max(axis=0) - tops
        first_rows, crossed = np.minimum(rows, rows + steps), np.abs(steps).ravel()
        slopes = (x[_NEXT_CORNER] - x) / np.where(steps, rises, 1)
        # Each row of a quad is crossed by an edge that goes down and by one that goes up, which fill its two ends.
        span_of_row, total = counts.cumsum() - counts - tops, counts.sum()
        numbers, before = np.arange(crossed.sum()), (crossed.cumsum() - crossed).reshape(rows.shape)
        edges = np.arange(len(crossed)).repeat(crossed)
        slots = (span_of_row + first_rows - before + total * (steps < 0)).take(edges) + numbers
        ends = np.empty(2 * total)
        ends[slots] = (x + (first_rows - y - before) * slopes).take(edges) + numbers * slopes.take(edges)
        down, up = np.ceil(ends).clip(0, width).astype(np.intp).reshape(2, -1)
        return (np.arange(total) - span_of_row.repeat(counts)) * width + np.minimum(down, up), abs(up - down), counts

    def picture(self) -> "Image":
        """Return a copy of what has been painted."""
        from PIL import Image

        rows = self._samples[::2] + self._samples[1::2]
        return Image.frombytes("RGB", self._size, (rows[:, ::2] + rows[:, 1::2]).data, "raw", "RGBX")


def _inks(colours: np.ndarray) -> np.ndarray:
    """Pack a quarter of each colour into a word, so that a pixel is the plain sum of its four samples."""
    quarters = np.minimum(colours * (255 / 4) + 0.5, 63).astype("<u4")
    return np.asarray(quarters @ np.array([1, 1 << 8, 1 << 16], "<u4"))
