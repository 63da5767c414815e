"""Making standards from good takes, and opening saved ones."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path, PurePath

from ..batch import Notify, ignore
from ..classroom.results import standard_for
from ..compare.anchoring import anchor_on_grades
from ..compare.learning import make_template
from ..compare.template import SUFFIX, SourceTake, Template
from ..errors import Refusal
from ..formats import ReadOptions
from ..formats.sheet import SheetRow
from ..progress import Progress, silent, subprogress, with_progress
from ..studio.library import Library
from ..studio.names import guess_labels
from ..studio.studio import Studio
from .takes import AUTOMATIC, LabelledTake, load_rows, open_take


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
    sources = [SourceTake(take.name, labels.dancer, labels.key) for take, labels in zip(opened, takes, strict=True)]
    name = name or (opened[0].name if len(opened) == 1 else f"average of {len(opened)} takes")
    template = make_template(opened, name, sources, lead, subprogress(progress, 0.3, 1))
    for message in template.take.notes:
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
    if overwrite and (path := studio.library.find(name)) and not (old := Template.unpack(path)).is_synthetic:
        template = replace(template, strictness=old.strictness, parts=old.parts, sides=old.sides)
        template = replace(template, beat=old.beat, music=old.music)
        if not phrases:
            starts = {each.start * template.take.seconds / old.take.seconds: each.name for each in old.phrases}
            template = template.with_phrases(starts)
    studio.library.add(template, overwrite)
    return template


def anchor_standard(
    template: Template,
    rows: Sequence[SheetRow],
    full_marks: float,
    reading: ReadOptions = AUTOMATIC,
    note: Notify = ignore,
    progress: Progress = silent,
) -> Template:
    """Anchor a standard's scale on the rows that are graded, out of `full_marks`."""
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
    paths: Sequence[Path], reading: ReadOptions, note: Notify = ignore, progress: Progress = silent, name: str = ""
) -> Template:
    """Open one saved standard, or make one called `name` from recordings."""
    if not (saved := list(filter(is_saved_standard, paths))):
        # Mirroring, trimming and the choice of body are meant for the takes, not for their standard.
        reading = replace(reading, mirror=False, body=None, start=None, end=None)
        return make_standard([LabelledTake(path) for path in paths], name, None, None, reading, note, progress)
    if len(paths) > 1:
        raise Refusal(
            "{file}: a saved standard stands alone. Give either it or recordings after --to.", file=saved[0].name
        )
    return Template.unpack(saved[0])


def open_class_standards(
    paths: Sequence[Path], rows: Sequence[SheetRow], reading: ReadOptions, note: Notify, progress: Progress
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
            templates.append(Template.unpack(path))
        else:
            action = listed.get(path.resolve()) or guess_labels(path, PurePath(path.name), list(actions)).action
            action = action if action in actions else next(iter(actions)) if len(actions) == 1 else "Standard"
            recordings[action].append(path)
    return templates + [open_standard(files, reading, note, progress, name) for name, files in recordings.items()]
