"""Folders of a synthetic class, as a teacher would bring them: a standard and students' takes of 15 s, with a sheet."""

import struct
import sys
from itertools import cycle
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

import av
import numpy as np

from choreoscope.engine.jobs.sample_videos import filmed_pictures
from choreoscope.engine.sample import Fault, choreographies, write_recording
from sounds import music, write_sound
from support import HIP_HOP, danced, joined

STUDENTS, SECONDS = 22, 15
FAULTS = [
    Fault("lower", 45, "Leg raise", "left_arm"),
    Fault("shallow", 0.6, "Squat"),
    Fault("straighten", 48, "Chest hit", "right_arm"),
    Fault("late", 0.35, "Turn"),
]
_FILMED = 2
"""How many students are really filmed. The rest are copies, which differ enough for no work to be shared."""


def medley(seconds, dancer=0, faults=()):
    """Hip-hop, with any faults, and then the other dances."""
    names = [each.name for each in choreographies()] * int(seconds // 55 + 1)
    rest = (danced(name, dancer=dancer, seed=seed) for seed, name in enumerate(names, 1))
    return joined(danced(HIP_HOP, *faults, dancer=dancer), *rest).trimmed(0, seconds)


def class_take(number):
    """The teacher's is 0. Each student makes two of the faults."""
    return medley(SECONDS, number, [FAULTS[(number + at) % len(FAULTS)] for at in (1, 2)] if number else [])


def _listed(folder, suffix, students):
    folder.mkdir(parents=True)
    paths = [folder / f"{number}{suffix}" for number in range(students + 1)]
    rows = [f"{path.name},Dancer {path.stem},Routine,{'' if number else 'yes'}\n" for number, path in enumerate(paths)]
    (folder / "takes.csv").write_text("".join(["file,dancer,action,standard\n", *rows]))
    return paths


def kinect_class(folder, students=STUDENTS):
    for number, path in enumerate(_listed(folder, ".csv", students)):
        write_recording(class_take(number), path)
    return folder


def phone_class(folder, students=STUDENTS):
    paths, sound = _listed(folder, ".mp4", students), folder.parent / "music.m4a"
    write_sound(sound, music(SECONDS))
    for number, path in enumerate(paths[: _FILMED + 1]):
        _film(class_take(number), sound, path)
    for path, source in zip(paths[_FILMED + 1 :], cycle(paths[1 : _FILMED + 1])):
        path.write_bytes(source.read_bytes() + struct.pack(">I4sI", 12, b"free", int(path.stem)))
    return folder


def _film(take, sound, path):
    """Write what an upright phone does: 1080 lines at 30 a second and 12 Mbit/s, on their side, with a tag."""
    grain = np.random.default_rng(0).integers(0, 7, (1080 + 64, 1920), np.uint8)
    enlarger = av.video.reformatter.VideoReformatter()
    with av.open(path, "w") as container, av.open(sound) as heard:
        options = {"preset": "ultrafast", "b": "12M", "g": "30", "x264-params": "cabac=1:deblock=0,0:8x8dct=1"}
        stream = container.add_stream("libx264", 30, options)
        stream.width, stream.height, stream.pix_fmt = 1920, 1080, "yuv420p"
        audio = container.add_stream_from_template(heard.streams.audio[0])
        for number, picture in enumerate(filmed_pictures(take, (0.2, 0.5, 0.4))):
            lying = np.pad(np.rot90(np.asarray(picture)), ((0, 0), (107, 107), (0, 0)), "edge")
            planes = enlarger.reformat(av.VideoFrame.from_ndarray(lying), 1920, 1080, "yuv420p", threads=1).to_ndarray()
            planes[:1080] += grain[number * 7 % 64 :][:1080]
            frame = av.VideoFrame.from_numpy_buffer(planes, "yuv420p")
            frame.pts = number
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
        for packet in (each for each in heard.demux() if each.size):
            packet.stream = audio
            container.mux(packet)
    content = bytearray(path.read_bytes())
    struct.pack_into(
        ">5i", content, content.rindex(b"tkhd", 0, content.rindex(b"avcC")) + 44, 0, 1 << 16, 0, -1 << 16, 0
    )
    path.write_bytes(content)
