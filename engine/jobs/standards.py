"""Making standards from good takes, and opening saved ones."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import astuple, replace
from functools import partial
from pathlib import Path, PurePath

import numpy as np

from ..batch import Notify, attempt, ignore
from ..classroom.results import standard_for
from ..compare.anchoring import anchor_on_grades
from ..compare.comparison import compare
from ..compare.doubts import tracking_doubts
from ..compare.learning import make_template
from ..compare.music import placed_by_sound
from ..compare.template import SUFFIX, Beat, Music, Place, SourceTake, Template, read_music
from ..errors import Refusal
from ..formats import ReadOptions
from ..formats.sheet import SheetRow
from ..messages import Message
from ..motion.series import interpolate_gaps
from ..progress import Progress, silent, subprogress, with_progress
from ..storage import write_atomically
from ..studio.footage import open_template
from ..studio.library import Library
from ..studio.names import guess_labels
from ..studio.origins import register_imports, with_ids
from ..studio.overwriting import require_free
from ..studio.studio import Studio
from .takes import AUTOMATIC, LabelledTake, as_row, load_rows, note_worded_grades, open_take


def make_standard(
    takes: Sequence[LabelledTake],
    name: str = "",
    lead: int | None = None,
    phrases: Mapping[float, str] | None = None,
    reading: ReadOptions = AUTOMATIC,
    note: Notify = ignore,
    progress: Progress = silent,
) -> Template:
    """Average good takes into a standard that keeps the timing of take number `lead`, or of the most typical.

    `phrases` are names by their start, in seconds of the lead take.
    """
    opened = [open_take(t.ref, reading) for t in with_progress(takes, subprogress(progress, 0, 0.3), "Reading take")]
    ids = [t.take_id or ("" if isinstance(t.ref, bytes) else with_ids(as_row(t.ref, reading)).take_id) for t in takes]
    sources = [SourceTake(take.name, take_id=take_id) for take, take_id in zip(opened, ids, strict=True)]
    name = name or (opened[0].name if len(opened) == 1 else f"average of {len(opened)} takes")
    template = make_template(opened, name, sources, lead, subprogress(progress, 0.3, 1))
    for take in (each for each in opened if each.bodies > 1):
        words = (
            "{file}: it shows {count} people, and this standard has only one of them."
            " For a role for each, make a team standard."
        )
        note(Message(words, file=take.name, count=take.bodies))
    for message in (*template.take.notes, *tracking_doubts(template)):
        note(message)
    starts = {seconds - template.origin: phrase for seconds, phrase in (phrases or {}).items()}
    return replace(template, action=takes[0].action).with_phrases(starts)


def add_standard(
    studio: Studio,
    takes: Sequence[LabelledTake],
    name: str,
    lead: int | None,
    phrases: Mapping[float, str],
    overwrite: bool,
    note: Notify = ignore,
    progress: Progress = silent,
) -> Template:
    """Make a standard and add it to the library. It keeps the teacher's settings from the one that it overwrites."""
    template = make_standard(takes, name, lead, phrases, note=note, progress=progress)
    return keep_standard(studio, template, {each.take_id: each.dancer for each in takes if each.take_id}, overwrite)


def keep_standard(studio: Studio, template: Template, dancers: dict[str, str], overwrite: bool) -> Template:
    """Add a new standard to the library, given who danced each of its takes, by id."""
    if overwrite and (path := studio.library.find(template.name)) and not (old := Template.unpack(path)).is_synthetic:
        template = with_settings_of(old, template)
    register_imports(studio, dancers)
    studio.library.add(template, overwrite)
    return template


def with_settings_of(old: Template, new: Template) -> Template:
    """Carry what the teacher set in a standard over to its replacement, at the same moments of the dance."""
    moved = partial(np.interp, xp=old.take.times, fp=_same_moments(old, new))
    places = tuple(Place(part, float(moved(start)), float(moved(end))) for part, start, end in old.unjudged)
    new = replace(new, strictness=old.strictness, parts=old.parts, sides=old.sides)
    new = replace(new, beat=new.beat if _has_beat_as_heard(old) else old.beat, music=_music_after(old, new))
    new = replace(new, unjudged=places, action=new.action or old.action)
    if old.matches_grades:
        new = replace(new, leniency=old.leniency, matches_grades=True)
    phrases = (each._replace(start=float(moved(each.start)), end=float(moved(each.end))) for each in old.phrases)
    return replace(new, phrases=new.phrases or tuple(each for each in phrases if each.start < each.end))


def _has_beat_as_heard(template: Template) -> bool:
    """Say whether the teacher has left the beat, or the lack of one, alone. A dialog rounds what it shows."""
    beat, heard = template.beat, template.heard and template.heard.beat
    return bool(np.allclose(astuple(beat), astuple(heard), atol=1e-3)) if beat and heard else beat == heard


def _music_after(old: Template, new: Template) -> Music | None:
    """Keep music that the teacher chose, and none where they removed it. A video's own goes with its take."""
    if old.music and not old.music.from_video:
        return placed_by_sound(old.music, new)
    return None if old.heard and not old.music else new.music


