"""Pieces of work that the operators of several steps share."""

from collections.abc import Collection, Iterable, Iterator
from itertools import zip_longest

import bpy

from ....engine.batch import Outcome, Value, successes
from ....engine.compare.doubts import Doubt, find_doubts
from ....engine.compare.template import Place, Template
from ....engine.formats.sheet import SheetRow
from ....engine.jobs.comparing import compare_takes
from ....engine.jobs.groups import open_members
from ....engine.jobs.sample import add_starter_library
from ....engine.jobs.videos import prepare_footage
from ....engine.messages import Message
from ....engine.motion.take import Take
from ....engine.studio.names import name_key
from ...scene import stage
from ...scene.figure import Figure, dancers, find_figure, staged_template, standard_figure
from ...scene.footage import spare_folder, unprepared
from ...scene.staging import LONGEST_ROW, staging_of, update_staging
from ...scene.timeline import frame_rate
from . import listing, refreshing
from .task import STATUS, Steps, attempt_in_worker, in_worker
from .teams import judge_on_stage


def figure_results(
    scene: bpy.types.Scene, uids: Iterable[str], outcomes: Iterable[Outcome[Value]]
) -> Iterator[tuple[Figure, Value]]:
    """Pair each figure that is still on stage with its result, and note each problem for the user."""
    for uid, value in successes(uids, outcomes, STATUS.note):
        if figure := find_figure(scene, uid):
            yield figure, value


def prepare_staged_footage(scene: bpy.types.Scene) -> Steps:
    """Make the proxies that the footage on stage lacks."""
    if takes := [figure.packed("take") for figure in unprepared(scene)]:
        yield from in_worker(prepare_footage, takes, spare_folder())


def action_of(figure: Figure) -> str:
    """Return the action that a figure's take is listed under, if any."""
    return str(figure.labels.get("action", ""))


def asked_actions(scene: bpy.types.Scene) -> list[str]:
    """List the actions that the user has chosen to compare with the standard on stage."""
    return standard.labels.get("asked", []) if (standard := standard_figure(scene)) else []


def _to_be_scored(scene: bpy.types.Scene, template: Template) -> list[Figure]:
    """List the dancers of the staged standard's action, of none, or of one that the user has asked for."""
    served = set(map(name_key, ("", template.name, template.action, *asked_actions(scene))))
    return [figure for figure in dancers(scene) if name_key(action_of(figure)) in served]


def compare_with_staged_standard(scene: bpy.types.Scene, asked: Iterable[str] = ()) -> Steps:
    """Compare the dancers who have not been yet, and get any new footage ready to play.

    A take of another action than the standard's waits, unless that action is `asked` for now or was earlier.
    """
    if (standard := standard_figure(scene)) and (template := standard.template()):
        standard.labels |= {"asked": sorted({*asked_actions(scene), *asked})}
        yield from _compare_waiting(scene, template)
        if scene.frame_current == scene.frame_start and not bpy.app.background:
            # At the very start most dancers are still waiting, and so are grey.
            scene.frame_current += round(template.take.seconds / 2 * frame_rate(scene))
    yield from prepare_staged_footage(scene)  # Last, because comparing can turn a picture upright.


def _compare_waiting(scene: bpy.types.Scene, template: Template) -> Steps:
    if template.roles:
        yield from _judge_waiting_teams(scene, template)
    elif waiting := {f.uid: f.packed("take") for f in _to_be_scored(scene, template) if not f.has("comparison")}:
        starts = listing.music_starts(scene)
        outcomes = yield from in_worker(compare_takes, list(waiting.values()), template, list(map(starts.get, waiting)))
        for figure, (comparison, _) in figure_results(scene, waiting, outcomes):
            stage.keep_comparison(figure, comparison)
    if (standard := standard_figure(scene)) and not template.roles:
        others = (figure for figure in dancers(scene) if not stage.is_the_standard(figure, template))
        doubts = find_doubts(template, [each for figure in others if (each := figure.comparison())])
        standard.store("doubts", None, {"found": [[*place, differing, total] for place, differing, total in doubts]})


