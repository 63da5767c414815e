"""Recording and practising. The worker reads the sensor and writes the take, and these show what it sends."""

from collections.abc import Generator
from dataclasses import replace
from pathlib import Path
from typing import Any

import bpy

from ...engine.compare.result import Comparison
from ...engine.compare.template import Template
from ...engine.errors import Refusal
from ...engine.motion.take import Take
from ..language import translated
from ..scene import live, stage
from ..scene.figure import Figure, find_figure, standard_figure
from ..scene.live_music import LiveMusic
from . import capture_settings as chosen
from . import listing
from .capture_settings import settings_of
from .comparing import start_playing
from .takes import leave_sample_class, put_on_stage
from .task import STATUS, Job, Steps, Task

_FRAME_SECONDS = 1 / 30
_OVERRUN = 2.0
"""Seconds recorded after the standard's end, for a dancer who is late."""


def _stop_file() -> Path:
    return Path(bpy.app.tempdir) / "choreoscope-stop"


def is_dancing() -> bool:
    return bool(STATUS.task) and "live" in STATUS.extra


def latest_figure(scene: bpy.types.Scene) -> Figure | None:
    return find_figure(scene, settings_of(scene).latest)


def _template(scene: bpy.types.Scene, entry: Any) -> Template:
    return Template.unpack(listing.studio_of(scene).library.folder / entry.file)


class Live(Task):
    _music: LiveMusic | None = None

    def execute(self, context: bpy.types.Context) -> set[str]:
        outcome = super().execute(context)
        if self._timer:
            context.window_manager.event_timer_remove(self._timer)
            self._timer = context.window_manager.event_timer_add(_FRAME_SECONDS, window=context.window)
        return outcome

    def load_music(self, template: Template | None) -> float | None:
        """Gives the seconds into it at which the dance starts. A take goes ahead without music that cannot play."""
        self._music = None
        try:
            self._music = LiveMusic(template.music) if template and template.music else None
        except Refusal as refusal:
            STATUS.problems.append(str(refusal))
        return self._music.start if self._music else None

    def dance(
        self, scene: bpy.types.Scene, job: str, names: tuple[str, str], **arguments: Any
    ) -> Generator[Job, Any, Any]:
        """One take on the live stage. `names` go under the dancer and the standard."""
        if bpy.context.screen and bpy.context.screen.is_animation_playing:
            bpy.ops.screen.animation_cancel(restore_frame=False)
        if figure := latest_figure(scene):  # It makes way, or a lesson would end with a hundred takes on stage.
            figure.remove()
            listing.refresh(scene)
        _stop_file().unlink(missing_ok=True)
        try:
            live.open_stage(scene, *names)
            STATUS.extra, STATUS.text = {"live": None}, "Getting ready"
            return (yield Job(job, countdown=settings_of(scene).countdown, stop=_stop_file(), **arguments))
        finally:
            STATUS.extra = {}
            if self._music:
                self._music.stop()
            # Undo may have replaced `scene` by now.
            for each in filter(live.parts_of, bpy.data.scenes):
                live.close_stage(each)
                stage.arrange(each)

    def heading(self, seconds: float) -> str:
        """Above the dancer, once the countdown is over."""
        return translated(f"Recording: {int(seconds)} s")

    def _work(self) -> set[str] | None:
        outcome = super()._work()
        if is_dancing():
            picture = STATUS.extra["live"]
            counting = picture and picture["zero"] is not None
            if counting and self._music:
                self._music.follow(picture["zero"])
            begun = counting and picture["seconds"] >= 0
            heading = self.heading(picture["seconds"]) if begun else translated(STATUS.text)
            live.show(bpy.context.scene, heading, picture)
        return outcome


