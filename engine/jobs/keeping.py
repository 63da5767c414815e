"""Keeping an imported take in a studio. One that was tracked in a video is kept as that video."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from ..batch import Notify, ignore
from ..film.source import is_at_hand
from ..formats import ReadOptions, load_take, load_takes
from ..formats.sheet import SheetRow
from ..formats.writing import write_take
from ..ledger import Origin
from ..messages import Message
from ..motion.footage import Footage
from ..motion.take import Take
from ..progress import Progress, silent
from ..storage import retry_while_held
from ..studio.footage import companions_of, copy_video, date_filmed, move_kept_tracking, video_places
from ..studio.names import guess_labels
from ..studio.origins import record_elsewhere
from ..studio.register import FOOTAGE_ID
from ..studio.studio import Studio, delete
from .intake import known_actions, record_sources, scratch_path
from .revising import keep_copy, required_row


def keep_take(
    studio: Studio, take: Take, row: SheetRow, note: Notify = ignore, progress: Progress = silent
) -> SheetRow:
    """Store a take as it now is, under `row`'s labels, so that it reads back the same.

    Labels that are blank are read from its name, if that gives a dancer and an action.
    """
    row = _with_named_labels(studio, take, row)
    if take.footage and (kept := _keep_video(studio, take, take.footage, row, progress)):
        return kept
    if take.footage:
        note(Message("{file}: its video has been moved or changed, so only its movement is kept.", file=take.name))
    with studio.editing() as rows:
        path = studio.recording_names(rows).claim(take.name, ".csv")
        write_take(take, path)
        rows.append(replace(row, file=path, reading=ReadOptions(clean=take.cleaned)))
    return rows[-1]


def _with_named_labels(studio: Studio, take: Take, row: SheetRow) -> SheetRow:
    name = Path(take.name + (Path(take.footage.path).suffix if take.footage else ".csv"))
    guess = guess_labels(name, name, known_actions(studio, studio.rows()))
    row = replace(row, date=row.date or guess.date)
    if not (guess.dancer and guess.action):
        return row
    row = replace(row, action=row.action or guess.action)
    # Where several people were seen, the name does not say which of them this is.
    is_theirs = not row.dancer and take.bodies == 1
    return replace(row, dancer=guess.dancer, standard=row.standard or guess.standard) if is_theirs else row


def _keep_video(studio: Studio, take: Take, footage: Footage, row: SheetRow, progress: Progress) -> SheetRow | None:
    """List a take under the studio's copy of its video. Returns None if that video is no longer to be had."""
    source, held = Path(footage.path), video_places(studio.register()).get(footage.digest)
    if not held and not is_at_hand(footage):
        return None
    scratch = scratch_path(studio, source)
    try:
        if not held:
            progress(0, Message("Copying"))
            copy_video(source, scratch)
        video = held[0] if held else scratch
        if not (reading := _reading_of(take, footage, video, progress)):
            return None
        whole, date = load_take(video, reading), row.date or date_filmed(held[0] if held else source)
        with studio.editing() as rows:
            if not held:
                place = studio.recording_names(rows).claim(source.stem, source.suffix)
                move_kept_tracking(scratch, video := retry_while_held(lambda: scratch.rename(place)))
            file = next((each for other in rows for each in other.files if each.resolve() == video), video)
            rows.append(replace(row, file=file, date=date, reading=reading))
    finally:
        delete(scratch.parent)
    take_id = rows[-1].take_id
    record_sources(studio, {file: footage.digest})
    for path in companions_of(source):  # They hold everybody in the video, as a standard's footage does.
        record_elsewhere(path, Origin(standards=[[FOOTAGE_ID + footage.digest]]), [file])
    if len(whole) != len(take) or not np.allclose(whole.positions, take.positions, atol=1e-4, equal_nan=True):
        assert whole.footage
        keep_copy(studio, take_id, take, "changed", footage.start - whole.footage.start)
    return required_row(studio, studio.rows(), take_id)


def _reading_of(take: Take, footage: Footage, video: Path, progress: Progress) -> ReadOptions | None:
    """Work out how a video is read to give this take, by where its dancer is in the picture."""
    people = load_takes(video, ReadOptions(clean=False), progress)
    for body, each in enumerate(people, 1):
        assert each.footage
        found = each.footage.turned(footage.turns - each.footage.turns).points
        if found.shape == footage.points.shape and np.allclose(found, footage.points, atol=0.01, equal_nan=True):
            return ReadOptions(mirror=footage.mirrored, clean=take.cleaned, body=body if len(people) > 1 else None)
    return None
