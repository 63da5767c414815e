"""What a live frame costs, and how near the live colours are to a file's. Run: python tests/benchmarks/capture.py"""

import tempfile
import time
from pathlib import Path

import bpy
import numpy as np

from choreoscope.addon.scene import live
from choreoscope.engine.capture.mirror import Mirror
from choreoscope.engine.capture.recorder import Recorder, RecordingPlan
from choreoscope.engine.capture.replay import Replay
from choreoscope.engine.compare.comparison import compare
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


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
