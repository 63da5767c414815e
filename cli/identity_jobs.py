"""Worker jobs for who is dancing, and what makes it theirs."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

from ..engine.compare.average import average_take
from ..engine.errors import Refusal
from ..engine.identity.signature import signature
from ..engine.jobs.styles import styles_of
from ..engine.progress import Progress, subprogress
from ..engine.studio.studio import Studio
from .jobs import Source, each, each_take, job, take_from, usable_takes


@job
def enrol_job(progress: Progress, folder: str) -> list[str]:
    from ..engine.identity.enrolment import enrol

    studio = Studio(Path(folder))
    loaded, problems = usable_takes([row for row in studio.rows() if row.dancer], subprogress(progress, 0, 0.3))
    roster = enrol([(row.dancer, take) for row, take in loaded], progress=subprogress(progress, 0.3, 1))
    studio.note_model(studio.roster, roster.dancers)
    roster.save(studio.roster)
    return problems


@job
def identify_job(progress: Progress, model: str, sources: list[Source]) -> list[Any]:
    from ..engine.identity.roster import Roster

    roster = Roster.load(Path(model))
    return each_take(sources, lambda take: asdict(roster.identify(take)), progress, "Identifying take")


@job
def signatures_job(progress: Progress, folder: str, subjects: list[dict[str, Any]]) -> list[Any]:
    """Each subject's `source` against the studio's other takes of its `action`. It has a `key` and a `dancer` too."""
    studio, actions = Studio(Path(folder)), {subject["action"] for subject in subjects}
    group, _ = usable_takes([row for row in studio.rows() if row.action in actions], subprogress(progress, 0, 0.3))

    def work(subject: dict[str, Any]) -> bytes:
        rest = [(r, t) for r, t in group if r.action == subject["action"] and studio.key(r.file) != subject["key"]]
        own = [take for row, take in rest if row.dancer == subject["dancer"] != ""]
        return signature(take_from(subject["source"]), [take for _, take in rest if take not in own], own).pack()

    return each(subjects, work, subprogress(progress, 0.3, 1), "Finding the signature of take")


@job
def style_job(progress: Progress, folder: str, key: str, by_dancer: bool) -> dict[str, Any]:
    """Who moves most like one take, or like its dancer: each with a take to stage. And everyone's place on the map."""
    studio = Studio(Path(folder))
    styles = styles_of(studio, progress)
    keys = [studio.key(row.file) for row in styles.rows]
    if key not in keys:
        raise Refusal(f"{Path(key).name}: this take cannot be analysed, so it has no style. Select another.")
    query, nearest = styles.rows[keys.index(key)], styles.nearest_takes(keys.index(key))
    names, dancers = styles.dancers()
    if by_dancer and query.dancer:
        takes = {row.dancer: row for row, _ in nearest}
        takes |= {row.dancer: row for row in styles.rows if row.action == query.action}
        nearest = [(takes[names[other]], likeness) for other, likeness in dancers.nearest(names.index(query.dancer))]
    found = [
        {"key": studio.key(row.file), "name": row.dancer or row.file.stem, "action": row.action, "likeness": likeness}
        for row, likeness in nearest
    ]
    return {"nearest": found, "map": dict(zip(names, dancers.map().tolist(), strict=True)), "problems": styles.problems}


@job
def average_job(progress: Progress, sources: list[Source], name: str) -> bytes:
    return average_take([take_from(source) for source in sources], name, progress=progress).pack()
