"""What goes to a team: one page with its video in it, and that video alone."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ..batch import Notify, ignore
from ..classroom.pages.student import PageVideo
from ..classroom.pages.team import team_page
from ..classroom.provenance import lesson_provenance
from ..classroom.team_video import FPS, TeamLesson, TeamVideo
from ..classroom.videos import MAX_VIDEO_SECONDS
from ..compare.template import Template
from ..errors import Refusal
from ..film.encoding import first_frame, soundtrack, write_video
from ..film.lettering import Lettering
from ..formats.sheet import SheetRow
from ..ledger import Entry, Ledger
from ..messages import ENGLISH, Message
from ..motion.group import Group
from ..progress import Progress, silent, with_progress
from ..storage import write_atomically
from ..studio.names import safe_name
from ..studio.origins import origin_of, record_elsewhere
from ..studio.overwriting import OutputFolder
from ..studio.review.feedback import apply_review
from ..studio.review.files import marking_for, review_of
from ..studio.review.team import review_cues
from ..studio.studio import Studio
from ..teams.result import TeamComparison
from .revising import required_row
from .sending import MOST_VIDEO_BYTES

PAGE, VIDEO = "team.html", "team.mp4"


def team_folder(studio: Studio, label: str) -> Path:
    """Return where a studio keeps the page and the video of the take whose rows have this `together`."""
    return studio.outbox / "teams" / safe_name(label)


def write_team_page(
    group: Group,
    result: TeamComparison,
    standard: Template | None,
    rows: Sequence[SheetRow],
    folder: OutputFolder,
    fonts: Path,
    language: str = ENGLISH,
    size: tuple[int, int] | None = None,
    note: Notify = ignore,
    progress: Progress = silent,
) -> Path:
    """Write a team's page, and with a `size` its video. `rows` are the members', and say whose takes these hold."""
    if size and group.seconds > MAX_VIDEO_SECONDS:
        words = "{file}: a video can show up to {limit} minutes of a take. Trim it."
        raise Refusal(words, file=group.name, limit=MAX_VIDEO_SECONDS // 60)
    title = standard.name if standard else rows[0].action or Message("Team")
    if standard and standard.is_synthetic:
        title = Message("{name} (against a synthetic standard)", name=title)
    feedback = [
        apply_review(review_of(row), found.corrections, group.seconds, found.seen)
        if (found := member.comparison)
        else apply_review(review_of(row), (), group.seconds)
        for row, member in zip(rows, result.members, strict=True)
    ]
    result = replace(result, cues=review_cues(result.cues, feedback))
    lesson = TeamLesson(title, group, result, feedback, marking_for(rows[0]), Lettering(fonts, language))
    origin, out, video = origin_of(rows, filter(None, [standard])), folder.folder, None
    # An earlier video must not stay beside a page that says something else.
    for name in folder.make_room([PAGE, VIDEO] if size else [PAGE]):
        (out / name).unlink(missing_ok=True)
    record_elsewhere(out, origin, [file for row in rows for file in row.files])
    if size:
        _write_video(TeamVideo(lesson, size), standard, out / VIDEO, size, progress)
        Ledger(out).add([Entry.of(VIDEO, folder.command, out / VIDEO, origin)])
        video = PageVideo(VIDEO)
        if (out / VIDEO).stat().st_size <= MOST_VIDEO_BYTES:
            video = PageVideo(VIDEO, (out / VIDEO).read_bytes(), first_frame(out / VIDEO))
        else:
            note(Message("{file} would make its page too large for e-mail. Send it separately.", file=VIDEO))
    made = lesson_provenance([(row, row.options()) for row in rows], [standard] if standard else [], lesson.marking)
    content = team_page(lesson, " · ".join(filter(None, (rows[0].class_name, rows[0].date))), made, language, video)
    Ledger(out).add([Entry.of(PAGE, folder.command, content, origin)])
    write_atomically(out / PAGE, content)
    return out / PAGE


def _write_video(
    video: TeamVideo, standard: Template | None, path: Path, size: tuple[int, int], progress: Progress
) -> None:
    counted = zip(with_progress(range(len(video)), progress, "Frame"), video.pictures(), strict=True)
    pictures = (picture for _, picture in counted)
    music = standard and standard.music
    write_video(path, pictures, size, FPS, soundtrack(music, video.sounds(), len(video) / FPS) if music else None)


def send_team(
    studio: Studio,
    take_ids: Sequence[str],
    group: Group,
    result: TeamComparison,
    standard: Template | None,
    fonts: Path,
    language: str,
    size: tuple[int, int],
    note: Notify = ignore,
    progress: Progress = silent,
) -> Path:
    """Write the page and the video of a team that is kept in a studio."""
    listed = studio.rows()
    rows = [required_row(studio, listed, take_id) for take_id in take_ids]
    folder = OutputFolder(team_folder(studio, rows[0].together), "team", note=note)
    return write_team_page(group, result, standard, rows, folder, fonts, language, size, note, progress)
