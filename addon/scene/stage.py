"""The stage as a whole. Add takes and results, then `arrange` makes the scene show them.

figure = add_take(scene, load_take(path))
set_standard(scene, template)
keep_comparison(figure, compare(figure.take(), template))
arrange(scene, layout="GHOST")
"""

from collections.abc import Collection
from typing import Any

import bpy

from ...engine.compare.result import Comparison, Correction
from ...engine.compare.template import Template
from ...engine.compare.upright import oriented_for
from ...engine.motion.cleaning import verdict
from ...engine.motion.planting import animate_planted
from ...engine.motion.take import FEWEST_ANALYSED_FRAMES, Take
from ...engine.network.assessment import Assessment
from ...engine.props import HOLDERS
from . import camera, timeline
from .body.nodes import FIRST_FRAME
from .character import update_stand_ins
from .colouring import update_colours
from .data import ensure_collection, remove_objects
from .figure import Figure, figures, find_figure, new_figure, staged_template
from .footage import MOST_BESIDE, screens_for
from .layout import place_figures
from .overlays.compose import draw_overlays
from .overlays.drawing import SCREEN_AXES, Drawing
from .overlays.screens import release_unused_movies
from .posing import clock_of, key_own_motion, update_ghost, update_pose
from .props.holding import give_prop, remove_dropped_props, update_props
from .spans import update_spans
from .staging import Staging, staging_of, update_staging

IS_SET_UP, _LOOPING = "choreoscope_begun", "choreoscope_looping"
_LOOP_MARGIN = 0.3
_OVERLAY = "furniture"
"""How saved files mark the objects that each `arrange` makes anew."""


def add_take(scene: bpy.types.Scene, take: Take, label: str = "", group: str = "") -> Figure:
    """Make a figure for a take. Figures with the same `group` keep their places to each other."""
    prepare_scene(scene, take)
    animation = animate_planted(take)
    figure = new_figure(scene, label or take.name, animation.rest, group)
    quality = verdict(take)
    summary = {"name": take.name, "seconds": take.seconds, "fps": take.fps, "layout": take.layout, "notes": take.notes}
    summary["video"] = take.footage is not None
    analysable = len(take) >= FEWEST_ANALYSED_FRAMES
    figure.store(
        "take",
        take,
        summary | {"bodies": take.bodies, "analysable": analysable, "keep": quality.keep, "verdict": quality.text},
    )
    key_own_motion(figure, take, animation, timeline.frame_rate(scene))
    return figure


def prepare_scene(scene: bpy.types.Scene, take: Take, imported: Collection[bpy.types.Object] = ()) -> None:
    """Set a scene up for its first take, which may have been made from these `imported` objects."""
    if scene.get(IS_SET_UP):
        return
    has_strips = scene.sequence_editor and scene.sequence_editor.strips
    if not has_strips and not any(each.users for each in bpy.data.actions):
        timeline.adopt_frame_rate(scene, take.fps)
    camera.set_up_scene(scene, imported)
    camera.show_colours(scene)
    scene[IS_SET_UP] = True


def set_standard(scene: bpy.types.Scene, template: Template | None) -> None:
    """Replace the standard on stage, and drop the comparisons with the old one."""
    for figure in figures(scene):
        if figure.is_standard:
            figure.remove()
        else:
            figure.role = None
            for name in ("comparison", "team"):
                figure.store(name, None)
    if template:
        first = add_take(scene, template.take, template.name)
        first.store("template", template, {"name": template.name})
        roles = zip(template.partners, template.roles[1:], strict=True)
        partners = [add_take(scene, take, role, first.group) for take, role in roles]
        for partner in partners:
            partner.is_partner = True
        if 1 + len(partners) in HOLDERS.get(template.prop, ()):
            give_prop([first, *partners], template.prop)


def revise_standard(scene: bpy.types.Scene, template: Template) -> None:
    """Give the standard on stage new phrases or a new beat, and drop the comparisons with it. Its figure stays."""
    for figure in figures(scene):
        if figure.is_standard:
            figure.store("template", template, figure.summary("template"))
            figure.store("doubts", None)
        elif figure.has("comparison"):
            figure.store("comparison", None)


def keep_comparison(figure: Figure, comparison: Comparison) -> None:
    """Store a comparison on its figure, for `arrange` to show. A take that was judged upright is stood up."""
    if comparison.stood_up:
        quality = verdict(take := oriented_for(figure.take(), comparison))
        figure.store("take", take, figure.summary("take") | {"keep": quality.keep, "verdict": quality.text})
        key_own_motion(figure, take, animate_planted(take), figure.own_fps)
        figure.pose_stamp = ""
    figure.store("comparison", comparison, comparison.to_record())


def keep_assessment(figure: Figure, assessment: Assessment) -> None:
    """Store the network's assessment on its figure, for `arrange` to show."""
    weights = {"parts": assessment.parts, "hyperedges": assessment.hyperedges}
    figure.store("assessment", assessment, assessment.summary() | weights)


