"""Lays a shot out: its heading, its panes with their names, and the legend. What stands still is drawn once.

Lengths are in pixels of a 720-line landscape picture. A portrait one is for a phone, and gets larger words.
"""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing
from typing import TYPE_CHECKING

import numpy as np

from ..messages import Message
from ..motion.take import DEFAULT_FPS
from ..reports.palette import UNKNOWN, Scale
from .encoding import Patch
from .lettering import Lettering
from .look import BACKDROP, FAINT, GHOST, HIGHLIGHT, INK
from .panes import Painter, painter_for
from .shots import Pane, Shot

if TYPE_CHECKING:
    from PIL.Image import Image

_EDGE, _GAP, _NAMES, _LEGEND, _CORNER = 14, 12, 38, 50, 12
_WIDEST, _TALLEST = 1.0, 0.6
"""The limits of a pane's width over its height, unless its dancer needs another shape."""
_MOST_HEADING = 0.36
"""The share of the picture's height beyond which long words are set smaller."""
_STACKING_GAIN = 1.15
"""How much larger a further row must make the dancers. They are easier to compare side by side."""


def shot_frames(
    shot: Shot, size: tuple[int, int], fps: float, lettering: Lettering, every: int = 1
) -> Iterator[list[Patch]]:
    """Yield what has changed at each frame, or at one in `every` so many. The first begins with the whole page."""
    page = _Page(size, lettering)
    top, bottom = page.heading(shot), page.legend(shot)
    with ExitStack() as files:
        detail = 2.0 if len(shot.panes) <= 4 else 1.0
        painters = [files.enter_context(closing(painter_for(pane, shot.scale, fps, detail))) for pane in shot.panes]
        places, spare = page.place(painters, top, bottom)
        words, shown = "", dict[Painter, object]()
        for frame in range(0, len(shot), every):
            patches = [] if frame else [Patch(page.picture.copy())]
            if shot.running and words != shot.running[frame]:
                patches.append(page.rewrite_detail(words := shot.running[frame], top + spare))
            for painter, place in zip(painters, places, strict=True):
                if shown.get(painter) != (moment := painter.moment(frame)):
                    shown[painter] = moment
                    patches.append(Patch(page.round_corners(painter.paint(frame)), *place))
            yield patches


def still(panes: Sequence[Pane], scale: Scale | None, size: tuple[int, int]) -> "Image":
    """Draw the first frame of some panes in a row, each at `size`, with no words."""
    from PIL import Image

    picture = Image.new("RGB", ((size[0] + 4) * len(panes) - 4, size[1]), INK)
    with ExitStack() as files:
        painters = [files.enter_context(closing(painter_for(pane, scale, DEFAULT_FPS))) for pane in panes]
        reach = size[1] * np.max([painter.extent.size / size for painter in painters])
        for index, painter in enumerate(painters):
            painter.fit(size, reach, max(each.extent.size[1] for each in painters))
            picture.paste(painter.paint(0), (index * (size[0] + 4), 0))
    return picture


