"""Making teaching videos, and the small copies of footage that play on stage."""

import time
from collections.abc import Generator, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from ..batch import Notify, Outcome, attempt, ignore, try_each
from ..classroom.scripts import Performer, script
from ..classroom.videos import MAX_VIDEO_SECONDS, Cast, CastMember, Video, VideoLog, usual_frame_rate
from ..compare.result import Comparison
from ..compare.template import Template
from ..compare.upright import oriented_for
from ..errors import Refusal
from ..film.encoding import FOR_SENDING, soundtrack, write_video
from ..film.lettering import Lettering
from ..film.page import shot_frames
from ..film.preview import Preview, draw_preview
from ..film.proxy import Proxy
from ..film.shots import Shot, Sound
from ..film.source import with_footage_at_hand
from ..messages import ENGLISH, Message
from ..motion.take import Take
from ..network.assessment import Assessment
from ..progress import Progress, silent, subprogress, time_left
from ..studio.review.marking import Marking
from ..studio.review.remarks import Review

if TYPE_CHECKING:
    from PIL.Image import Image


def make_video(
    cast: Cast,
    out: Path,
    kind: str,
    size: tuple[int, int],
    fonts: Path,
    language: str = ENGLISH,
    note: Notify = ignore,
    progress: Progress = silent,
) -> None:
    """Write one of `KINDS` as an MP4 file. `fonts` is Blender's folder of them."""
    shots, fps, template = _script(cast, kind, note)
    sounds, seconds = list[Sound](), 0.0
    for shot in shots:
        sounds += [each._replace(start=seconds + each.start, end=seconds + each.end) for each in shot.sounds]
        seconds += len(shot) / fps
    music = soundtrack(template.music, sounds, seconds) if template and template.music else None
    with closing(_frames(shots, size, fps, Lettering(fonts, language), progress)) as frames:
        write_video(out, frames, size, fps, music, **FOR_SENDING)


def preview_video(
    video: Video, size: tuple[int, int], fonts: Path, language: str, note: Notify = ignore, progress: Progress = silent
) -> Preview:
    """Draw a quick look at a video, from the shots that `make_video` would render."""
    shots, fps, _ = _script(video.cast, video.kind, note)
    return draw_preview(shots, size, fps, Lettering(fonts, video.language or language), progress)


def _script(cast: Cast, kind: str, note: Notify) -> tuple[list[Shot], int, Template | None]:
    """List a video's shots, with its frame rate and its standard."""
    dancers = [_performer(each, cast, note) for each in cast.dancers]
    template = Template.unpack(cast.standard) if cast.standard else None
    template = template and replace(template, take=with_footage_at_hand(template.take, note))
    takes = [*(each.take for each in dancers), *([template.take] if template else [])]
    if too_long := next((take for take in takes if take.seconds > MAX_VIDEO_SECONDS), None):
        words = "{file}: a video can show up to {limit} minutes of a take. Trim it."
        raise Refusal(words, file=too_long.name, limit=MAX_VIDEO_SECONDS // 60)
    fps = usual_frame_rate(takes[0].fps)
    return script(kind, dancers, template, fps), fps, template


def _performer(member: CastMember, cast: Cast, note: Notify) -> Performer:
    comparison = Comparison.unpack(member.comparison) if member.comparison else None
    assessment = Assessment.unpack(member.assessment) if member.assessment else None
    take = with_footage_at_hand(Take.unpack(member.take), note)
    take = oriented_for(take, comparison) if comparison else take
    colouring = str(cast.staging.get("colouring", "DEVIATION"))
    review = Review.from_json(member.review) if member.review else Review()
    teachers = review, Marking.from_json(cast.marking) if cast.marking else Marking(), member.grade, member.note
    return Performer(member.label, take, comparison, assessment, member.group, colouring, *teachers)


def _frames(
    shots: Sequence[Shot], size: tuple[int, int], fps: float, lettering: Lettering, progress: Progress
) -> Generator["Image | None", None, None]:
    total, began = sum(map(len, shots)), time.monotonic()
    for done, frame in enumerate((each for shot in shots for each in shot_frames(shot, size, fps, lettering)), 1):
        left = time_left(began, done / total)
        progress(done / total, Message("Frame {number} of {total}, {left}", number=done, total=total, left=left))
        yield frame


def prepare_footage(
    takes: Sequence[bytes], spare: Path | None, note: Notify = ignore, progress: Progress = silent
) -> None:
    """Make the proxies of some packed takes' footage, and note each video that cannot be shown."""
    for index, packed in enumerate(takes):
        if footage := Take.unpack(packed).footage:
            report = subprogress(progress, index / len(takes), (index + 1) / len(takes))
            attempt(partial(Proxy(footage, spare).make, report)).value_or_note(note)


def make_videos(
    videos: Sequence[Video],
    folder: Path,
    size: tuple[int, int],
    fonts: Path,
    language: str,
    overwrite: bool,
    note: Notify = ignore,
    progress: Progress = silent,
) -> list[Outcome[bool]]:
    """Make the videos that the folder lacks. Each outcome says whether that video was made now."""
    log, began = VideoLog(folder), time.monotonic()
    fingerprints = {each.name: each.fingerprint(size, language) for each in videos}
    missing = [name for name, made_from in fingerprints.items() if not log.is_done(name, made_from)]
    waiting = [name for name in missing if overwrite or not (folder / name).exists()]

    def make(video: Video) -> bool:
        if video.name not in missing:
            return False
        if video.name not in waiting:
            raise Refusal(
                "{file}: a different video has this name. Allow replacing it, or move it away.", file=video.name
            )
        index, total = waiting.index(video.name), len(waiting)

        def report(share: float, text: str) -> None:
            left = time_left(began, whole := (index + share) / total)
            progress(whole, Message("Video {number} of {total}, {left}", number=index + 1, total=total, left=left))

        make_video(video.cast, folder / video.name, video.kind, size, fonts, video.language or language, note, report)
        log.add(video.name, fingerprints[video.name], video.origin)
        return True

    return try_each(videos, make)
