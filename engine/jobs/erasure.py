"""Deleting a dancer, and what was made from their takes."""

import shutil
from dataclasses import dataclass
from pathlib import Path

from ..classroom.videos import VideoLog
from ..storage import PARTIAL
from ..studio.studio import Studio
from ..trials.withdrawal import withdraw


@dataclass(frozen=True)
class Erasure:
    takes: list[str]
    deleted: dict[Path, str]
    """Standards made from this dancer alone, and the models, videos and report that hold them, each in words."""
    to_rebuild: list[str]
    """Standards that average this dancer with others. They are kept, because they hold the teacher's own settings."""


def plan_erasure(studio: Studio, dancer: str) -> Erasure:
    """What was made before a dancer was renamed holds their old name, so their takes count as well as their name."""
    rows = [row for row in studio.rows() if row.dancer == dancer]
    keys = {studio.key(file) for row in rows for file in studio.files_of(row)}
    remaining = {row.dancer for row in studio.rows()} - {dancer}
    deleted, to_rebuild = {}, []
    for path, template in studio.library.contents()[0].items():
        theirs = [source.dancer == dancer or source.key in keys for source in template.sources]
        if theirs and all(theirs):
            deleted[path] = f"the standard {template.name}"
        elif any(theirs):
            to_rebuild.append(template.name)
    for model, words in ((studio.network, "the trained network"), (studio.roster, "the enrolled dancers")):
        if model.exists() and not set(studio.learned_from(model) or [dancer]) <= remaining | {""}:
            deleted[model] = words
    deleted |= {
        path: f"the video {path.name}"
        for path in VideoLog(studio.videos).showing({dancer, *(Path(key).name for key in keys)})
    }
    deleted |= {studio.report: "the class report"} if studio.report.exists() else {}
    return Erasure([studio.key(row.file) for row in rows], deleted, to_rebuild)


def erase_dancer(studio: Studio, dancer: str) -> Erasure:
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
