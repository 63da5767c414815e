"""Every speed ratio, each measured side by side with what a user would pick instead. All takes are synthetic.

python build.py benchmark [import step dragon compare video track network]
"""

import os
import runpy
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))
SCRATCH = tempfile.TemporaryDirectory()
FOLDER = Path(SCRATCH.name)
os.environ["BLENDER_USER_RESOURCES"] = str(FOLDER / "profile")

import bpy  # noqa: E402
import numpy as np  # noqa: E402
from filming import render_mannequin, write_video  # noqa: E402
from in_blender import staged  # noqa: E402

import choreoscope  # noqa: E402
from choreoscope.addon.render.fonts import fonts_folder  # noqa: E402
from choreoscope.addon.render.picture import render_picture  # noqa: E402
from choreoscope.addon.scene import stage  # noqa: E402
from choreoscope.addon.scene.compat import set_output_format  # noqa: E402
from choreoscope.addon.scene.props.holding import take_props_away  # noqa: E402
from choreoscope.addon.scene.team import show_team  # noqa: E402
from choreoscope.engine.classroom.videos import Cast, CastMember  # noqa: E402
from choreoscope.engine.compare.comparison import compare  # noqa: E402
from choreoscope.engine.compare.learning import make_template  # noqa: E402
from choreoscope.engine.compare.poses import poses_of  # noqa: E402
from choreoscope.engine.formats.writing import write_take  # noqa: E402
from choreoscope.engine.jobs.videos import make_video  # noqa: E402
from choreoscope.engine.motion.group import Group  # noqa: E402
from choreoscope.engine.sample import choreographies, team_choreography, write_recording  # noqa: E402
from choreoscope.engine.studio.starter import starter_team_template  # noqa: E402
from choreoscope.engine.teams.comparison import compare_team  # noqa: E402
from choreoscope.engine.video import blazepose  # noqa: E402
from choreoscope.engine.video.decoding import open_video  # noqa: E402
from choreoscope.engine.video.tracking import track_video  # noqa: E402
from support import DRAGON, HIP_HOP, danced, joined, team_danced  # noqa: E402


