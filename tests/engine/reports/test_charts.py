import base64
import csv
import hashlib
import re
from xml.etree import ElementTree

import numpy as np
import pytest

from choreoscope.engine.reports.charts import bar_chart, heat_map, line_chart
from choreoscope.engine.reports.provenance import Provenance, hashed_files, provenance_block
from choreoscope.engine.statistics import interval_text
from choreoscope.engine.version import version

NAME = "=A<b>&"
CHARTS = [
    (line_chart("Loss", {NAME: [3.0, np.nan]}, "Epoch", "Loss"), [[f"'{NAME}", "1", "3.0"], [f"'{NAME}", "2", ""]]),
    (bar_chart("Accuracy", {NAME: np.float64(0.5)}, {NAME: (0.25, 0.75)}), [[f"'{NAME}", "0.5", "0.25", "0.75"]]),
    (heat_map("Who", np.array([[1.0, 2.0]]), ["r"], ["a", NAME]), [["r", "a", "1.0"], ["r", f"'{NAME}", "2.0"]]),
]


@pytest.mark.parametrize(("chart", "numbers"), CHARTS, ids=["line", "bar", "heat"])
def test_a_chart_can_be_saved_with_its_numbers(chart, numbers):
    saved = {kind: base64.b64decode(data) for data, kind in re.findall(r'base64,([^"]*)" download="\w+\.(\w+)"', chart)}
    picture = ElementTree.fromstring(saved["svg"])
    assert picture.tag == "{http://www.w3.org/2000/svg}svg" and NAME in picture.itertext()
    assert list(csv.reader(saved["csv"].decode("utf-8-sig").splitlines()))[1:] == numbers


def test_provenance_gives_version_settings_seed_and_present_hashes(tmp_path):
    (file := tmp_path / "a&b.csv").write_bytes(b"before")
    hashed_files([file])
    file.write_bytes(b"now")
    block = provenance_block(Provenance({"folds": 3}, hashed_files([file, file, tmp_path / "gone.csv"]), seed=0))
    assert version() in block and "folds: 3\nseed: 0" in block
    assert re.findall(r"(\w{64})  (.*?)<", block) == [(hashlib.sha256(b"now").hexdigest(), "a&amp;b.csv")]


def test_an_interval_never_reads_as_a_certainty():
    assert interval_text(0.5, 0.75) == "0.50 to 0.75"
    assert interval_text(0.9961, 1.0) == "0.996 to 1.000"
    assert interval_text(0.99961, 1.0, 1, "%") == "99.96% to 100.00%"
    assert interval_text(1.0, 1.0) == interval_text(-1e-9, 1e-9) == interval_text(np.nan, 1) == "no interval"


def test_a_line_of_one_point_shows_and_its_axis_stops_at_a_share_of_1():
    chart = line_chart("Accuracy", {"GCN": [1.0]}, "Epoch", "Share")
    assert '<circle cx="62.0" cy="40.0"' in chart and ">1.2<" not in chart
