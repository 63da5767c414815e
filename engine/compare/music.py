"""Gives a standard the music in its video, and places a student's video on a standard's music."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from ..batch import attempt
from ..messages import Message
from ..motion.take import Take
from ..video.decoding import video_digest
from ..video.matching import find_offsets, fingerprint
from ..video.sound import COPY_SUFFIX, FRAME_RATE, copy_sound, music_spectrogram, video_spectrogram
from ..video.tempo import find_beats, is_music
from .aligning.alignment import Alignment
from .poses import RATE
from .template import MUSIC_MARGIN, Beat, Heard, Music, Template

_LEAD_IN = 4.0
"""Seconds of a video's sound that are kept before and after the dance: a countdown's worth, and little of the talk."""
_MOST_HEARD, _AROUND = 60.0, 1.0
"""Seconds of a take that are matched, and how many before and after its dance."""
_MOST_LATE = 1.5
"""Seconds. Somebody who is further off than this throughout is dancing to another passage."""
_LONGEST_SEARCHED = 900.0


def has_music(take: Take) -> bool:
    """Say whether music plays during a take, in a video that is still there."""
    return (magnitudes := _spectrogram_of(take)) is not None and is_music(magnitudes)


def with_music_of(template: Template, lead: Take) -> Template:
    """Give a standard the music and beat that are heard during the take whose timing it keeps, if there are any."""
    if not lead.footage or lead.footage.sound is None:
        return template
    if (magnitudes := _spectrogram_of(lead)) is None:
        words = "{take}: its video has moved or changed, so {standard} has none of its music."
        return replace(template, take=template.take.with_notes(Message(words, take=lead.name, standard=template.name)))
    if not is_music(magnitudes):
        return template
    start, beats = lead.footage.start, find_beats(magnitudes)
    before = min(start, _LEAD_IN)
    content = copy_sound(Path(lead.footage.path), start - before, start + lead.seconds + _LEAD_IN)
    beat = Beat(round(beats.tempo, 2), round(beats.first, 3)) if beats else None
    # Not the video's name, which is often the dancer's.
    return replace(template, music=Music(f"music{COPY_SUFFIX}", content, before, True), beat=beat, heard=Heard(beat))


def _spectrogram_of(take: Take) -> np.ndarray | None:
    if not (footage := take.footage) or footage.sound is None:
        return None
    if attempt(lambda: video_digest(Path(footage.path))).value != footage.digest:
        return None
    return video_spectrogram(Path(footage.path), footage.start, footage.start + take.seconds)


def placed_by_sound(music: Music, template: Template) -> Music:
    """Find where a standard starts in a sound file, from its video's music. It stays as it is unless that matches."""
    if not (own := template.music) or not own.from_video:
        return music
    heard = fingerprint(music_spectrogram(own.content, own.start, own.start + min(template.take.seconds, _MOST_HEARD)))
    offsets = find_offsets(heard, fingerprint(music_spectrogram(music.content, 0, _LONGEST_SEARCHED)))
    nearest = min(offsets, key=lambda each: abs(each - music.start), default=music.start)
    return replace(music, start=round(float(nearest), 3))


def start_by_sound(take: Take, template: Template, alignment: Alignment) -> tuple[float | None, str]:
    """Return the seconds into the standard at which a take began, by its video's sound; or None, and perhaps why not.

    Where the music repeats itself, the place nearest to what was danced counts, so nobody is whole bars late.
    """
    if not (template.music and template.keeps_time and alignment.passes):
        return None, ""
    if not (footage := take.footage) or footage.sound is None:
        return None, ""
    begin, end = alignment.passes[0]
    frames = np.arange(begin, min(end, begin + round(_MOST_HEARD * RATE)))
    first, last = np.clip(footage.start + frames[[0, -1]] / RATE + (-_AROUND, _AROUND), 0, None) * FRAME_RATE
    # Only the music around that passage is searched, so that a long standard costs no more than a short one.
    moments = alignment.moments[frames] / RATE
    low, high = (round(each * FRAME_RATE) for each in (moments.min(), moments.max() + 2 * MUSIC_MARGIN))
    offsets = find_offsets(footage.sound[round(first) : round(last)], template.music_fingerprint[low:high])
    if not len(offsets):
        return None, Message("The standard's music was not heard in this video.")
    starts = offsets + (low - round(first)) / FRAME_RATE - MUSIC_MARGIN + footage.start
    lateness = starts - np.median((moments - frames / RATE)[: len(frames) // 3 + 1])
    if abs(late := lateness[nearest := np.abs(lateness).argmin()]) <= _MOST_LATE:
        return float(starts[nearest]), ""
    if late > 0:
        return None, Message("Danced {seconds:.1f} s later in the music than the standard is.", seconds=float(late))
    return None, Message("Danced {seconds:.1f} s earlier in the music than the standard is.", seconds=float(-late))
