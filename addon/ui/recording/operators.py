"""Recording and practising. The worker reads the sensor and writes the take, and these show what it sends."""

from collections.abc import Generator, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import bpy
from bpy.props import BoolProperty

from ....engine.batch import attempt
from ....engine.capture.recorder import MAX_RECORDING_SECONDS
from ....engine.compare.template import Template
from ....engine.errors import Refusal
from ....engine.jobs.recording import LiveOptions, list_cameras, practise, record_into_studio
from ....engine.jobs.takes import TakeRef
from ....engine.messages import Message, comma_list
from ...language import translated
from ...scene import live, stage
from ...scene.figure import Figure, find_figure, standard_figure
from ...scene.live_music import LiveMusic
from ...scene.reviews import feedback_on
from ..framework import listing, refreshing
from ..framework.steps import leave_sample_class, put_on_stage, set_playing
from ..framework.task import HIDDEN, STATUS, Step, Steps, Task, in_worker
from . import settings as capture
from .settings import settings_of

_OVERRUN = 2.0
"""Seconds recorded after the standard's end, for a dancer who is late."""


def _stop_file() -> Path:
    return Path(bpy.app.tempdir) / "choreoscope-stop"


def latest_figure(scene: bpy.types.Scene) -> Figure | None:
    """Return the figure of the take that was last recorded or practised."""
    return find_figure(scene, settings_of(scene).latest)


def _template(scene: bpy.types.Scene, entry: Any) -> Template:
    return Template.unpack(listing.studio_of(scene).library.folder / entry.file)


class LiveTask(Task):
    """A task that shows the dancer live, with the standard's music."""

    timer_seconds = 1 / 30
    _music: LiveMusic | None = None

    with_camera: BoolProperty(description="Set only by a button that says so", options=HIDDEN)

    def live_options(self, scene: bpy.types.Scene, seconds: float, replay: TakeRef | None) -> LiveOptions:
        """Gather how one take is danced. Blender's search menu, whose entries name no camera, cannot turn one on."""
        settings = settings_of(scene)
        camera = settings.camera if settings.source == "CAMERA" else None
        if camera is not None and not self.with_camera:
            raise Refusal("To turn the camera on, use the buttons in the Record tab.")
        return LiveOptions(seconds or MAX_RECORDING_SECONDS, settings.countdown, replay, _stop_file(), camera=camera)

    def load_music(self, template: Template | None) -> float | None:
        """Load a standard's music, and return the seconds into it at which the dance starts."""
        music = template.music if template else None
        # A take goes ahead without music that cannot play.
        self._music = attempt(lambda: LiveMusic(music)).value_or_note(STATUS.note) if music else None
        return self._music.start if self._music else None

    @contextmanager
    def live_stage(self, scene: bpy.types.Scene, dancer: str, standard: str) -> Iterator[None]:
        """Open the live stage for one take, with these names under the two figures."""
        set_playing(False)
        if figure := latest_figure(scene):  # It makes way, or a lesson would end with a hundred takes on stage.
            figure.remove()
            refreshing.refresh(scene)
        _stop_file().unlink(missing_ok=True)
        try:
            live.open_stage(scene, dancer, standard)
            STATUS.dancing, STATUS.text = True, "Getting ready"
            yield
        finally:
            STATUS.dancing, STATUS.picture = False, None
            if self._music:
                self._music.stop()
            # Undo may have replaced `scene` by now.
            for each in filter(live.objects_by_role, bpy.data.scenes):
                live.close_stage(each)
                stage.arrange(each)

    def heading(self, seconds: float) -> str:
        """Word what stands above the dancer once the countdown is over."""
        return translated(Message("Recording: {seconds} s", seconds=int(seconds)))

    def _work(self) -> set[str] | None:
        outcome = super()._work()
        if STATUS.dancing:
            zero, seconds = (STATUS.picture["zero"], STATUS.picture["seconds"]) if STATUS.picture else (None, None)
            if zero is not None and self._music:
                self._music.follow(zero)
            heading = translated(STATUS.text) if seconds is None or seconds < 0 else self.heading(seconds)
            live.show(bpy.context.scene, heading, STATUS.picture)
        return outcome