def medley(seconds, dancer=0):
    names = [HIP_HOP] + [each.name for each in choreographies()] * int(seconds // 55 + 1)
    return joined(*(danced(name, dancer=dancer, seed=seed) for seed, name in enumerate(names))).trimmed(0, seconds)


def fresh():
    bpy.ops.wm.read_homefile(use_factory_startup=True)
    return bpy.context.scene


def best(work, before=lambda: None, times=5):
    spans = []
    for _ in range(times):
        before()
        began = time.perf_counter()
        work()
        spans.append(time.perf_counter() - began)
    return min(spans)


def show(job, ours, theirs, against):
    ratio = f"{theirs / ours:.1f} times as fast as" if ours < theirs else f"{ours / theirs:.1f} times the cost of"
    print(f"RATIO {job}: {ratio} {against} ({ours * 1000:.4g} ms against {theirs * 1000:.4g} ms)", flush=True)


def importing():
    csv, bvh = FOLDER / "take.csv", FOLDER / "take.bvh"
    for seconds in (15, 300):
        write_recording(take := medley(seconds), csv)
        write_take(take, bvh)
        ours = best(lambda: bpy.ops.choreoscope.import_takes(filepath=str(csv)), fresh)
        theirs = best(lambda: bpy.ops.import_anim.bvh(filepath=str(bvh)), fresh, 3)
        show(f"Import {seconds} s", ours, theirs, "Blender's BVH importer")


def stepping():
    def step():
        for frame in range(100, 300):
            bpy.context.scene.frame_set(frame)

    for seconds in (15, 300):
        takes = [medley(seconds, dancer) for dancer in range(12)]
        staged(fresh(), HIP_HOP, *takes, colouring="CONFIDENCE")
        ours = best(step) / 200
        fresh()
        for take in takes:
            write_take(take, FOLDER / "take.bvh")
            bpy.ops.import_anim.bvh(filepath=str(FOLDER / "take.bvh"))
        show(f"Step a frame, 12 dancers of {seconds} s and a standard", ours, best(step) / 200, "12 bare BVH armatures")


def dragon():
    """In CPU time, which other work on the machine does not stretch."""

    def step():
        began = time.process_time()
        for frame in range(100, 300):
            scene.frame_set(frame)
        return (time.process_time() - began) / 200

    scene, template = fresh(), starter_team_template(team_choreography(DRAGON))
    group = Group.of(team_danced(DRAGON))
    figures = [stage.add_take(scene, take, group=DRAGON) for take in group.members]
    show_team(scene, figures, compare_team(group, template), template)
    costs = {}
    for job, overlays in (("a dragon, its plan and its unison strip", True), ("a dragon", False)):
        stage.arrange(scene, plan=overlays, unison=overlays)
        costs[job] = min(step() for _ in range(5))
    take_props_away(figures[0])
    stage.arrange(scene)
    alone = min(step() for _ in range(5))
    for job, cost in costs.items():
        show(f"Step a frame in CPU time, nine coloured dancers with {job}", cost, alone, "the nine alone")


def comparing():
    from dtaidistance import dtw_ndim

    take, other = medley(60), medley(60, 1)
    mine, theirs = (np.ascontiguousarray(poses_of(each).directions.reshape(len(each), -1)) for each in (take, other))
    stock = best(lambda: dtw_ndim.warping_path(mine, theirs, use_c=True))
    show(
        "Align and compare two 60 s takes",
        best(lambda: compare(take, make_template([other], "medley"))),
        stock,
        "dtaidistance's path alone",
    )


def rendering():
    scene, frames = fresh(), 90
    staged(scene, HIP_HOP, danced(), layout="GRID")
    render_picture(scene, FOLDER / "warm.png")
    scene.frame_end, scene.render.filepath = frames, str(FOLDER / "stock.mp4")
    set_output_format(scene, "FFMPEG")
    theirs = best(lambda: bpy.ops.render.render(animation=True), times=1)
    take = danced().trimmed(0, (frames - 1) / 30)
    template = make_template([danced(dancer=None).trimmed(0, take.seconds)], HIP_HOP)
    cast = Cast(template.pack(), [CastMember.of(take.name, take, compare(take, template))])
    ours = best(lambda: make_video(cast, FOLDER / "ours.mp4", "side-by-side", (1280, 720), fonts_folder()), times=1)
    show("Render a frame of a 720-line feedback video", ours / frames, theirs / frames, "Workbench at its defaults")


def plain_passes(path):
    """Track as the mediapipe package does: the whole model once on every frame, after one detection."""
    model = blazepose.Landmarker()
    blazepose._Model.__init__(model, "pose_landmark_full.tflite")
    with open_video(path) as clip:
        region = None
        for _, frame in clip.frames():
            picture, (width, height) = clip.picture(frame), clip.size
            whole = blazepose.Region(width / 2, height / 2, max(width, height))
            region = model.estimate(picture, region or blazepose.Detector().find(picture, whole)[0].region).region


def tracking():
    """Hip-hop at 30 frames a second, in which hardly a frame can be skipped."""
    pictures = render_mannequin(FOLDER).alone(range(90), (720, 1280), height=0.6) * 5
    paths = [write_video(FOLDER / f"{number}.mp4", pictures) for number in range(2)]
    ours, theirs = (best(lambda each=each: list(map(each, paths)), times=2) for each in (track_video, plain_passes))
    frames = len(paths) * len(pictures)
    show("Track a frame of a class's videos", ours / frames, theirs / frames, "one plain pass a frame on one thread")


def network():
    sys.argv[1:] = []
    runpy.run_path(str(Path(__file__).with_name("network.py")), run_name="__main__")


if __name__ == "__main__":
    choreoscope.register()
    jobs = {"import": importing, "step": stepping, "dragon": dragon, "compare": comparing, "video": rendering}
    jobs |= {"track": tracking, "network": network}
    for name in sys.argv[1:] or jobs:
        jobs[name]()
