"""What goes home: for each student, one page that holds their video."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path

from ..batch import Notify, ignore, map_in_threads
from ..classroom.pages.student import PageVideo, student_page
from ..classroom.report import page_names
from ..classroom.results import (
    EVERYBODY,
    Selection,
    StudentResult,
    assess_class,
    by_student,
    class_videos,
    origin_of_results,
)
from ..classroom.verdict import why_set_apart
from ..classroom.videos import Video, VideoLog, frame_size
from ..compare.template import Template
from ..film.encoding import first_frame
from ..formats import ReadOptions
from ..formats.sheet import SheetRow
from ..ledger import Entry, Ledger
from ..messages import ENGLISH, Message
from ..progress import Progress, silent, subprogress
from ..storage import write_atomically
from ..studio.names import safe_name
from ..studio.origins import record_elsewhere, with_ids
from ..studio.overwriting import OutputFolder, require_free
from ..studio.review.marking import Marking
from ..studio.studio import Studio
from .takes import AUTOMATIC, as_row
from .videos import make_videos

VIDEOS_ALONE = "videos alone"
"""The folder beside the pages that has each video as an MP4 file, for apps that open no page."""
MOST_VIDEO_BYTES = 12 * 10**6
"""In one page. A page holds them a third larger, and so does e-mail, which often stops at 25 MB."""
FOR_A_PHONE = frame_size("portrait", "final")


@dataclass(frozen=True)
class Sending:
    """The page that is ready for each student, by their name, and why any take was left out."""

    pages: dict[str, Path]
    problems: dict[Path, str]


def prepare_sending(
    rows: Sequence[SheetRow],
    standards: Sequence[Template],
    out: Path,
    fonts: Path,
    language: str = ENGLISH,
    size: tuple[int, int] = FOR_A_PHONE,
    reading: ReadOptions = AUTOMATIC,
    progress: Progress = silent,
    *,
    chosen: Selection = EVERYBODY,
    marking: Marking | None = None,
    inputs: Sequence[Path] = (),
    overwrite: bool = False,
    note: Notify = ignore,
) -> Sending:
    """Write each student's page into `out`, with their videos in it. A video that is up to date is not made again."""
    recordings = [file for row in rows for file in row.files]
    rows = [with_ids(as_row(row, reading)) for row in rows]
    comparing = subprogress(progress, 0, 0.05)
    results, problems = assess_class(rows, standards, reading, None, comparing, chosen, marking, note)
    students = page_names(results)
    videos = dict(zip(by_student(results), class_videos(results, "feedback"), strict=True))
    pages = OutputFolder(out, "send", [*inputs, *recordings], overwrite, note)
    alone = OutputFolder(out / VIDEOS_ALONE, "videos", pages.inputs, overwrite, note)
    record_elsewhere(out, origin_of_results(results), recordings)
    _remove_outdated(pages, list(students), alone, list(videos.values()), size, language)

    rendering = subprogress(progress, 0.05, 0.95)
    outcomes = make_videos(list(videos.values()), alone.folder, size, fonts, language, True, note, rendering)
    made = {
        key: alone.folder / video.name
        for (key, video), each in zip(videos.items(), outcomes, strict=True)
        if not each.problem
    }
    for outcome in outcomes:
        outcome.value_or_note(note)
    notes, writing = {name: list[str]() for name in students}, threading.Lock()

    def write_page(name: str) -> None:
        takes = students[name]
        for *_, latest in by_student(takes).values():
            if reason := why_set_apart(latest.comparison):
                words = "{name}, {standard}: {reason}. Look at their page before you send it."
                notes[name].append(Message(words, name=latest.dancer, standard=latest.template.name, reason=reason))
        content = student_page(takes, language, videos=_page_videos(takes, made, notes[name].append))
        with writing:
            Ledger(out).add([Entry.of(name, pages.command, content, origin_of_results(takes))])
            write_atomically(out / name, content)

    map_in_threads(list(students), write_page, subprogress(progress, 0.95, 1), "Writing page")
    for message in chain(*notes.values()):
        note(message)
    return Sending({takes[-1].dancer: out / name for name, takes in students.items()}, problems)


def _remove_outdated(
    pages: OutputFolder,
    names: list[str],
    alone: OutputFolder,
    videos: list[Video],
    size: tuple[int, int],
    language: str,
) -> None:
    """Delete what an earlier run wrote and is no longer true, so that a run cut short leaves nothing wrong to send."""
    alone.require_free([each.name for each in videos])
    old = [pages.folder / name for name in pages.make_room(names)]
    own, log = alone.make_room([each.name for each in videos]), VideoLog(alone.folder)
    current = {each.name for each in videos if log.is_done(each.name, each.fingerprint(size, language))}
    old += [alone.folder / name for name in own - current]
    require_free(old, pages.inputs, overwrite=True)
    for path in old:
        path.unlink()
    log.forget_deleted()


def _page_videos(takes: list[StudentResult], made: dict[tuple[str, str], Path], note: Notify) -> dict[str, PageVideo]:
    """Read as many of a student's videos as a page can carry, the latest first."""
    videos, room = {}, MOST_VIDEO_BYTES
    for standard, dancer in dict.fromkeys((each.template.name, each.dancer) for each in reversed(takes)):
        if not (path := made.get((standard, dancer))):
            continue
        if (size := path.stat().st_size) <= room:
            videos[standard], room = PageVideo(path.name, path.read_bytes(), first_frame(path)), room - size
        else:
            videos[standard] = PageVideo(path.name)
            note(Message("{file} would make its page too large for e-mail. Send it separately.", file=path.name))
    return videos


def sending_folder(studio: Studio, chosen: Selection) -> Path:
    """Return where a studio keeps what goes home for one class and action."""
    return studio.outbox / safe_name(" - ".join(filter(None, (chosen.class_name, chosen.action))) or "everybody")


def send_from_studio(
    studio: Studio,
    chosen: Selection,
    fonts: Path,
    language: str,
    size: tuple[int, int],
    note: Notify = ignore,
    progress: Progress = silent,
) -> int:
    """Prepare what goes home for a studio's class, and count the pages."""
    rows, standards, out = studio.rows(), studio.library.templates(), sending_folder(studio, chosen)
    sending = prepare_sending(rows, standards, out, fonts, language, size, progress=progress, chosen=chosen, note=note)
    for problem in sending.problems.values():
        note(problem)
    return len(sending.pages)


def set_language(studio: Studio, dancer: str, language: str) -> None:
    """Choose the language of a student's page and videos. Empty is the teacher's."""
    with studio.editing() as rows:
        rows[:] = [replace(row, language=language) if row.dancer == dancer else row for row in rows]
