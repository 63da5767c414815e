"""Deleting a dancer, and what was made from their takes."""

import shutil
from dataclasses import dataclass
from pathlib import Path

from ..classroom.videos import VideoLog
from ..messages import Message
from ..storage import PARTIAL
from ..studio.studio import Studio
from ..trials.withdrawal import withdraw


@dataclass(frozen=True)
class Erasure:
    """What deleting a dancer removes."""

    takes: list[str]
    deleted: dict[Path, str]
    """Standards made from this dancer alone, and the models, videos and report that hold them, each in words."""
    to_rebuild: list[str]
    """Standards that average this dancer with others. They are kept, because they hold the teacher's own settings."""


def plan_erasure(studio: Studio, dancer: str) -> Erasure:
    """Find what was made from a dancer, by their takes as well as by their name, which may since have changed."""
    rows = [row for row in studio.rows() if row.dancer == dancer]
    keys = {studio.key(file) for row in rows for file in studio.files_of(row)}
    remaining = {row.dancer for row in studio.rows()} - {dancer}
    deleted, to_rebuild = dict[Path, str](), []
    for path, template in studio.library.contents().items():
        from_dancer = [source.dancer == dancer or source.key in keys for source in template.sources]
        if from_dancer and all(from_dancer):
            deleted[path] = Message("the standard {name}", name=template.name)
        elif any(from_dancer):
            to_rebuild.append(template.name)
    for model, words in ((studio.network, "the trained network"), (studio.roster, "the enrolled dancers")):
        if model.exists() and not set(studio.learned_from(model) or [dancer]) <= remaining | {""}:
            deleted[model] = words
    for path in VideoLog(studio.videos).showing({dancer, *(Path(key).name for key in keys)}):
        deleted[path] = Message("the video {name}", name=path.name)
    if studio.report.exists():
        deleted[studio.report] = "the class report"
    return Erasure([studio.key(row.file) for row in rows], deleted, to_rebuild)


def erase_dancer(studio: Studio, dancer: str) -> Erasure:
    """Delete a dancer's takes and all that `plan_erasure` finds, and withdraw them from every trial."""
    plan = plan_erasure(studio, dancer)
    for path in plan.deleted:
        shutil.rmtree(path) if path.is_dir() else path.unlink(missing_ok=True)
    VideoLog(studio.videos).forget_deleted()
    for trial in studio.trials.glob("*/"):
        withdraw(trial, dancer)
    for unfinished in studio.folder.rglob(f"{PARTIAL}*"):
        unfinished.unlink(missing_ok=True)
    shutil.rmtree(studio.cache, ignore_errors=True)
    with studio.editing_facts() as facts:
        models = facts.get("learned_from", {})
        facts["learned_from"] = {
            model: dancers for model, dancers in models.items() if (studio.folder / model).exists()
        }
    studio.remove(plan.takes)
    return plan
