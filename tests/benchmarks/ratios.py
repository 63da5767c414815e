"""Every speed ratio, each measured side by side with what a user would pick instead, and a whole lesson's two times.

All takes are synthetic. Only the results are printed.
"""

import argparse
import os
import sys
import tempfile
import time
import traceback
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))
SCRATCH = tempfile.TemporaryDirectory()
FOLDER = Path(SCRATCH.name)
os.environ["BLENDER_USER_RESOURCES"] = str(FOLDER / "profile")

import av  # noqa: E402
import bpy  # noqa: E402
import numpy as np  # noqa: E402
from classes import SECONDS, STUDENTS, class_take, medley  # noqa: E402
from filming import render_mannequin, write_video  # noqa: E402
from in_blender import staged  # noqa: E402
from lesson import CLASSES, time_lesson  # noqa: E402

import choreoscope  # noqa: E402
from choreoscope.addon.render.fonts import fonts_folder  # noqa: E402
from choreoscope.addon.render.picture import render_picture  # noqa: E402
from choreoscope.addon.scene import stage  # noqa: E402
from choreoscope.addon.scene.compat import set_output_format  # noqa: E402
from choreoscope.addon.scene.props.holding import take_props_away  # noqa: E402
from choreoscope.addon.scene.team import show_team  # noqa: E402
from choreoscope.engine.classroom.videos import Cast, CastMember, Video  # noqa: E402
from choreoscope.engine.compare.comparison import compare  # noqa: E402
from choreoscope.engine.compare.learning import make_template  # noqa: E402
from choreoscope.engine.compare.poses import poses_of  # noqa: E402
from choreoscope.engine.formats.writing import write_take  # noqa: E402
from choreoscope.engine.jobs.videos import make_videos  # noqa: E402
from choreoscope.engine.ledger import Origin  # noqa: E402
from choreoscope.engine.motion.group import Group  # noqa: E402
from choreoscope.engine.sample import team_choreography, write_recording  # noqa: E402
from choreoscope.engine.studio.starter import starter_team_template  # noqa: E402
from choreoscope.engine.teams.comparison import compare_team  # noqa: E402
from choreoscope.engine.video import blazepose  # noqa: E402
from choreoscope.engine.video.decoding import open_video  # noqa: E402
from choreoscope.engine.video.tracking import track_video  # noqa: E402
from support import DRAGON, HIP_HOP, danced, team_danced  # noqa: E402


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


def in_turn(*works, before=lambda: None, times=5):
    """Each one's best time. They take turns, so that a slow spell of the machine does not fall on one alone."""
    return np.min([[best(work, before, 1) for work in works] for _ in range(times)], axis=0)


def ratio(job, ours, theirs, against):
    words = f"{theirs / ours:.1f} times as fast as" if ours < theirs else f"{ours / theirs:.1f} times the cost of"
    times = (f"{each:.0f} s" if each >= 10 else f"{each * 1000:.4g} ms" for each in (ours, theirs))
    return f"{job}: {words} {against} ({' against '.join(times)})"


def importing():
    csv, bvh = FOLDER / "take.csv", FOLDER / "take.bvh"
    for seconds in (300, 15):
        write_recording(take := medley(seconds), csv)
        write_take(take, bvh)
        ours, theirs = in_turn(
            lambda: bpy.ops.choreoscope.import_takes(filepath=str(csv)),
            lambda: bpy.ops.import_anim.bvh(filepath=str(bvh)),
            before=fresh,
        )
        yield ratio(f"Import a take of {seconds} s", ours, theirs, "Blender's BVH importer")


def frame_time():
    frames = range(100, 300)
    return best(lambda: list(map(bpy.context.scene.frame_set, frames))) / len(frames)


def stepping(seconds):
    takes = [medley(seconds, dancer) for dancer in range(12)]
    staged(fresh(), HIP_HOP, *takes, colouring="CONFIDENCE")
    ours = frame_time()
    fresh()
    for take in takes:
        write_take(take, FOLDER / "take.bvh")
        bpy.ops.import_anim.bvh(filepath=str(FOLDER / "take.bvh"))
    job = f"Step a frame, 12 coloured dancers of {seconds} s and a standard"
    yield ratio(job, ours, frame_time(), "12 bare BVH armatures")


