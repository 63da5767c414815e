"""Making file names from people's words, and reading labels from file names."""

import datetime
import re
import unicodedata
import zlib
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path, PurePath
from typing import Any

from ..formats.sheet import SheetRow
from ..formats.sheet.grid import is_present
from ..video.decoding import VIDEO_SUFFIXES
from .name_dates import NameDate, find_date

_RESERVED = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)
_COUNTER = re.compile(r"(take|try|rec|recording|v|lesson|week|day|class)?[\s-]*\(?\d*\)?", re.IGNORECASE)
_CAMERAS_NAME = re.compile(
    r"(?<![A-Za-z])(IMG|VID|PXL|MOV|MVI|DSCF?|DJI|GOPR|G[HX]|WIN|(WhatsApp )?[Vv]ideo|(mmexport|wx_camera))"
    r"[-_ ]?E?\d([-_. ]{0,2}(\d|(WA|at|Pro|TS|AM|PM)(?![a-z])))*"
)
"""What a phone calls a video, such as IMG_0042. It names nobody, and a class must not become one dancer called IMG."""
_STANDARD_WORDS = {"standard", "teacher", "reference"}
_LONGEST_BYTES = 120


def safe_name(text: str) -> str:
    """Make a file name that is legal on every system, and can never be a path."""
    name = re.sub(r'[\x00-\x1f<>:"/\\|?*#%{}]', "_", unicodedata.normalize("NFC", text))
    name = name.encode()[:_LONGEST_BYTES].decode(errors="ignore").strip(" .")
    return f"_{name}" if not name or _RESERVED.fullmatch(name) else name


class FreeNames:
    """Hands out paths in a folder that nothing has yet, even on a disk that ignores case and how accents are stored."""

    def __init__(self, folder: Path, reserved: Iterable[str] = ()) -> None:
        names = (*reserved, *(path.name for path in folder.glob("*")))
        self.folder, self._taken = folder, {unicodedata.normalize("NFC", name).casefold() for name in names}

    def claim(self, stem: str, suffix: str) -> Path:
        """Return a path of this name, with a number if need be."""
        stem, number = safe_name(stem), 1
        while (name := f"{stem} {number}{suffix}" if number > 1 else stem + suffix).casefold() in self._taken:
            number += 1
        self._taken.add(name.casefold())
        return self.folder / name


def free_path(folder: Path, stem: str, suffix: str) -> Path:
    """Find one path that nothing has yet."""
    return FreeNames(folder).claim(stem, suffix)


def distinct_names(texts: Sequence[str]) -> dict[str, str]:
    """Make a safe file name for each text. One that had to change is marked, so that two never become the same."""
    folded = Counter(text.casefold() for text in set(texts))
    return {
        text: text
        if safe_name(text) == text and folded[text.casefold()] == 1
        else f"{safe_name(text)} {zlib.crc32(text.encode()):08x}"
        for text in texts
    }


def name_key(text: str) -> str:
    """Keep only letters and digits, in one case, for telling whether two names are the same."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", text).casefold())) or text


def guess_labels(file: Path, within: PurePath, actions: Sequence[str]) -> SheetRow:
    """Read a file's name as dancer, then action. The folders of `within` supply what the name lacks, nearest first."""
    texts = [unicodedata.normalize("NFC", text) for text in (within.stem, *reversed(within.parent.parts))]
    written = datetime.date.fromtimestamp(file.stat().st_mtime) if is_present(file) else datetime.date.today()
    dates, is_video = [find_date(text, written) for text in texts], within.suffix.lower() in VIDEO_SUFFIXES
    row = _read_labels(file, texts, dates, actions, is_video)
    # May_2_wave is May's second take: without that word it would be nobody's.
    leads = any(found and text.startswith(found.words) for text, found in zip(texts, dates, strict=True))
    if not row.dancer or (leads and not row.action):
        dates = [None if found and found.may_be_a_name else found for found in dates]
        row = _read_labels(file, texts, dates, actions, is_video)
    return row


def _read_labels(
    file: Path, names: Sequence[str], dates: Sequence[NameDate | None], actions: Sequence[str], is_video: bool
) -> SheetRow:
    texts, date, action = [], "", ""
    for index, (text, found) in enumerate(zip(names, dates, strict=True)):
        text = _CAMERAS_NAME.sub("_", text) if is_video and not index else text
        if found:
            text, date = text.replace(f"({found.words})", "_").replace(found.words, "_"), date or found.date
        for known in () if action else sorted(actions, key=len, reverse=True):
            pattern = r"[\W_]*".join(map(re.escape, name_key(known)))
            if match := re.search(rf"(?<![a-z]){pattern}(?![a-z])", text, re.IGNORECASE):
                text, action = text.replace(match[0], "_"), known
                break
        texts.append(text)
    own, *folders = ([word.strip(" -,") for word in re.split(r"_|\s-\s", text)] for text in texts)
    named = [word for word in own if not _COUNTER.fullmatch(word)]
    outer = [word for words in folders for word in words if not _COUNTER.fullmatch(word) and word not in named]
    if own[0].isdecimal() and len(named) + bool(action) == 1 and not outer:
        named.insert(0, own[0])  # A number in the class, as in 01_wave.
    lacking = max(2 - bool(action) - len(named), 0)
    dancer, *rest = [*reversed(outer[:lacking]), *named] or [""]
    standard = any(word.casefold() in _STANDARD_WORDS for word in (*named, *outer))
    return SheetRow(file, dancer, action or re.sub(r"\s+\(?\d+\)?$", "", " ".join(rest)), date, standard)


def in_counting_order(path: PurePath) -> list[object]:
    """Make a sort key for files that puts take 9 before take 10."""
    return counting_key(path.name)


def counting_key(name: str) -> list[Any]:
    """Make a sort key that ignores case, and reads digits as numbers."""
    return [int(piece) if index % 2 else piece.casefold() for index, piece in enumerate(re.split(r"(\d+)", name))]
