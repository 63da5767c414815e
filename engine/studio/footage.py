"""A studio's videos: copying them in, the files that lie beside them, and finding them again once they have moved."""

import datetime
import shutil
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from ..batch import attempt
from ..compare.template import Template
from ..errors import Refusal
from ..formats import ReadOptions, load_take
from ..formats.sheet import SheetRow
from ..formats.sheet.grid import is_present
from ..ledger import digest_of
from ..motion.damage import damage_notes
from ..motion.take import Take
from ..progress import Progress, silent
from ..storage import retry_while_held
from ..video.decoding import is_video, open_container, video_digest
from ..video.tracked import KEPT_SUFFIX, keep, kept_file, load_kept
from .locations import blank_location
from .memory import MEMORY
from .register import Register, stored_register

Places = Mapping[str, tuple[Path, str]]
"""For each digest that a video has had, where it is now and its present digest."""
_PROXY_SUFFIX = ".proxy"
_DATE_TAGS = ("com.apple.quicktime.creationdate", "creation_time")
_AUTOMATIC = ReadOptions()


def video_of(path: Path) -> Path | None:
    """Name the video whose kept tracking or proxy a file is, whether or not that video is still there."""
    stem = path.stem.rpartition(".")[0] if path.suffix == _PROXY_SUFFIX else path.stem
    is_companion = path.suffix in (KEPT_SUFFIX, _PROXY_SUFFIX) and is_video(Path(stem))
    return path.with_name(stem) if is_companion else None


def companions_of(video: Path) -> list[Path]:
    """List a video's kept tracking and proxies."""
    return sorted(path for path in video.parent.glob("*.*.*") if video_of(path) == video) if is_video(video) else []


def copy_video(source: Path, copy: Path) -> None:
    """Copy a video without the place where it was filmed, and with any tracking that has been kept."""
    with open_container(source):  # What is no video, or is too large, is refused before the wait.
        copy.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(source, copy)
    blank_location(copy)
    if parts := load_kept(source, video_digest(source)):
        keep(parts, copy, video_digest(copy))


def move_kept_tracking(old: Path, new: Path) -> None:
    """Let a video's kept tracking follow it to a new name."""
    if is_video(old) and is_present(kept_file(old)):
        retry_while_held(lambda: kept_file(old).replace(kept_file(new)))


def follow_renamed_videos(register: Register) -> None:
    """Move the tracking that a renamed video left behind, so that it is not tracked again."""
    for take in (each for each in register.takes.values() if each.listed and len(each.digests) > 1):
        present = {take.digests.get(key): register.folder / key for key in take.files if is_video(Path(key))}
        for key, digest in take.digests.items():
            if (new := present.get(digest)) and not is_present(register.folder / key) and is_present(new):
                move_kept_tracking(register.folder / key, new)


def date_filmed(video: Path) -> str:
    """Read the day from a video's own tag, as in 2026-09-14, or nothing. A clock that was never set gives nothing."""
    with open_container(video) as container:
        stamps = [container.metadata.get(tag, "") for tag in _DATE_TAGS]
    for stamp in stamps:
        with suppress(ValueError, OverflowError, OSError):
            if (when := datetime.datetime.fromisoformat(stamp)).year > 2000:
                return str((when.astimezone() if stamp.endswith("Z") else when).date())
    return ""


def load_row(row: SheetRow, reading: ReadOptions = _AUTOMATIC, progress: Progress = silent) -> Take:
    """Load a row's take. One that was trimmed or turned from a video keeps that video's footage and sound."""
    if row.problem:
        raise Refusal(row.problem)
    take = _load_once(row.file, options := row.options(reading), progress)
    if not (row.original and is_video(video := row.original)) or row.trim_start is None:
        return take
    whole = attempt(lambda: _load_once(video, replace(row.reading, clean=False), progress)).value
    if not (whole and (footage := whole.footage)):
        return take
    start = footage.start + row.trim_start + (options.start or 0)
    footage = replace(footage, start=start, mirrored=footage.mirrored != options.mirror)
    return replace(take, footage=footage.upright_for(take.times, take.positions)).with_notes(*damage_notes(whole.notes))


def _load_once(path: Path, options: ReadOptions, progress: Progress) -> Take:
    def key() -> tuple[object, ...]:
        if is_video(path):
            return path.absolute(), path.resolve(), options, video_digest(path)
        return path.name, options, digest_of(path)

    load = partial(load_take, path, options, progress)
    return MEMORY.recall(Take, key, load) if is_present(path) and path.is_file() else load()


def video_places(register: Register) -> Places:
    """Find a studio's videos by their contents."""
    places: dict[str, tuple[Path, str]] = {}
    for take in register.takes.values():
        for key in take.files if take.listed else ():
            if is_video(path := register.folder / key) and key in take.digests and is_present(path):
                places |= dict.fromkeys((*take.sources, take.digests[key]), (path.resolve(), take.digests[key]))
    return places


def relinked(take: Take, places: Places) -> Take:
    """Point a take's footage at a studio's copy of its video. Returns the same object if there is nothing to change."""
    if not (footage := take.footage) or not (place := places.get(footage.digest)):
        return take
    path, digest = str(place[0]), place[1]
    is_same = (path, digest) == (footage.path, footage.digest)
    return take if is_same else replace(take, footage=replace(footage, path=path, digest=digest))


def open_template(path: Path) -> Template:
    """Open a saved standard. One that is in a studio finds its video there, however the studio has been moved."""
    return with_studios_video(Template.unpack(path), path)


def with_studios_video(template: Template, path: Path) -> Template:
    """Point a standard at the video in the studio that its file is in. Returns the same object if it is there."""
    for folder in path.resolve().parents if template.take.footage else ():
        if register := stored_register(folder):
            take = relinked(template.take, video_places(register))
            return template if take is template.take else replace(template, take=take)
    return template
