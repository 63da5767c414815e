"""Sets words in Blender's fonts, which between them cover the world's scripts."""

from functools import cache
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING

from ..messages import for_reader
from .wrapping import wrap_text

if TYPE_CHECKING:
    from PIL.Image import Image
    from PIL.ImageFont import FreeTypeFont

_DRAWN = 80
"""Words are drawn at this size and shrunk, because opening the Chinese font at each size takes half a second."""
_LEADING, _BASELINE = 1.35, 1.02
_FIRST_CHOICES = ("Inter", "Noto Sans CJK", "Noto")
_NO_LETTER = "\U0010fffd"
_MOST_LETTERS = 400
_SLACK = 1.2
"""How much longer than their mean the lines of a wrapped text may be."""


@cache
def _font(path: Path, bold: bool = False) -> "FreeTypeFont":
    from PIL import ImageFont

    font = ImageFont.truetype(path, _DRAWN)
    if bold:
        font.set_variation_by_axes([650 if axis["name"] == b"Weight" else 14 for axis in font.get_variation_axes()])
    return font


@cache
def _font_files(folder: Path) -> list[Path]:
    return list(dict.fromkeys(path for name in _FIRST_CHOICES for path in sorted(folder.glob(f"{name}*.woff2"))))


@cache
def _font_for(letter: str, folder: Path, bold: bool) -> "FreeTypeFont":
    """Find the first font that draws a letter as anything but its mark for a missing one."""
    files = _font_files(folder)
    having = (path for path in files if bytes(_font(path).getmask(letter)) != bytes(_font(path).getmask(_NO_LETTER)))
    path = next(having, files[0])
    return _font(path, True) if bold and path == files[0] else _font(path)


class Lettering:
    """Writes in one language, with the fonts in a folder. Only a `Message` is translated."""

    def __init__(self, fonts: Path, language: str) -> None:
        self._fonts, self._language = fonts, language

    def words(self, text: str) -> str:
        """Return text as it will be written."""
        return for_reader(text, self._language)[:_MOST_LETTERS]

    def width(self, text: str, size: float, bold: bool = False) -> float:
        """Measure a line in pixels."""
        return sum(font.getlength(run) for font, run in self._runs(self.words(text), bold)) * size / _DRAWN

    def write(
        self, picture: "Image", text: str, x: float, y: float, size: float, colour: str, room: float, bold: bool = False
    ) -> None:
        """Write one line, centred on a point, and shrunk if it is wider than `room`."""
        from PIL import Image, ImageDraw

        if not (width := self.width(text, _DRAWN, bold)):
            return
        mask, left = Image.new("L", (round(width) + 8, round(_DRAWN * _LEADING))), 4.0
        for font, run in self._runs(self.words(text), bold):
            thickening = int(bold and font.path != _font_files(self._fonts)[0])
            ImageDraw.Draw(mask).text((left, _DRAWN * _BASELINE), run, 255, font, "ls", stroke_width=thickening)
            left += font.getlength(run)
        scale = min(size / _DRAWN, room / mask.width)
        mask = mask.resize(
            (max(round(mask.width * scale), 1), max(round(mask.height * scale), 1)), Image.Resampling.LANCZOS
        )
        picture.paste(colour, (round(x - mask.width / 2), round(y - mask.height / 2)), mask)

    def wrap(self, text: str, size: float, room: float, bold: bool = False) -> list[str]:
        """Break text into lines that fit, and are of much the same length."""
        width = cache(lambda line: self.width(line, size, bold))
        if len(lines := wrap_text(self.words(text), room, width)) < 2:
            return lines
        even = wrap_text(self.words(text), min(room, _SLACK * sum(map(width, lines)) / len(lines)), width)
        return even if len(even) == len(lines) else lines

    def _runs(self, text: str, bold: bool) -> list[tuple["FreeTypeFont", str]]:
        runs = groupby(text.replace("\n", " "), lambda letter: _font_for(letter, self._fonts, bold))
        return [(font, "".join(letters)) for font, letters in runs]
