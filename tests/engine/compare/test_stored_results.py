"""Synthetic files in version 2 of the standard's and the comparison's formats. Never change them."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from choreoscope.engine.compare.learning import make_template
from choreoscope.engine.compare.result import Comparison
from choreoscope.engine.compare.template import Template
from choreoscope.engine.motion.footage import Footage
from choreoscope.engine.motion.skeleton import JOINTS
from support import danced

STORED = Path(__file__).parents[2] / "stored" / "version-2"


def test_a_standard_opens_whole():
    standard = Template.unpack(STORED / "synthetic.standard")
    assert (standard.take_count, standard.sides, standard.leniency) == (2, "fixed", -0.5)
    assert (standard.unjudged, standard.spread.mean()) == ((("head", 0.2, 0.6),), pytest.approx(2.608, abs=0.001))


def test_a_comparison_opens_whole():
    result = Comparison.unpack(STORED / "synthetic.comparison")
    assert (result.score, result.lost["left_arm"]) == (74.19, 25.68)
    assert result.corrections[0].caption == "Lift the left arm higher: left arm 44° too low, 0.0 to 1.5 s"


@pytest.mark.parametrize(
    ("named", "believed"),
    [(r"\\server\share\a.mp4", "a.mp4"), ("//server/share/a.mp4", "a.mp4"), (r"C:\Dance\a.mp4", r"C:\Dance\a.mp4")],
)
def test_a_standards_file_cannot_name_a_video_on_another_network_share(named, believed, tmp_path):
    footage = Footage(named, "", (2, 2), np.arange(2.0), np.zeros((2, len(JOINTS), 2)), np.zeros((2, 0, 4)))
    (path := tmp_path / "sent.standard").write_bytes(make_template([replace(danced(), footage=footage)], "a").pack())
    assert Template.unpack(path).take.footage.path == believed
