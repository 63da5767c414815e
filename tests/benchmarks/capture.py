"""What a live frame costs, and how near the live colours are to a file's. Run: python tests/benchmarks/capture.py

Given a video's path, it plays that as a camera instead.
"""

import sys
import tempfile
import time
from pathlib import Path

import bpy
import numpy as np

from choreoscope.addon.scene import live
from choreoscope.engine.capture import replay
from choreoscope.engine.capture.camera import video_sensor
from choreoscope.engine.capture.mirror import Mirror
from choreoscope.engine.capture.recorder import Recorder, RecordingPlan
from choreoscope.engine.capture.replay import Replay
from choreoscope.engine.compare.comparison import compare
from choreoscope.engine.compare.learning import make_template
from choreoscope.engine.formats import load_take
from choreoscope.engine.sample import Fault, choreography, perform, sample_dancer, write_recording
from choreoscope.engine.studio.starter import FEATURED, starter_template

FAULTS = [
    Fault("lower", 36, "Leg raise", "left_arm"),
    Fault("shallow", 0.6, "Squat"),
    Fault("late", 0.35, "Turn"),
    Fault("straighten", 48, "Chest hit", "right_arm"),
]


def main(folder):
    dance, pictures = choreography(FEATURED), []
    template = starter_template(dance)
    write_recording(perform(dance, sample_dancer(1), faults=FAULTS), folder / "in.csv")
    source, mirror = Replay([load_take(folder / "in.csv")]), Mirror(template)

    def show(moments):
        picture = mirror.picture(moments)
        pictures.extend(picture for moment in moments if moment.seconds >= 0)

    began = time.process_time()
    outcome = Recorder(source, RecordingPlan(folder / "out.csv")).run(show)
    print(f"Worker: {1000 * (time.process_time() - began) / len(outcome.ticks):.1f} ms a frame")

    live.open_stage(bpy.context.scene, "Dancer", "Standard")
    began = time.process_time()
    for picture in pictures:
        live.show(bpy.context.scene, "Dance", picture)
        bpy.context.view_layer.update()
    print(f"Blender, without drawing: {1000 * (time.process_time() - began) / len(pictures):.1f} ms a frame")

    shown = np.array([picture["values"] for picture in pictures])
    filed = compare(load_take(folder / "out.csv"), template).excess
    for name, where in (("everywhere", filed >= 0), ("where the file is over 10°", filed > 10)):
        print(f"Live against file, {name}: {np.nanmean(np.abs(shown - filed)[where]):.1f}° apart")


class CpuClock:
    """The time on a core that does nothing else, however busy this computer is."""

    slept = 0.0

    def time(self):
        return time.thread_time() + self.slept

    def sleep(self, seconds):
        self.slept += seconds


def as_camera(folder, video):
    template = make_template([load_take(video)], "Itself")
    for name, mirror in (("Record", Mirror()), ("Practise", Mirror(template))):
        clock = replay.time = CpuClock()
        delays, coloured = [], []

        def show(moments, mirror=mirror, clock=clock, delays=delays, coloured=coloured):
            picture = mirror.picture(moments)
            if moments[-1].seconds >= 0:
                delays.append(1000 * (clock.time() - moments[-1].frame.arrived))
                coloured.extend(np.greater(picture["values"] or [], 5))

        plan = RecordingPlan(folder / f"{name}.mp4", 10, countdown=1, filmed=True)
        outcome = Recorder(video_sensor(video, 0, np.inf), plan).run(show)
        print(f"{name}: {len(outcome.ticks)} pictures recorded in {outcome.seconds:.1f} s, {outcome.missed} missed")
        print(f"  {len(delays) / outcome.seconds:.0f} shown a second, {np.mean(coloured):.1%} of segments coloured")
        print(f"  delay: median {np.median(delays):.0f} ms, 95th percentile {np.percentile(delays, 95):.0f} ms")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        as_camera(Path(scratch), Path(sys.argv[1])) if sys.argv[1:] else main(Path(scratch))
