"""Seconds and peak memory of each command from a cold start, and of each operator, on synthetic classes. Linux only.

python tests/benchmarks/commands.py [class tenfold hour]
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from choreoscope.engine.formats.sheet import SheetRow
from choreoscope.engine.jobs.sample import add_starter_library
from choreoscope.engine.sample import choreographies, write_recording
from choreoscope.engine.studio.studio import Studio
from support import HIP_HOP, danced, joined, recorded

OPERATORS = """import bpy, choreoscope, sys, time
choreoscope.register()
bpy.context.scene.choreoscope.studio = "."
bpy.context.scene.choreoscope.action = "Hip-hop phrase"
ops, lists = bpy.ops.choreoscope, bpy.context.scene.choreoscope
for step in sys.argv[1:]:
    began = time.perf_counter()
    exec(step)
    peak = next(int(line.split()[1]) >> 10 for line in open("/proc/self/status") if "VmHWM" in line)
    print(f"TIME {time.perf_counter() - began:7.2f} s {peak:5} MB {step}", flush=True)
"""
# A child's peak memory starts from its parent's, so each command is started from a small Python.
MEASURED = """import resource, subprocess, sys, time
began = time.perf_counter()
subprocess.run([sys.executable, "-P", "-m", "choreoscope", *sys.argv[1:]], stdout=subprocess.DEVNULL, check=True)
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss >> 10
print(f"TIME {time.perf_counter() - began:7.2f} s {peak:5} MB {sys.argv[1]}")
"""


def timed(code, *words):
    done = subprocess.run([sys.executable, "-P", "-c", code, *map(str, words)], capture_output=True, text=True)
    print("\n".join(line[5:] for line in done.stdout.splitlines() if line.startswith("TIME")), flush=True)
    if done.returncode:
        print(done.stderr[-500:])


def a_class(studio, takes_each):
    with studio.editing() as rows:
        for dancer in range(22):
            for take in range(takes_each):
                path = recorded(studio.recordings / f"{dancer}-{take}.csv", dancer=dancer, seed=take)
                rows.append(SheetRow(path, f"Sample {dancer}", HIP_HOP, standard=take == dancer == 0))
    files, standard = [row.file for row in rows], studio.library.find(HIP_HOP)
    timed(MEASURED, "info", *files)
    timed(MEASURED, "compare", *files, "--to", standard)
    timed(MEASURED, "enrol", studio.sheet, "--out", studio.roster)
    timed(MEASURED, "identify", studio.roster, *files)
    every = Path("every.csv")
    every.write_text("file,dancer\n" + "".join(f"{row.file},{row.dancer}\n" for row in rows))
    timed(MEASURED, "train", every, "--out", "network.model")
    timed(MEASURED, "score", "network.model", *files)
    timed(MEASURED, "similar", studio.sheet, "--dancer", "Sample 1")
    timed(MEASURED, "report", studio.sheet, "--to", standard, "--out", "report")
    timed(MEASURED, "trial", "plan", studio.sheet, "--out", "trial", "--seed", 1)
    timed(MEASURED, "scene", *files[::takes_each], "--to", standard, "--out", "class.blend")
    steps = ["ops.show_takes(which='LISTED')", "ops.compare()", "lists.colouring = 'CONFIDENCE'", "lists.view = 'SIDE'"]
    steps += ["lists.aligned = True", "lists.common_body = True", "lists.layout = 'GHOST'", "lists.take_index = 9"]
    steps += ["ops.make_report()", "ops.find_style()", "ops.find_style()", "ops.signatures()", "ops.enrol()"]
    timed(OPERATORS, *steps)


def an_hour(studio):
    medley = joined(*(danced(each.name) for each in choreographies()))
    write_recording(joined(*[medley] * 64).trimmed(0, 3600), Path("hour.csv"))
    timed(MEASURED, "convert", "hour.csv", "clean.csv")
    timed(MEASURED, "compare", "hour.csv", "--to", studio.library.find(HIP_HOP))
    timed(MEASURED, "find", "hour.csv", "--library", studio.library.folder)
    timed(MEASURED, "scene", "hour.csv", "--out", "hour.blend")
    timed(OPERATORS, "ops.import_takes(filepath='hour.csv')", "lists.colouring = 'CONFIDENCE'")


if __name__ == "__main__":
    jobs = {"class": lambda studio: a_class(studio, 5), "tenfold": lambda studio: a_class(studio, 50), "hour": an_hour}
    for name in sys.argv[1:] or jobs:
        with tempfile.TemporaryDirectory() as folder:
            os.chdir(folder)
            os.environ["BLENDER_USER_RESOURCES"] = folder
            print(f"\n{name}", flush=True)
            add_starter_library(Studio(Path(folder)))
            jobs[name](Studio(Path(folder)))
