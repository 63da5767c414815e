import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

pytest.importorskip("torch")

from choreoscope.engine.errors import Refusal
from choreoscope.engine.formats import load_take
from choreoscope.engine.network.model import Network
from choreoscope.engine.network.nn.architecture import Architecture, version_1_architecture
from choreoscope.engine.network.presets import DESIGNS, HGCN_ATTENTION, PRESETS, Design
from choreoscope.engine.storage import Archive

STUDIO = Path(__file__).parents[2] / "stored" / "version-1" / "studio"
VERSION_1, ARCHIVE = STUDIO / "models" / "network.model", Archive("network", 3)
TAKE = load_take(STUDIO / "recordings" / "synthetic-b0.csv")


@pytest.fixture
def saved_again(tmp_path):
    Network.load(VERSION_1).save(tmp_path / "network.model")
    return tmp_path / "network.model"


def contents(path):
    return ARCHIVE.load(path, lambda facts, arrays, version: (facts, arrays))


def edit_architecture(path, change):
    facts, arrays = contents(path)
    ARCHIVE.save(path, facts | {"architecture": facts["architecture"] | change}, arrays)


def answers(path):
    return vars(Network.load(path).assess(TAKE))


def test_saving_again_spells_out_the_architecture_and_keeps_everything_else(saved_again):
    (old, old_arrays), (new, new_arrays) = contents(VERSION_1), contents(saved_again)
    assert new.pop("architecture") == {
        "widths": [48, 48, 48],
        "dilations": [1, 2, 4],
        "temporal_kernel": 3,
        "relations": "attention",
        "temporal": True,
        "augments": True,
        "stores_standards": True,
        "decoder_heads": 4,
        "decoder_dilation": 2,
    }
    old |= old.pop("schooling") | {"history": 4}
    assert new | {"preset": "default", "design": "HGCN-Attention"} == old
    np.testing.assert_equal(new_arrays, old_arrays)


def test_version_2_gives_the_same_answers(saved_again):
    Archive("network", 2).save(saved_again, *contents(saved_again))
    np.testing.assert_equal(answers(saved_again), answers(VERSION_1))


def test_changing_the_presets_and_designs_changes_no_stored_networks_answers(saved_again, monkeypatch):
    before = answers(VERSION_1)
    monkeypatch.setitem(PRESETS, "default", replace(PRESETS["default"], dilations=(4, 1, 1)))
    monkeypatch.setitem(DESIGNS, HGCN_ATTENTION, Design("bones"))
    np.testing.assert_equal([answers(VERSION_1), answers(saved_again)], [before, before])


@pytest.mark.parametrize("change", [{"dilations": [4, 1, 1]}, {"decoder_heads": 2}, {"decoder_dilation": 1}])
def test_settings_that_the_weights_shapes_do_not_show_come_from_the_file(saved_again, change):
    edit_architecture(saved_again, change)
    assert answers(saved_again)["score"] != answers(VERSION_1)["score"]


@pytest.mark.parametrize("preset", PRESETS)
@pytest.mark.parametrize("design", DESIGNS)
def test_every_name_of_version_1_has_an_architecture(preset, design):
    architecture = Architecture.from_json(version_1_architecture(preset, design))
    assert (len(architecture.widths), architecture.design) == ({"default": 3, "paper": 10}[preset], DESIGNS[design])


@pytest.mark.parametrize(
    "change",
    [
        {"widths": [10**6] * 3},
        {"widths": [48] * 10**5, "dilations": [1] * 10**5},
        {"widths": [], "dilations": []},
        {"widths": [48, 48, "48"]},
        {"widths": [64] * 3},
        {"dilations": [1, 2, 10**9]},
        {"dilations": [1, 2, 0]},
        {"dilations": [1, 2, 1.5]},
        {"dilations": [1, 2]},
        {"temporal_kernel": 10**7 + 1},
        {"decoder_heads": 5},
        {"decoder_dilation": 10**9},
        {"relations": "magic"},
    ],
)
def test_absurd_sizes_are_refused_quickly(saved_again, change):
    edit_architecture(saved_again, change)
    started = time.process_time()
    with pytest.raises(Refusal, match="damaged"):
        Network.load(saved_again)
    assert time.process_time() - started < 1