def _judge_waiting_teams(scene: bpy.types.Scene, template: Template) -> Steps:
    for group in dict.fromkeys(figure.group for figure in _to_be_scored(scene, template)):
        members = [figure for figure in dancers(scene) if figure.group == group]
        if members and not any(figure.has("comparison") for figure in members):
            yield from judge_on_stage(scene, members, template)


def staged_doubts(scene: bpy.types.Scene) -> list[Doubt]:
    """List the places at which most of the dancers on stage differ from its standard."""
    stored = standard.summary("doubts") if (standard := standard_figure(scene)) else None
    return [Doubt(Place(*each[:3]), *each[3:]) for each in stored["found"]] if stored else []


def show_new_dancers(scene: bpy.types.Scene, selected: str) -> Steps:
    """Compare any newcomers with the standard on stage, show everyone, and select one figure in the list."""
    yield from compare_with_staged_standard(scene)
    refreshing.update_scene(scene, focus="")
    if scene.frame_current > scene.frame_end:  # It was left there by a longer dance.
        scene.frame_current = (scene.frame_start + scene.frame_end) // 2
    if selected:
        listing.select_take(scene, figure=selected)


def _with_partners(key: str, rows: dict[str, SheetRow], staged: Collection[str] = ()) -> list[str]:
    """List the keys of everybody in a row's take, less those of the others who are `staged`."""
    label = rows[key].together if key in rows else ""
    return [k for k, row in rows.items() if row.together == label and (k == key or k not in staged)] if label else [key]


def put_on_stage(scene: bpy.types.Scene, keys: list[str], alone: bool = False) -> Steps:
    """Load takes from the studio, and show them. A team comes as one, unless each dancer is wanted `alone`."""
    studio, first = listing.studio_of(scene), ""
    rows, studio_uid = (studio.by_key(studio.rows()), studio.uid()) if keys else ({}, "")
    staged = {figure.source for figure in dancers(scene) if figure.studio == studio_uid}
    keys = keys if alone else list(dict.fromkeys(each for key in keys for each in _with_partners(key, rows, staged)))
    loaded: dict[str, Take | None] = {}
    for number, key in enumerate(keys, 1):
        row = rows.get(key) or SheetRow(studio.folder / key)
        if key not in loaded:
            team = [key] if alone else _with_partners(key, rows)
            with STATUS.working_on(row.file, number - 1, len(keys)):
                outcome = yield from attempt_in_worker(open_members, [rows.get(each, row) for each in team])
            loaded |= zip_longest(team, outcome.value_or_note(STATUS.note) or ())
        if take := loaded.pop(key):
            together = f"{studio_uid} {row.together}" if row.together and not alone else ""
            figure = stage.add_take(scene, take, row.dancer, together)
            figure.source, figure.studio, first = key, studio_uid, first or figure.uid
            figure.labels = {"take_id": row.take_id, "action": row.action, "role": row.role}
        yield number / len(keys), Message("Showing take {number} of {total}", number=number, total=len(keys))
    if len(dancers(scene)) > LONGEST_ROW >= len(dancers(scene)) - len(keys) and staging_of(scene).layout == "ROW":
        update_staging(scene, layout="GRID")
    if first and (template := staged_template(scene)) and not _to_be_scored(scene, template):
        stage.set_standard(scene, None)  # It is left over from another action.
    yield from show_new_dancers(scene, first)


def change_studio(scene: bpy.types.Scene, folder: str) -> None:
    """Take the last studio's takes and standard off the stage. Imported takes, which are nowhere else, stay."""
    listing.remove_figures(scene, (entry for entry in scene.choreoscope.takes if entry.key))
    stage.set_standard(scene, None)
    scene.choreoscope.studio = folder


def leave_sample_class(scene: bpy.types.Scene) -> Steps:
    """Go to the user's own studio, because the sample's folder is removed with the extension."""
    if listing.is_sample(scene):
        change_studio(scene, scene.choreoscope.own_studio)
    yield from in_worker(add_starter_library, listing.studio_of(scene))


def set_playing(playing: bool) -> None:
    """Start or stop the animation, where there is a window to show it."""
    if bpy.app.background or bpy.context.screen.is_animation_playing == playing:
        return
    if playing:
        bpy.ops.screen.animation_play()
    else:
        bpy.ops.screen.animation_cancel(restore_frame=False)
