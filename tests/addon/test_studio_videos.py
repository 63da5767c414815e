import shutil
from pathlib import Path

import bpy
import pytest

from choreoscope.addon.scene.figure import dancers, figures
from choreoscope.addon.scene.footage import unprepared
from choreoscope.addon.ui.framework import listing, refreshing
from choreoscope.addon.ui.takes.who_is_who import PORTRAITS
from choreoscope.engine.formats import ReadOptions, load_take
from choreoscope.engine.studio.footage import load_row
from choreoscope.engine.video.tracked import kept_file
from support import two_people

OPS = bpy.ops.choreoscope


def folders_shown(scene):
    assert unprepared(scene) == []
    return [Path(figure.take().footage.path).parents[1].name for figure in figures(scene)]


def test_a_dropped_video_keeps_its_footage_until_its_dancer_is_deleted(dance_video, scene, tmp_path):
    (phone := tmp_path / "phone").mkdir()
    video, _ = (shutil.copy(each, phone) for each in (dance_video, kept_file(dance_video)))
    OPS.import_takes(filepath=video)
    entry = scene.choreoscope.takes[0]
    entry.dancer, entry.standard = "Quill", True
    OPS.make_standard(name="Wave")
    OPS.compare()
    OPS.trim_take(start=0.2)
    OPS.keep_takes()
    shutil.rmtree(phone)
    assert folders_shown(scene) == ["Choreoscope Studio"] * 2
    scene.choreoscope.studio = str(listing.studio_of(scene).folder.rename(tmp_path / "moved"))
    refreshing.watch()
    assert (folders_shown(scene), listing.active_standard(scene).on_stage) == (["moved"] * 2, True)
    OPS.show_takes(which="NONE")
    OPS.show_takes(which="LISTED")
    assert dancers(scene)[0].take().footage.start == pytest.approx(0.2)
    OPS.delete_dancer(dancer="Quill")
    assert (figures(scene), list(listing.studio_of(scene).recordings.iterdir())) == ([], [])
    assert [each for each in bpy.data.images if each.source == "MOVIE"] == []


@pytest.mark.parametrize("way_in", ["studio", "import"])
def test_each_person_who_is_named_becomes_a_take(scene, tmp_path, way_in):
    path = two_people(tmp_path / "in" / "two.csv")
    OPS.add_folder(directory=str(path.parent)) if way_in == "studio" else OPS.import_takes(filepath=str(path))
    OPS.who_is_who()
    assert len(PORTRAITS.icons) == 2
    for names in (["Mei", "Ren"], ["", "Noa"]):
        OPS.name_people(people=[{"name": "", "dancer": name} for name in names])
        found = [(entry.dancer, entry.body, entry.is_chosen) for entry in scene.choreoscope.takes]
        assert found == [(name, body, True) for body, name in enumerate(names, 1) if name]
    (figure,) = dancers(scene)
    assert figure.take().positions == pytest.approx(load_take(path, ReadOptions(body=2)).positions, nan_ok=True)


@pytest.mark.parametrize("order", [("keep", "mirror"), ("keep", "trim", "mirror"), ("mirror", "keep")])
def test_the_mirror_switch_flips_a_take_and_its_footage_and_is_kept_in_its_row(dance_video, scene, tmp_path, order):
    video, _ = (shutil.copy(each, tmp_path) for each in (dance_video, kept_file(dance_video)))
    OPS.import_takes(filepath=video)
    steps = {"keep": OPS.keep_takes, "trim": OPS.trim_take, "mirror": lambda: OPS.turn_take(mirror=True)}
    for step in order:
        steps[step]()
    plain, studio = load_take(video), listing.studio_of(scene)
    for mirror, right in ((True, plain.mirrored()), (False, plain)):
        (row,) = studio.rows()
        assert (row.reading.mirror, listing.active_take(scene).mirror) == (mirror, mirror)
        for take in (load_row(row), dancers(scene)[0].take()):
            assert take.footage.mirrored == mirror
            assert take.positions == pytest.approx(right.positions, abs=1e-4, nan_ok=True)
        OPS.turn_take(mirror=False) if mirror else None
    OPS.show_takes(which="NONE")
    assert [each for each in bpy.data.images if each.source == "MOVIE"] == []
