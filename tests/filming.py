"""Synthetic videos of the mannequin. It is rendered once, and every video is put together from those pictures.

Ask for the `mannequin` fixture to make a video, or for `dance_video` to read one that is already tracked.
"""

from dataclasses import dataclass
from fractions import Fraction

import av
import numpy as np
from PIL import Image, ImageChops

from choreoscope.engine.motion.take import Take
from support import danced

FPS, SIZE = 30, (480, 360)
RED, BLUE, GREEN, GREY = (225, 90, 80), (80, 120, 235), (90, 200, 110), (255, 255, 255)
_SIDE = 320
_CAMERA = (0, -3.2, 1.0)


@dataclass(frozen=True)
class Mannequin:
    take: Take
    """What it dances, facing a level camera."""
    cutouts: list[Image.Image]
    """A square RGBA picture for each frame."""
    shares: np.ndarray
    """(frames, joints, 2): where its joints are in those, in shares of the side from the top left."""

    def pose(self, frame):
        """The dance runs forwards and then backwards, for ever."""
        last = len(self.cutouts) - 1
        return last - abs(round(frame) % (2 * last) - last)

    def draw(self, picture, frame, x=0.5, y=0.5, height=0.9, colour=GREY):
        """Add a dancer, whose cutout has its middle and its height at these shares of the picture."""
        side = round(height * picture.height)
        cutout = self.cutouts[self.pose(frame)].resize((side, side), Image.Resampling.BILINEAR)
        cutout = ImageChops.multiply(cutout, Image.new("RGBA", cutout.size, colour))
        picture.paste(cutout, (round(x * picture.width - side / 2), round(y * picture.height - side / 2)), cutout)
        return picture

    def joints(self, frame, x=0.5, y=0.5, height=0.9, size=SIZE):
        """(joints, 2): the pixels at which `draw` puts them."""
        return (self.shares[self.pose(frame)] - 0.5) * height * size[1] + np.multiply((x, y), size)

    def alone(self, frames=None, size=SIZE, **placing):
        """The pictures of one dancer in a room."""
        return [self.draw(room(size), frame, **placing) for frame in frames or range(len(self.cutouts))]


def room(size=SIZE, wall=(38, 44, 58), floor=(70, 60, 52)):
    picture = Image.new("RGB", size, wall)
    picture.paste(floor, (0, round(0.7 * size[1]), *size))
    return picture


def write_video(path, pictures, fps=FPS, times=None, codec="libx264", pixels="yuv420p", prepare=None, options=None):
    """`times` gives each picture's seconds, for a variable rate. `prepare` may change the stream before it is used."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with av.open(str(path), "w", options=options or {}) as container:
        quick = {"libx264": {"preset": "ultrafast", "crf": "20"}, "libvpx-vp9": {"deadline": "realtime"}}
        quick["libx265"] = {"preset": "ultrafast", "x265-params": "log-level=none"}
        stream = container.add_stream(codec, fps, quick.get(codec, {"b": "2M"}))
        (stream.width, stream.height), stream.pix_fmt = pictures[0].size, pixels
        tick = stream.codec_context.time_base = Fraction(1, fps if times is None else 600)
        if prepare:
            prepare(stream)
        for index, picture in enumerate(pictures):
            frame = av.VideoFrame.from_ndarray(np.asarray(picture))
            frame.pts, frame.time_base = index if times is None else round(times[index] / tick), tick
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


def render_mannequin(folder):
    """Render a second and a half of hip-hop through a perspective camera. This empties Blender's scene."""
    import bpy
    from bpy_extras.object_utils import world_to_camera_view
    from in_blender import joints

    from choreoscope.addon.scene import stage
    from choreoscope.addon.scene.compat import set_output_format

    bpy.ops.wm.read_homefile(use_factory_startup=True)
    scene, take = bpy.context.scene, danced(dancer=None).trimmed(2, 3.5)
    figure = stage.add_take(scene, take)
    stage.arrange(scene)
    for item in scene.objects:
        item.hide_render = item.type in ("MESH", "FONT", "CURVE") and item != figure.body
    frames = range(scene.frame_start, scene.frame_start + len(take))
    places = np.array([joints(figure.rig, frame) for frame in frames])
    camera, render, shading = scene.camera, scene.render, scene.display.shading
    camera.data.type, camera.data.lens, camera.rotation_euler = "PERSP", 52, (np.pi / 2, 0, 0)
    camera.location = places[:, 0].mean(axis=0) * (1, 1, 0) + _CAMERA
    shading.color_type, shading.single_color, scene.display.render_aa = "SINGLE", (0.9, 0.8, 0.7), "OFF"
    set_output_format(scene, "TARGA")
    render.resolution_x = render.resolution_y = _SIDE
    render.film_transparent, render.image_settings.color_mode, render.filepath = True, "RGBA", str(folder / "###")
    scene.frame_end = frames[-1]
    bpy.ops.render.render(animation=True)
    vector = type(camera.location)
    seen = np.array([[world_to_camera_view(scene, camera, vector(joint))[:2] for joint in pose] for pose in places])
    cutouts = [Image.open(path).convert("RGBA") for path in sorted(folder.glob("*.tga"))]
    return Mannequin(take, cutouts, seen * (1, -1) + (0, 1))
