import json

import numpy as np
import pytest
from layouts import LAYOUTS
from recorders import FRAMES, saved, wide_csv

from choreoscope.cli.main import main
from choreoscope.engine.formats import load_take
from choreoscope.engine.motion.series import length


def test_info_goes_on_past_bad_files(tmp_path, capsys):
    files = [saved(tmp_path, "", "empty.csv"), tmp_path / "missing.csv", saved(tmp_path, LAYOUTS["ntu"][0]())]
    assert main(["info", *map(str, files), "--json"]) == 1
    empty, missing, good = json.loads(capsys.readouterr().out)
    assert "empty" in empty["error"]
    assert "missing.csv" in missing["error"]
    assert [good[key] for key in ("joints", "frames", "fps", "bodies", "keep")] == [25, FRAMES, 30, 2, True]


def test_info_tells_people_what_was_assumed(tmp_path, capsys):
    assert main(["info", str(saved(tmp_path, wide_csv()))]) == 0
    assert "Assumed 30 frames a second" in capsys.readouterr().out


def test_convert_writes_everybody_in_one_space(tmp_path):
    assert main(["convert", str(saved(tmp_path, LAYOUTS["ntu"][0]())), str(tmp_path / "out.csv"), "--all-bodies"]) == 0
    first, second = (load_take(tmp_path / name).positions[0, 0] for name in ("out.csv", "out-2.csv"))
    assert length(second - first) == pytest.approx(np.hypot(1.4, 0.6), abs=0.01)


def test_a_saved_preset_reads_the_next_file_alike(tmp_path):
    source, preset = str(saved(tmp_path, wide_csv())), str(tmp_path / "preset.json")
    main(["convert", source, str(tmp_path / "a.csv"), "--fps", "12", "--mirror", "--save-preset", preset])
    main(["convert", source, str(tmp_path / "b.csv"), "--preset", preset])
    assert (tmp_path / "a.csv").read_text() == (tmp_path / "b.csv").read_text()
    assert load_take(tmp_path / "b.csv").fps == pytest.approx(12)


def test_convert_never_overwrites_its_source(tmp_path, capsys):
    source = saved(tmp_path, wide_csv())
    assert main(["convert", str(source), str(source)]) == 1
    assert "overwrite" in capsys.readouterr().err
    assert source.read_text() == wide_csv()