def with_music(template: Template, path: Path, start: float | None = None, cut: float = 0.0) -> Template:
    """Give a standard a sound file, in which its recording starts after `start` seconds and it starts `cut` later.

    With no `start`, a standard that has its video's music is placed by that.
    """
    music = read_music(path, (start or 0.0) + cut)
    return replace(template, music=placed_by_sound(music, template) if start is None else music)


def with_beat(template: Template, tempo: float | None, first: float | None) -> Template:
    """Set the tempo and first beat that were given, in seconds of the lead's recording. A tempo of 0 is none."""
    heard = template.beat
    if not (tempo := heard.tempo if heard and tempo is None else tempo):
        return replace(template, beat=None)
    return replace(
        template, beat=Beat(tempo, heard.first if heard and first is None else (first or 0) - template.origin)
    )


def describe_music(template: Template) -> str:
    """Say that a standard has kept its video's music, if it has."""
    if not (template.music and template.music.from_video):
        return ""
    if template.beat:
        words = "{standard} keeps the music in its video, at {tempo:.0f} beats a minute."
        return Message(words, standard=template.name, tempo=template.beat.tempo)
    return Message("{standard} keeps the music in its video, which has no steady beat.", standard=template.name)


def _same_moments(old: Template, new: Template) -> np.ndarray:
    """Find the seconds into the new standard at each frame of the old: by alignment, or else in proportion."""
    aligned = (
        attempt(lambda: compare(old.take, new.role_templates[0])).value if len(old.take) != len(new.take) else None
    )
    if aligned and aligned.same_movement and (np.diff(moments := interpolate_gaps(aligned.moments)) >= 0).all():
        return np.r_[0, moments[1:-1], new.take.seconds]
    return np.linspace(0, new.take.seconds, len(old.take))


def anchor_standard(
    template: Template,
    rows: Sequence[SheetRow],
    full_marks: float,
    reading: ReadOptions = AUTOMATIC,
    note: Notify = ignore,
    progress: Progress = silent,
) -> Template:
    """Anchor a standard's scale on the rows that are graded, out of `full_marks`."""
    note_worded_grades(rows, note)
    graded = [row for row in rows if row.score is not None]
    if odd := [row for row in graded if not 0 <= (row.score or 0) <= full_marks > 0]:
        words = "{file}: its grade of {grade:g} is not from 0 to {limit:g}. Say what your grades are out of."
        raise Refusal(words, file=odd[0].file.name, grade=odd[0].score, limit=full_marks)
    loaded = load_rows(graded, reading, note, subprogress(progress, 0, 0.4))
    pairs = [(take, 100 * (row.score or 0) / full_marks) for row, take in loaded]
    return anchor_on_grades(template, pairs, subprogress(progress, 0.4, 1))


def anchor_in_studio(
    studio: Studio, template: Template, full_marks: float, note: Notify = ignore, progress: Progress = silent
) -> Template:
    """Anchor a standard on a studio's graded takes of its action."""
    rows = studio.rows()
    only_action = len({row.action for row in rows}) == 1
    own = [row for row in rows if standard_for(row, [template], only_action)]
    return anchor_standard(template, own, full_marks, note=note, progress=progress)


def is_saved_standard(path: Path) -> bool:
    """Tell a saved standard from a recording, by its name."""
    return path.suffix.lower() == SUFFIX


def open_standard(
    paths: Sequence[Path], note: Notify = ignore, progress: Progress = silent, name: str = ""
) -> Template:
    """Open one saved standard, or make one called `name` from recordings. The takes' reading settings never apply."""
    if not (saved := list(filter(is_saved_standard, paths))):
        return make_standard(list(map(LabelledTake, paths)), name, note=note, progress=progress)
    if len(paths) > 1:
        raise Refusal(
            "{file}: a saved standard stands alone. Give either it or recordings after --to.", file=saved[0].name
        )
    return open_template(saved[0])


def open_class_standards(
    paths: Sequence[Path], rows: Sequence[SheetRow], note: Notify, progress: Progress
) -> list[Template]:
    """Open saved standards and folders of them, and make one from the recordings of each action.

    A recording is of the action that the sheet lists for it, or that its name holds.
    """
    listed, actions = {row.file.resolve(): row.action for row in rows}, {row.action for row in rows} - {""}
    templates, recordings = [], defaultdict(list)
    for path in paths:
        if path.is_dir() and (saved := Library(path).templates()):
            templates += saved
        elif is_saved_standard(path):
            templates.append(open_template(path))
        else:
            action = listed.get(path.resolve()) or guess_labels(path, PurePath(path.name), list(actions)).action
            action = action if action in actions else next(iter(actions)) if len(actions) == 1 else "Standard"
            recordings[action].append(path)
    return templates + [open_standard(files, note, progress, name) for name, files in recordings.items()]


def export_standard(path: Path, destination: Path, overwrite: bool = False) -> None:
    """Write a copy for someone else, which does not say whose takes it was made from, or were left out of it."""
    require_free([destination], [path], overwrite)
    template = Template.unpack(path)
    take = replace(template.take, notes=(), footage=None)
    write_atomically(destination, replace(template, sources=(), take=take).pack())
