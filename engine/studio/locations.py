"""Blanks the place that a phone writes into a video, and leaves every picture and sound as it is."""

import mmap
import re
import struct
from collections.abc import Iterator
from pathlib import Path

from ..video.decoding import open_container

_TAG_BOXES, _PARENT_BOXES = (b"udta", b"meta", b"uuid"), (b"moov", b"trak")
_PLACE = re.compile(rb"\xa9xyz|loci|(?i:location)|GPS(Lat|Coord)")


def blank_location(video: Path) -> None:
    """Overwrite a video's location tags in place. Use it only on a copy. One that has none is left as it is."""
    with open_container(video) as container:
        tags = [each for owner in (container, *container.streams) for each in owner.metadata.items()]
        places = [value.encode() for key, value in tags if "location" in key.lower() and value.strip()]
        has_boxes = "mov" in container.format.name
    with video.open("r+b") as file, mmap.mmap(file.fileno(), 0) as content:
        for kind, start, end in list(_tag_boxes(content, 0, len(content), 2)) if has_boxes else ():
            if _PLACE.search(content, start, end):
                content[kind : kind + 4], content[start:end] = b"free", bytes(end - start)
        for place in () if has_boxes else places:
            # A short value, such as an accuracy, could also occur in a picture, and tells nobody anything.
            if len(place) > 8:
                for start, end in [found.span() for found in re.finditer(re.escape(place), content)]:
                    content[start:end] = b" " * len(place)


def _tag_boxes(content: mmap.mmap, at: int, end: int, depth: int) -> Iterator[tuple[int, int, int]]:
    """Yield where each MP4 box of tags has its type, and where its contents start and end."""
    while at + 16 <= end:
        size, kind, long_size = struct.unpack_from(">I4sQ", content, at)
        start, stop = (at + 16, at + long_size) if size == 1 else (at + 8, at + size if size else end)
        if not start <= stop <= end:
            return
        if kind in _TAG_BOXES:
            yield at + 4, start, stop
        elif kind in _PARENT_BOXES and depth:
            yield from _tag_boxes(content, start, stop, depth - 1)
        at = stop