def dragon():
    scene, template = fresh(), starter_team_template(team_choreography(DRAGON))
    group = Group.of(team_danced(DRAGON))
    figures = [stage.add_take(scene, take, group=DRAGON) for take in group.members]
    show_team(scene, figures, compare_team(group, template), template)
    costs = {}
    for job, overlays in (("a dragon, its plan and its unison strip", True), ("a dragon", False)):
        stage.arrange(scene, plan=overlays, unison=overlays)
        costs[job] = frame_time()
    take_props_away(figures[0])
    stage.arrange(scene)
    alone = frame_time()
    for job, cost in costs.items():
        yield ratio(f"Step a frame, nine coloured dancers with {job}", cost, alone, "the nine alone")


def comparing():
    from dtaidistance import dtw_ndim

    take, other = medley(60), medley(60, 1)
    mine, theirs = (np.ascontiguousarray(poses_of(each).directions.reshape(len(each), -1)) for each in (take, other))
    ours, stock = in_turn(
        lambda: compare(take, make_template([other], "medley")), lambda: dtw_ndim.warping_path(mine, theirs, use_c=True)
    )
    yield ratio("Align and compare two 60 s takes", ours, stock, "dtaidistance's path alone")


def rendering(students=4, frames=30):
    scene, size = fresh(), (1280, 720)
    staged(scene, HIP_HOP, danced(), layout="GRID")
    scene.render.resolution_x, scene.render.resolution_y = size
    render_picture(scene, FOLDER / "warm.png")
    scene.frame_end, scene.render.filepath = scene.frame_start + frames - 1, str(FOLDER / "stock.mp4")
    set_output_format(scene, "FFMPEG")
    theirs = best(lambda: bpy.ops.render.render(animation=True), times=1) / frames

    template, videos = make_template([class_take(0)], "Routine"), []
    for number in range(1, students + 1):
        dancer = CastMember.of(f"Dancer {number}", take := class_take(number), compare(take, template))
        videos.append(Video(f"{number}.mp4", "feedback", Cast(template.pack(), [dancer]), Origin()))
    (folder := FOLDER / "videos").mkdir()
    ours, made = best(lambda: make_videos(videos, folder, size, fonts_folder(), "en", False), times=1), 0
    for video in videos:
        with av.open(folder / video.name) as container:
            made += container.streams.video[0].frames
    yield ratio("Render a class's feedback videos, by the frame", ours / made, theirs, "Workbench at its defaults")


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
    ours, theirs = in_turn(lambda: list(map(track_video, paths)), lambda: list(map(plain_passes, paths)), times=2)
    frames = len(paths) * len(pictures)
    yield ratio(
        "Track a class's videos, by the frame", ours / frames, theirs / frames, "one plain pass a frame on one thread"
    )


def network(job):
    import network

    for each in getattr(network, job)():
        yield ratio(*each)


def lesson(kind, takes):
    (taken,) = time_lesson(CLASSES[kind](FOLDER / kind)).values()
    yield f"A lesson of {STUDENTS} {takes} of {SECONDS} s, from the folder to the report and a video each: {taken}"


USUAL = {
    "import": importing(),
    "step": stepping(15),
    "compare": comparing(),
    "track": tracking(),
    "clip": network("one_clip"),
    "train": network("training"),
    "video": rendering(),
    "phone": lesson("phone", "phone videos"),
    "kinect": lesson("kinect", "Kinect takes"),
}
JOBS = USUAL | {"step-long": stepping(300), "dragon": dragon(), "assess": network("assessing")}
"""Generators of lines, which do nothing until they are read."""


def main():
    parser = argparse.ArgumentParser("python build.py benchmark", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"of: {', '.join(JOBS)} (default: up to kinect)")
    names, failures = parser.parse_args().names or USUAL, 0
    if unknown := [name for name in names if name not in JOBS]:
        parser.error(f"there is no {unknown[0]}. Choose from: {', '.join(JOBS)}")
    # Blender and the libraries print from C, where Python's own redirection does not reach.
    out, errors = (os.fdopen(os.dup(stream), "w") for stream in (1, 2))
    for stream in (1, 2):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
    choreoscope.register()
    for name in names:
        try:
            for line in JOBS[name]:
                print(line, file=out, flush=True)
        except Exception:
            print(f"{name} failed:\n{traceback.format_exc()}", file=errors, flush=True)
            failures += 1
    choreoscope.unregister()
    SCRATCH.cleanup()
    os._exit(bool(failures))  # The bpy wheel waits for ever at exit if anything still refers to it.


if __name__ == "__main__":
    main()