class CHOREOSCOPE_OT_record(LiveTask, bpy.types.Operator):
    """Count down, then record a take into your studio under this dancer's name"""

    bl_idname, bl_label = "choreoscope.record", "Record"

    @staticmethod
    def disabled_reason(scene: bpy.types.Scene) -> str:
        named = settings_of(scene).dancer.strip()
        return capture.needs_source(scene) or ("" if named else "Type the dancer's name")

    def steps(self, scene: bpy.types.Scene) -> Steps:
        settings, replay = settings_of(scene), capture.replay_of(scene)
        settings.dancer, settings.action = settings.dancer.strip(), capture.action_of(scene)
        yield from leave_sample_class(scene)
        refreshing.refresh(scene)
        while (yield from self._one_take(scene, replay)) and settings.in_a_row:
            if capture.takes_done(scene) >= settings.takes_each:
                break
        figure = latest_figure(scene)
        if capture.takes_done(scene) == settings.takes_each and figure and figure.summary("take")["keep"]:
            settings.dancer = capture.who_is_next(scene) or settings.dancer

    def _one_take(self, scene: bpy.types.Scene, replay: TakeRef | None) -> Generator[Step, Any, bool]:
        """Record one take, and return whether it ran to its end and is worth keeping."""
        settings, entry = settings_of(scene), capture.own_standard(scene)
        template = _template(scene, entry) if entry else None
        studio, music_start = listing.studio_of(scene), self.load_music(template)
        options = self.live_options(
            scene, settings.seconds or (template.take.seconds + _OVERRUN if template else 0), replay
        )
        name = Message("{name}, take {number}", name=settings.dancer, number=capture.takes_done(scene) + 1)
        with self.live_stage(scene, name, ""):
            key, complete = yield from in_worker(
                record_into_studio,
                studio,
                settings.dancer,
                settings.action,
                capture.today(),
                options,
                music_start,
                class_name=scene.choreoscope.class_name,
            )
        if not key:
            return False
        refreshing.refresh(scene)
        scene.choreoscope.action = settings.action
        yield from put_on_stage(scene, [key])
        settings.latest = next(entry.figure for entry in scene.choreoscope.takes if entry.key == key)
        figure = latest_figure(scene)
        return bool(figure and figure.summary("take")["keep"] and complete)


class CHOREOSCOPE_OT_practise(LiveTask, bpy.types.Operator):
    """Dance with the standard as in a mirror, coloured where you differ, then see your corrections. Nothing is saved"""

    bl_idname, bl_label = "choreoscope.practise", "Practise"

    @staticmethod
    def disabled_reason(scene: bpy.types.Scene) -> str:
        has_standard = capture.standard_of(scene)
        return capture.needs_source(scene) or ("" if has_standard else "Choose an action that has a standard")

    def heading(self, seconds: float) -> str:
        return self._standard.phrase_at(seconds) or (
            translated("Dance") if seconds < self._standard.take.seconds else ""
        )

    def steps(self, scene: bpy.types.Scene) -> Steps:
        self._standard = template = _template(scene, capture.standard_of(scene))
        settings = settings_of(scene)
        options = self.live_options(scene, template.take.seconds + _OVERRUN, capture.replay_of(scene))
        label = Message(
            "{name} (synthetic standard)" if template.is_synthetic else "{name} (standard)", name=template.name
        )
        self.load_music(template)
        with self.live_stage(scene, "Replay" if settings.source == "REPLAY" else "You", label):
            practice = yield from in_worker(practise, template, options)
        if not practice:
            return
        take, comparison = practice
        if not ((staged := standard_figure(scene)) and staged.label == template.name):
            stage.set_standard(scene, template)
        figure = stage.add_take(scene, replace(take, name=translated("Practice")))
        stage.keep_comparison(figure, comparison)
        settings.latest = figure.uid
        refreshing.update_scene(scene, colouring="DEVIATION", focus="")
        listing.select_take(scene, figure=figure.uid)
        if (advice := feedback_on(figure).advice) and advice[0].correction:
            stage.focus_on(scene, figure, advice[0].correction)
        set_playing(True)


class CHOREOSCOPE_OT_find_cameras(Task, bpy.types.Operator):
    """List this computer's cameras, without turning any on"""

    bl_idname, bl_label = "choreoscope.find_cameras", "Find Cameras"

    def steps(self, scene: bpy.types.Scene) -> Steps:
        capture.FOUND_CAMERAS[:] = names = yield from in_worker(list_cameras)
        settings = settings_of(scene)
        settings.camera = settings.camera if settings.camera in names else names[0]
        STATUS.notice = Message("Cameras found: {names}.", names=comma_list(names))


class CHOREOSCOPE_OT_stop_take(bpy.types.Operator):
    """End the take now, and keep what has been danced"""

    bl_idname, bl_label, bl_options = "choreoscope.stop_take", "Stop", {"INTERNAL"}

    def execute(self, context: bpy.types.Context) -> set[str]:
        _stop_file().touch()
        return {"FINISHED"}