class CHOREOSCOPE_OT_record(Live, bpy.types.Operator):
    """Count down, then record a take into your studio under this dancer's name"""

    bl_idname, bl_label = "choreoscope.record", "Record"

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str:
        named = settings_of(context.scene).dancer.strip()
        return chosen.needs_source(context.scene) or ("" if named else "Type the dancer's name")

    def steps(self, scene: bpy.types.Scene) -> Steps:
        settings, replay = settings_of(scene), chosen.replay_of(scene)
        settings.dancer, settings.action = settings.dancer.strip(), chosen.action_of(scene)
        yield from leave_sample_class(scene)
        listing.refresh(scene)
        while (yield from self._one_take(scene, replay)) and settings.in_a_row:
            if chosen.takes_done(scene) >= settings.takes_each:
                break
        figure = latest_figure(scene)
        if chosen.takes_done(scene) == settings.takes_each and figure and figure.summary("take")["keep"]:
            settings.dancer = chosen.who_is_next(scene) or settings.dancer

    def _one_take(self, scene: bpy.types.Scene, replay: bytes | str | None) -> Generator[Any, Any, bool]:
        """Whether it ran to its end, and is worth keeping."""
        settings, entry = settings_of(scene), chosen.own_standard(scene)
        template = _template(scene, entry) if entry else None
        music_start = self.load_music(template)
        outcome = yield from self.dance(
            scene,
            "record",
            (f"{settings.dancer}, take {chosen.takes_done(scene) + 1}", ""),
            folder=listing.studio_of(scene).folder,
            labels={"dancer": settings.dancer, "action": settings.action, "date": chosen.today()},
            replay=replay,
            seconds=settings.seconds or (template.take.seconds + _OVERRUN if template else 0),
            music_start=music_start,
        )
        STATUS.problems += filter(None, [outcome["problem"]])
        if not outcome["key"]:
            return False
        listing.refresh(scene)
        scene.choreoscope.action = settings.action
        yield from put_on_stage(scene, [outcome["key"]])
        settings.latest = next(entry.figure for entry in scene.choreoscope.takes if entry.key == outcome["key"])
        figure = latest_figure(scene)
        return bool(figure and figure.summary("take")["keep"] and not (outcome["stopped"] or outcome["problem"]))


class CHOREOSCOPE_OT_practise(Live, bpy.types.Operator):
    """Dance with the standard as in a mirror, coloured where you differ, then see your corrections. Nothing is saved"""

    bl_idname, bl_label = "choreoscope.practise", "Practise"

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str:
        has_standard = chosen.standard_of(context.scene)
        return chosen.needs_source(context.scene) or ("" if has_standard else "Choose an action that has a standard")

    def heading(self, seconds: float) -> str:
        return self._standard.phrase_at(seconds) or translated("Dance") * (seconds < self._standard.take.seconds)

    def steps(self, scene: bpy.types.Scene) -> Steps:
        self._standard = template = _template(scene, chosen.standard_of(scene))
        settings, packed = settings_of(scene), template.pack()
        label = f"{template.name} ({'synthetic ' * (template.take.layout == 'synthetic')}standard)"
        self.load_music(template)
        outcome = yield from self.dance(
            scene,
            "practise",
            ("You" if settings.source == "KINECT" else "Replay", label),
            standard=packed,
            replay=chosen.replay_of(scene),
            seconds=template.take.seconds + _OVERRUN,
        )
        if not outcome:
            return
        STATUS.problems += filter(None, [outcome["problem"]])
        if not ((staged := standard_figure(scene)) and staged.label == template.name):
            stage.set_standard(scene, template)
        figure = stage.add_take(scene, replace(Take.unpack(outcome["take"]), name=translated("Practice")))
        stage.keep_comparison(figure, Comparison.unpack(outcome["comparison"]))
        settings.latest = figure.uid
        listing.settle(scene, colouring="DEVIATION", focus="")
        listing.select_take(scene, figure=figure.uid)
        for correction in figure.summary("comparison")["corrections"][:1]:
            stage.focus_on(scene, figure, correction)
        start_playing(bpy.context)


class CHOREOSCOPE_OT_stop_take(bpy.types.Operator):
    """End the take now, and keep what has been danced"""

    bl_idname, bl_label, bl_options = "choreoscope.stop_take", "Stop", {"INTERNAL"}

    def execute(self, context: bpy.types.Context) -> set[str]:
        _stop_file().touch()
        return {"FINISHED"}
