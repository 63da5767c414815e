"""Making teaching videos, and the small copies of footage that play on stage."""

import threading
import time
from collections.abc import Generator, Sequence
from contextlib import closing
from dataclasses import replace
from itertools import chain
from pathlib import Path

from ..batch import Notify, Outcome, ignore, try_each_in_threads
from ..classroom.scripts import Performer, script
from ..classroom.videos import MAX_VIDEO_SECONDS, Cast, CastMember, Video, VideoLog, usual_frame_rate
from ..compare.result import Comparison
from ..compare.template import Template
from ..compare.upright import oriented_for
from ..errors import Refusal
from ..film.encoding import AMONG_OTHERS, FOR_SENDING, Patch, soundtrack, write_video
from ..film.lettering import Lettering
from ..film.page import shot_frames
from ..film.preview import Preview, draw_preview
from ..film.proxy import Proxy
from ..film.shots import Shot, Sound
from ..film.source import with_footage_at_hand
from ..messages import ENGLISH, Message, comma_list
from ..motion.take import Take
from ..network.assessment import Assessment
from ..progress import Progress, silent, time_left
from ..studio.review.marking import Marking
from ..studio.review.remarks import Review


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
    template = _open_standard(cast.standard, note)
    _write(*_script(cast, template, kind, note), template, out, size, Lettering(fonts, language), progress)


def _write(
    shots: Sequence[Shot],
    fps: int,
    template: Template | None,
    out: Path,
    size: tuple[int, int],
    lettering: Lettering,
    progress: Progress,
    **options: str,
) -> None:
    sounds, seconds = list[Sound](), 0.0
    for shot in shots:
        sounds += [each._replace(start=seconds + each.start, end=seconds + each.end) for each in shot.sounds]
        seconds += len(shot) / fps
    music = soundtrack(template.music, sounds, seconds) if template and template.music else None
    with closing(_frames(shots, size, fps, lettering, progress)) as frames:
        write_video(out, frames, size, fps, music, **FOR_SENDING, **options)


def preview_video(
    video: Video, size: tuple[int, int], fonts: Path, language: str, note: Notify = ignore, progress: Progress = silent
) -> Preview:
    """Draw a quick look at a video, from the shots that `make_video` would render."""
    shots, fps = _script(video.cast, _open_standard(video.cast.standard, note), video.kind, note)
    return draw_preview(shots, size, fps, Lettering(fonts, video.language or language), progress)


def _open_standard(packed: bytes | None, note: Notify) -> Template | None:
    template = Template.unpack(packed) if packed else None
    return template and replace(template, take=with_footage_at_hand(template.take, note))


def _script(cast: Cast, template: Template | None, kind: str, note: Notify) -> tuple[list[Shot], int]:
    """List a video's shots, with its frame rate."""
    dancers = [_performer(each, cast, note) for each in cast.dancers]
    takes = [*(each.take for each in dancers), *([template.take] if template else [])]
    if too_long := next((take for take in takes if take.seconds > MAX_VIDEO_SECONDS), None):
        words = "{file}: a video can show up to {limit} minutes of a take. Trim it."
        raise Refusal(words, file=too_long.name, limit=MAX_VIDEO_SECONDS // 60)
    fps = usual_frame_rate(takes[0].fps)
    return script(kind, dancers, template, fps), fps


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
) -> Generator[list[Patch], None, None]:
    total, began = sum(map(len, shots)), 0.0
    for done, frame in enumerate((each for shot in shots for each in shot_frames(shot, size, fps, lettering)), 1):
        began = began or time.monotonic()  # The first frame opens fonts and files, and says nothing of the rest.
        left = time_left(began, done / total)
        timed = Message("Frame {number} of {total}, {left}", number=done, total=total, left=left)
        progress(done / total, timed if done > fps / 2 else Message("Starting"))
        yield frame


def prepare_footage(
    takes: Sequence[bytes], spare: Path | None, note: Notify = ignore, progress: Progress = silent
) -> None:
    """Make the proxies of some packed takes' footage, and note each video that cannot be shown."""
    proxies = [Proxy(footage, spare) for packed in takes if (footage := Take.unpack(packed).footage)]
    # The standard is often on stage as a take too.
    proxies, began = list({each.places[0]: each for each in proxies}.values()), time.monotonic()

    def report(share: float, done: int) -> None:
        words = Message("Preparing {file} for the stage", file=Path(proxies[done].footage.path).name)
        progress(share, comma_list([words, time_left(began, share)]) if share else words)

    for outcome in try_each_in_threads(proxies, Proxy.make, report):
        outcome.value_or_note(note)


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
    log, logging, began = VideoLog(folder), threading.Lock(), time.monotonic()
    fingerprints = {each.name: each.fingerprint(size, language) for each in videos}
    missing = [each for each in videos if not log.is_done(each.name, fingerprints[each.name])]
    waiting = [each for each in missing if overwrite or not (folder / each.name).exists()]
    # Opened once, so that all the videos share what is drawn of them.
    standards = {packed: _open_standard(packed, note) for packed in {each.cast.standard for each in waiting}}
    notes = {each.name: list[str]() for each in waiting}

    def make(video: Video, progress: Progress) -> bool:
        template, lettering = standards[video.cast.standard], Lettering(fonts, video.language or language)
        shots, fps = _script(video.cast, template, video.kind, notes[video.name].append)
        _write(shots, fps, template, folder / video.name, size, lettering, progress, **AMONG_OTHERS)
        with logging:
            log.add(video.name, fingerprints[video.name], video.origin)
        return True

    def report(share: float, done: int) -> None:
        words, left = "Video {number} of {total}, {left}", time_left(began, share)
        timed = Message(words, number=done + 1, total=len(waiting), left=left)
        progress(share, timed if share else Message("Starting"))

    words = "{file}: a different video has this name. Allow replacing it, or move it away."
    outcomes: dict[str, Outcome[bool]] = {
        each.name: Outcome(problem=Message(words, file=each.name)) for each in missing
    }
    outcomes |= zip(notes, try_each_in_threads(waiting, make, report), strict=True)
    for message in chain(*notes.values()):
        note(message)
    return [outcomes.get(each.name, Outcome(False)) for each in videos]
