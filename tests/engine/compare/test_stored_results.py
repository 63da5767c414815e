"""Synthetic files in version 2 of the standard's and the comparison's formats. Never change them."""

from pathlib import Path

import pytest

from choreoscope.engine.compare.result import Comparison
from choreoscope.engine.compare.template import Template

STORED = Path(__file__).parents[2] / "stored" / "version-2"


def test_a_standard_opens_whole():
    standard = Template.unpack(STORED / "synthetic.standard")
    assert (standard.take_count, standard.sides, standard.leniency) == (2, "fixed", -0.5)
    assert (standard.unjudged, standard.spread.mean()) == ((("head", 0.2, 0.6),), pytest.approx(2.608, abs=0.001))


def test_a_comparison_opens_whole():
    result = Comparison.unpack(STORED / "synthetic.comparison")
    assert (result.score, result.lost["left_arm"]) == (74.19, 25.68)
    assert result.corrections[0].caption == "Lift the left arm higher: left arm 44° too low, 0.0 to 1.5 s"
