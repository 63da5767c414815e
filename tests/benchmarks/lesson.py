"""Times a whole lesson from a cold start: from a folder to the class report, and a page with a video for each student.

python tests/benchmarks/lesson.py {phone,kinect,FOLDER} [--by buttons commands python] [--students N]

A folder of your own needs a takes.csv of one action, whose first row is the standard.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from classes import STUDENTS, kinect_class, phone_class

from choreoscope import read_sheet

CLASSES = {"phone": phone_class, "kinect": kinect_class}
_BUTTONS = """import bpy, choreoscope, sys
from choreoscope.addon.worker import WORKER
choreoscope.register()
bpy.context.scene.choreoscope.studio, ops = sys.argv[1], bpy.ops.choreoscope
ops.add_folder(directory=sys.argv[2]), ops.make_standard(), ops.compare(), ops.make_report()
WORKER.stop()  # In a window, sending has a worker of its own.
ops.send()
choreoscope.unregister()
"""
_PYTHON = """import sys
from pathlib import Path
from choreoscope import Studio, class_report, make_template
from choreoscope.addon.render.fonts import fonts_folder
from choreoscope.engine.jobs.intake import add_folder
from choreoscope.engine.jobs.sending import prepare_sending
rows, _ = add_folder(studio := Studio(Path(sys.argv[1])), Path(sys.argv[2]))
standards = [make_template([rows[0].load()], rows[0].action)]
class_report(rows, standards, studio.report)
prepare_sending(rows, standards, studio.outbox, fonts_folder())
"""


class Time(NamedTuple):
    seconds: float
    cpu_seconds: float

    def __str__(self):
        return f"{self.seconds:.0f} s ({self.cpu_seconds:.0f} s of CPU)"


def _steps(way, studio, folder):
    if way != "commands":
        return {way: ["-c", _BUTTONS if way == "buttons" else _PYTHON, studio, folder]}
    standard = studio / "recordings" / read_sheet(folder / "takes.csv").rows[0].file.name
    judged = studio / "takes.csv", "--to", standard, "--out"
    words = (
        ["studio", "add", studio, folder],
        ["report", *judged, studio / "report"],
        ["send", *judged, studio / "send"],
    )
    return {each[0]: ["-m", "choreoscope", *each] for each in words}


def time_lesson(folder, way="buttons"):
    """Return the time of each process, having checked that every student got a page and a video."""
    times, students = {}, len(read_sheet(folder / "takes.csv").rows) - 1
    with tempfile.TemporaryDirectory() as scratch:
        studio, environment = Path(scratch, "studio"), os.environ | {"BLENDER_USER_RESOURCES": scratch}
        for step, words in _steps(way, studio, folder.resolve()).items():
            began, used = time.perf_counter(), sum(os.times()[2:4])
            done = subprocess.run([sys.executable, "-P", *words], env=environment, capture_output=True, text=True)
            times[step] = Time(time.perf_counter() - began, sum(os.times()[2:4]) - used)
            assert not done.returncode, done.stderr[-2000:]
        made = [len(list(studio.glob(each))) for each in ("report/students/*.html", "send/**/*.html", "send/**/*.mp4")]
        assert made == [students] * 3, made
    return times


if __name__ == "__main__":
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("takes")
    parser.add_argument("--by", nargs="+", choices=(ways := ["buttons", "commands", "python"]), default=ways)
    parser.add_argument("--students", type=int, default=STUDENTS)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as made:
        make = CLASSES.get(options.takes)
        takes = make(Path(made, "class"), options.students) if make else Path(options.takes)
        for way in options.by:
            print(", ".join(f"{step}: {taken}" for step, taken in time_lesson(takes, way).items()), flush=True)
