"""Draws the README's moving picture and the manual's picture of how to film, from the synthetic sample videos.

    python tools/pictures.py

The manual's other pictures are screenshots. The feedback is the end of a video that the product makes, unedited.
"""

import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import av
import numpy as np
from PIL import Image, ImageDraw

from choreoscope import Studio, load_take, make_template
from choreoscope.addon.render.fonts import fonts_folder
from choreoscope.engine.classroom.videos import Cast
from choreoscope.engine.film.lettering import Lettering
from choreoscope.engine.film.look import BACKDROP, FAINT, HIGHLIGHT, INK, PANEL
from choreoscope.engine.jobs.casting import cast_recordings
from choreoscope.engine.jobs.sample_videos import add_sample_videos
from choreoscope.engine.jobs.videos import make_video
from choreoscope.engine.messages import ENGLISH

IMAGES = Path(__file__).parents[1] / "docs" / "images"
FPS, CORNER, BEZEL = 10, 14, 5
PHONE, FEEDBACK = (180, 240), (560, 420)
SECONDS = 12
"""How much of the feedback is shown, which keeps the file under 1.5 MB."""
OPENS_AT = -2.5
"""Seconds from the feedback's end. The loop opens on the correction, for a viewer that shows only the first frame."""
BALANCED_AT = 2.9
"""The second at which the teacher stands on one leg with both arms out."""


def read_frames(video: Path, size: tuple[int, int]) -> list[Image.Image]:
    """Return `FPS` pictures for each second of a video."""
    frames = list[Image.Image]()
    with av.open(video) as container:
        for frame in container.decode(video=0):
            if frame.time >= len(frames) / FPS:
                frames.append(frame.to_image().resize(size, Image.Resampling.LANCZOS))
    return frames


def paste_screen(page: Image.Image, picture: Image.Image, left: int, top: int, colour: str = PANEL) -> None:
    """Paste a picture with round corners, inside a frame."""
    edge = (left - BEZEL, top - BEZEL, left + picture.width + BEZEL - 1, top + picture.height + BEZEL - 1)
    ImageDraw.Draw(page).rounded_rectangle(edge, CORNER + BEZEL, colour)
    mask = Image.new("L", (4 * picture.width, 4 * picture.height))
    ImageDraw.Draw(mask).rounded_rectangle((0, 0, *mask.size), 4 * CORNER, 255)
    page.paste(picture, (left, top), mask.reduce(4))


def in_and_out(teacher: Path, student: Path, feedback: Path, lettering: Lettering) -> Iterator[Image.Image]:
    """Yield the frames of two phone videos beside the feedback that was made from them."""
    page = Image.new("RGB", (1100, 510), BACKDROP)
    for text, x, y, size, colour in (
        ("In: a phone video of each", 224, 36, 24, INK),
        ("Out: a video to send home", 792, 36, 24, INK),
        ("The teacher", 122, 412, 18, FAINT),
        ("A student", 326, 412, 18, FAINT),
        ("These dancers are synthetic", 224, 478, 14, FAINT),
        ("→", 464, 268, 52, HIGHLIGHT),
    ):
        lettering.write(page, text, x, y, size, colour, 420, bold=colour == INK)
    phones = {32: read_frames(teacher, PHONE), 236: read_frames(student, PHONE)}
    made = read_frames(feedback, FEEDBACK)[-SECONDS * FPS :]
    for number in range(len(made)):
        for left, frames in phones.items():
            paste_screen(page, frames[(number + round(BALANCED_AT * FPS)) % len(frames)], left, 148)
        paste_screen(page, made[number + round(OPENS_AT * FPS)], 512, 68)
        yield page.copy()


def filming(teacher: Path, lettering: Lettering) -> Image.Image:
    """Draw one moment as it looks from a good distance, from too near, and from too far."""
    width, height = size = (240, 320)
    good = read_frames(teacher, (2 * width, 2 * height))[round(BALANCED_AT * FPS)]
    near = good.crop((0.55 * width, 0.5 * height, 1.45 * width, 1.4 * height))
    far = Image.fromarray(np.pad(np.asarray(good), ((3 * height, 2 * height), (5 * width // 2,) * 2, (0, 0)), "edge"))
    page = Image.new("RGB", (3 * width + 120, height + 84), BACKDROP)
    shots = ((good, "Just right", "#4fd1a5"), (near, "Too near", "#ffb547"), (far, "Too far", "#ffb547"))
    for index, (picture, words, colour) in enumerate(shots):
        left = 28 + index * (width + 32)
        paste_screen(page, picture.resize(size, Image.Resampling.LANCZOS), left, 24, colour)
        lettering.write(page, words, left + width / 2, height + 56, 22, colour, width, bold=True)
    return page


def main() -> None:
    lettering = Lettering(fonts_folder(), ENGLISH)
    with tempfile.TemporaryDirectory() as scratch:
        teacher, student = (row.file for row in add_sample_videos(Studio(Path(scratch))))
        standard = make_template([load_take(teacher)], "Crane stance")
        (dancer,), _ = cast_recordings([student], standard, None)
        cast, feedback = Cast(standard.pack(), [replace(dancer, label="Student")]), Path(scratch, "feedback.mp4")
        make_video(cast, feedback, "feedback", (960, 720), fonts_folder())
        first, *rest = in_and_out(teacher, student, feedback, lettering)
        moving = IMAGES / "in-and-out.webp"
        first.save(moving, save_all=True, append_images=rest, duration=1000 // FPS, quality=55, kmin=0, kmax=0)
        filming(teacher, lettering).save(IMAGES / "filming.png", optimize=True)


if __name__ == "__main__":
    main()