def arrange(scene: bpy.types.Scene, move_view: bool = True, **changes: Any) -> None:
    """Bring the scene up to date, after making any `changes` to its `Staging`. Only what differs is keyed again."""
    staging, fps, everyone = update_staging(scene, **changes), timeline.frame_rate(scene), figures(scene)
    if (staging.focus or staging.part or scene.get(_LOOPING)) and not find_figure(scene, staging.focus):
        staging = update_staging(scene, focus="", part="", caption="")
        scene.use_preview_range = not scene.pop(_LOOPING, False) and scene.use_preview_range
    collection = ensure_collection(scene, "Stage")
    remove_objects(item for item in collection.objects if item.get("choreoscope") == _OVERLAY)
    users_objects = set(collection.objects)
    template = staged_template(scene)
    timeline.play_music(scene, template.music if template else None, staging.speed)
    remove_dropped_props(scene)
    shown = _update_figures(everyone, template, staging, fps)
    _mark_phrases(scene, shown, template, staging)
    update_spans(scene, shown, template, staging)
    if shown:
        timeline.set_last_frame(scene, max(figure.last_frame for figure in shown))
        screens = screens_for(shown, staging)
        beside = {figure: each.aspect for figure, each in screens.items() if each and len(shown) <= MOST_BESIDE}
        spots = place_figures(shown, staging, camera.room_aspect(scene), beside)
        depth = max(float((spot.floor @ SCREEN_AXES)[:, 2].max()) for spot in spots) + 1.5
        box = draw_overlays(scene, Drawing(collection, depth), spots, template, screens)
        camera.fit_camera(scene, box, depth, move_view)
    update_stand_ins(everyone, shown, staging, fps)
    update_props(scene, shown, staging, fps)
    for item in set(collection.objects) - users_objects:
        item["choreoscope"] = _OVERLAY
    release_unused_movies()


def _update_figures(everyone: list[Figure], template: Template | None, staging: Staging, fps: float) -> list[Figure]:
    """Pose and colour the figures that are to be seen, hide the rest, and return those shown."""
    has_ghost = staging.ghosts and any(figure.has("comparison") for figure in everyone)
    # Two teams side by side would be too small to see, so a judged one has the stage to itself.
    no_standard = has_ghost or any(figure.has("team") for figure in everyone)
    shown = [f for f in everyone if (f.uid == staging.focus if staging.focus else not (no_standard and f.is_standard))]
    if template and not (no_standard or staging.focus):
        shown = [f for f in shown if f.uid == staging.active or not is_the_standard(f, template)]
    for figure in everyone:
        if figure in shown or not figure.pose_stamp:
            update_pose(figure, staging, fps)
            update_colours(figure, staging, fps)
        update_ghost(figure, template if staging.ghosts and figure in shown else None, staging, fps)
        if figure.rig.hide_viewport and figure in shown:
            figure.rig.update_tag(refresh={"TIME"})  # Blender does not animate what is hidden, nor catch up unasked.
        for item in (figure.rig, figure.body):
            item.hide_viewport = item.hide_render = figure not in shown
    return shown


def is_the_standard(figure: Figure, template: Template) -> bool:
    """Say whether a dancer's take is the only one behind a standard, so that showing both would show it twice."""
    sources = [source.take_id for source in template.sources]
    return figure.has("comparison") and sources == [figure.labels.get("take_id") or None]


def _mark_phrases(scene: bpy.types.Scene, shown: list[Figure], template: Template | None, staging: Staging) -> None:
    """Mark the timeline with the actions found in the active take, or else with the standard's phrases."""
    fps = timeline.frame_rate(scene)
    figure = next((each for each in shown if each.uid == staging.active), None)
    if figure and (search := figure.summary("search")):
        clock = clock_of(figure, staging, fps)
        markers = [(clock.frame(each["start"]), each["standard"]) for each in search["found"]]
    else:
        phrases = template.phrases if template else ()
        markers = [(FIRST_FRAME + round(phrase.start * fps / staging.speed), phrase.name) for phrase in phrases]
    timeline.show_markers(scene, markers)


def correction_staging(figure: Figure, correction: Correction) -> dict[str, Any]:
    """Return the changes to a `Staging` that show one dancer alone, from the side that shows a correction best."""
    return _solo(figure, correction.caption, correction.view, correction.part if correction.kind == "shape" else "")


def _solo(figure: Figure, caption: str, view: float, part: str = "") -> dict[str, Any]:
    changes = {"focus": figure.uid, "active": figure.uid, "part": part, "focus_view": view, "caption": caption}
    # In step with the standard, a fault of timing could not be seen.
    return changes if part else changes | {"aligned": False}


def focus_on(scene: bpy.types.Scene, figure: Figure, correction: Correction) -> None:
    """Show a correction, and loop its moment."""
    arrange(scene, **correction_staging(figure, correction))
    loop(scene, figure, correction.start, correction.end)


def focus_on_span(
    scene: bpy.types.Scene, figure: Figure, start: float, end: float, caption: str, view: float, part: str = ""
) -> None:
    """Show one dancer alone from `view` degrees round, with any `part` ringed, and loop those seconds of their take."""
    arrange(scene, **_solo(figure, caption, view, part))
    loop(scene, figure, start, end)


def loop(scene: bpy.types.Scene, figure: Figure, start: float, end: float) -> None:
    """Loop some seconds of a figure's take, until the stage is next arranged with no focus."""
    clock = clock_of(figure, staging_of(scene), timeline.frame_rate(scene))
    timeline.loop(scene, clock.frame(start - _LOOP_MARGIN), clock.frame(end + _LOOP_MARGIN))
    scene[_LOOPING] = True


def end_focus(scene: bpy.types.Scene) -> None:
    """Stop looping, and bring everyone back."""
    arrange(scene, focus="")