class _Page:
    """The picture on which a shot is drawn."""

    def __init__(self, size: tuple[int, int], lettering: Lettering) -> None:
        from PIL import Image

        self.picture, self._lettering, self._unit = (
            Image.new("RGB", size, BACKDROP),
            lettering,
            min(size) / (600 if size[0] < size[1] else 720),
        )
        self._width, self._height = (side / self._unit for side in size)
        self._room = self._width - 2 * _EDGE
        radius = max(round(_CORNER * self._unit), 1)
        outside = np.hypot(*np.mgrid[radius - 0.5 : 0 : -1, radius - 0.5 : 0 : -1]) - radius + 0.5
        corner = Image.fromarray((255 * outside.clip(0, 1)).astype(np.uint8))
        self._corners = {place: corner.rotate(90 * n) for n, place in enumerate([(0, 0), (0, 1), (1, 1), (1, 0)])}

    def heading(self, shot: Shot) -> float:
        """Write all the words above the panes, and return where they end."""
        texts = [(shot.title, 21, FAINT, False), (shot.caption, 38, HIGHLIGHT, True), (shot.detail, 23, INK, False)]
        texts += [(text, 28, INK, False) for text in shot.listed]
        for shrunk in (1.0, 0.85, 0.72, 0.6, 0.5):
            lines = [
                (line, max(size * shrunk, 17), colour, bold)
                for text, size, colour, bold in texts
                for line in self._lettering.wrap(text, max(size * shrunk, 17), self._room, bold)
            ]
            if 1.24 * sum(size for _, size, *_ in lines) <= _MOST_HEADING * self._height:
                break
        y = 8.0
        for line, size, colour, bold in lines:
            self._write(line, self._width / 2, y + 0.62 * size, size, colour, self._room, bold)
            y += 1.24 * size
        return y + 10 + (34 if shot.running else 0)

    def rewrite_detail(self, text: str, below: float) -> Patch:
        """Replace the running words, which stand last in the heading, and return their strip of the page."""
        self._fill(BACKDROP, 0, below - 42, self._width, 40)
        self._write(text, self._width / 2, below - 23, 26, INK, self._room)
        top, bottom = self._even(below - 42), self._even(below - 2)
        return Patch(self.picture.crop((0, top, self.picture.width, bottom)), 0, top)

    def legend(self, shot: Shot) -> float:
        """Draw the colour scale along the bottom, and return where it begins."""
        if not shot.scale:
            return self._height - _EDGE / 2
        keys = [(UNKNOWN, Message("not judged"))] + [(GHOST, Message("standard")) for p in shot.panes[:1] if p.ghost]
        title, top, bar = Message(shot.scale.title), self._height - _LEGEND, 280
        wide, titled = bar + 110 * len(keys), self._lettering.width(title, 16) + (40 if title else 0)
        if wide + titled > self._room:
            self._write(title, self._width / 2, top - 6, 16, FAINT, self._room)
            start, titled = top - 22, 0
        else:
            self._write(title, (self._width - wide) / 2 - 20, top + 15, 16, FAINT, titled)
            start = top
        left = (self._width - wide + titled) / 2
        self._bar(shot.scale, left, top + 10, bar)
        for index, (colour, words) in enumerate(keys):
            middle = left + bar + 92 + 110 * index
            self._fill(colour, middle - 18, top + 10, 36, 11)
            self._write(words, middle, top + 33, 15, FAINT, 104)
        return start

    def _bar(self, scale: Scale, left: float, top: float, width: float) -> None:
        low, high = scale.stops[0][0], scale.stops[-1][0]
        for step, colour in enumerate(255 * scale.colours(np.linspace(low, high, round(width)))):
            self._fill(tuple(colour.astype(int).tolist()), left + step, top, 2, 11)
        for value, words in scale.ticks:
            self._write(Message(words), left + width * (value - low) / (high - low), top + 23, 15, FAINT, 130)

    def place(self, painters: Sequence[Painter], top: float, bottom: float) -> tuple[list[tuple[int, int]], float]:
        """Fit the panes into the grid in which the dancers are largest, all to one scale, and name them.

        Returns their top left corners, and how far the heading and the legend have been moved to stay next to them.
        """
        count, (across, down) = len(painters), np.max([painter.extent.size for painter in painters], axis=0)

        def cell(columns: int) -> tuple[float, float]:
            return (self._room + _GAP) / columns - _GAP, max((bottom - top) / -(-count // columns) - _NAMES, 1)

        def merit(columns: int) -> float:
            return float(min(cell(columns) / np.array([across, down]))) * (_STACKING_GAIN if columns == count else 1)

        columns = max(range(1, count + 1), key=merit)
        width, height = cell(columns)
        body = min(width / across, height / down)
        width = min(width, max(_WIDEST * height, across * body))
        height = min(height, max(width / _TALLEST, down * body))
        # Two panes change shape from shot to shot. A name that fits the narrowest keeps one size all through a video.
        longest_name = min(width, (self._room - _GAP) / 2, self._height / 2) if count == 2 else width
        places, rows = [], -(-count // columns)
        spare = max((bottom - top - rows * (height + _NAMES)) / 2 - _EDGE, 0)
        self._shift(0, top, spare)
        self._shift(bottom, self._height, -spare)
        for index, painter in enumerate(painters):
            row, column = divmod(index, columns)
            x = self._width / 2 + (column - min(columns, count - row * columns) / 2) * (width + _GAP) + _GAP / 2
            y = (top + bottom) / 2 + (row - rows / 2) * (height + _NAMES)
            left, upper, wide, high = map(self._even, (x, y, width, height))
            painter.fit((wide, high), height / body, down)
            self._name(painter.pane, x + width / 2, y + height + _NAMES / 2, width, longest_name)
            places.append((left, upper))
        return places, spare

    def _even(self, length: float) -> int:
        return 2 * max(round(length * self._unit / 2), 1)

    def _shift(self, top: float, bottom: float, down: float) -> None:
        strip = self.picture.crop((0, round(top * self._unit), self.picture.width, round(bottom * self._unit)))
        self._fill(BACKDROP, 0, top, self._width, bottom - top)
        self.picture.paste(strip, (0, round((top + down) * self._unit)))

    def round_corners(self, pane: "Image") -> "Image":
        """Paint out a pane's corners, and return it."""
        for (right, low), mask in self._corners.items():
            pane.paste(BACKDROP, (right * (pane.width - mask.width), low * (pane.height - mask.height)), mask)
        return pane

    def _name(self, pane: Pane, x: float, y: float, room: float, longest: float) -> None:
        """Write a pane's name, no wider than `longest`, with its result beside it, or under it if that is too long."""
        first, second = min(self._lettering.width(pane.name, 22, True), longest), self._lettering.width(pane.result, 20)
        if not second or first + second + 16 < room:
            self._write(pane.name, x - (second / 2 + 8 if second else 0), y, 22, INK, longest, True)
            self._write(pane.result, x + first / 2 + 8, y, 20, FAINT, room)
        else:
            self._write(pane.name, x, y - 7, 22, INK, longest, True)
            self._write(pane.result, x, y + 12, 15, FAINT, room)

    def _write(self, text: str, x: float, y: float, size: float, colour: str, room: float, bold: bool = False) -> None:
        unit = self._unit
        self._lettering.write(self.picture, text, x * unit, y * unit, size * unit, colour, room * unit, bold)

    def _fill(self, colour: str | tuple[int, ...], left: float, top: float, width: float, height: float) -> None:
        x0, y0, x1, y1 = (round(each * self._unit) for each in (left, top, left + width, top + height))
        self.picture.paste(colour, (x0, y0, x1, y1))
