from dataclasses import replace
from functools import partial

import numpy as np
import pytest

pytest.importorskip("torch")

import torch

from choreoscope.engine.errors import Refusal
from choreoscope.engine.network.data.clips import make_clip
from choreoscope.engine.network.examples import Example
from choreoscope.engine.network.nn.architecture import Architecture
from choreoscope.engine.network.nn.hgcn import Batch, HGCNAttention
from choreoscope.engine.network.presets import DESIGNS, HGCN_ATTENTION, PRESETS
from choreoscope.engine.network.rocket import ridge
from choreoscope.engine.network.trainer import learning_rate_at
from choreoscope.engine.network.training import train
from choreoscope.engine.sample import Fault
from support import CRANE, HORSE, danced

from_scratch = partial(train, design=HGCN_ATTENTION)


class Cancelled(Exception):
    pass


@pytest.fixture
def brief(monkeypatch):
    """Four epochs of two small batches."""
    monkeypatch.setitem(
        PRESETS, "default", replace(PRESETS["default"], epochs=4, batches_per_epoch=(2, 2), batch_size=8)
    )


def cancel_after_two_epochs(examples, checkpoint):
    def on_epoch(losses):
        if losses["epoch"] == 2:
            raise Cancelled

    with pytest.raises(Cancelled):
        from_scratch(examples, checkpoint=checkpoint, on_epoch=on_epoch)


def epochs_run(examples, **settings):
    texts = []
    network = from_scratch(examples, progress=lambda share, text: texts.append(text), **settings)
    return network, sorted({int(text.split()[1]) for text in texts if text.startswith("Epoch") and "left" in text})


def test_resuming_gives_the_network_that_an_unbroken_run_gives(brief, standards, tmp_path):
    examples, checkpoint = standards[:2], tmp_path / "checkpoint"
    cancel_after_two_epochs(examples, checkpoint)
    reported = []
    resumed, epochs = epochs_run(examples, checkpoint=checkpoint, on_epoch=reported.append)
    unbroken = from_scratch(examples)
    assert epochs == [3, 4]
    assert reported == resumed.info.curves == unbroken.info.curves
    assert resumed.assess(examples[0].take).score == unbroken.assess(examples[0].take).score
    assert not checkpoint.exists()


@pytest.mark.parametrize("change", ["seed", "takes", "damage"])
def test_a_checkpoint_of_something_else_is_not_resumed(brief, standards, tmp_path, change):
    checkpoint = tmp_path / "checkpoint"
    cancel_after_two_epochs(standards[:2], checkpoint)
    if change == "damage":
        checkpoint.write_bytes(checkpoint.read_bytes()[:999])
    examples = standards[1:3] if change == "takes" else standards[:2]
    assert epochs_run(examples, checkpoint=checkpoint, seed=int(change == "seed"))[1] == [1, 2, 3, 4]


@pytest.mark.parametrize("settings", [{}, {"design": HGCN_ATTENTION, "effort": 0.15}])
def test_it_learns_what_the_teacher_minds_and_what_they_do_not(settings):
    def take(dancer, arm, lean):
        return danced(HORSE, Fault("lower", arm, "Punches"), Fault("lean", lean, "Horse stance"), dancer=dancer)

    sizes = np.random.default_rng(0).uniform(0, (45, 20), (30, 2))
    examples = [
        Example(take(index % 10, arm, lean), HORSE, str(index % 10), score=10 - arm / 6)
        for index, (arm, lean) in enumerate(sizes)
    ]
    network = train(examples, **settings)
    correct, leaning, dropped = (network.assess(take(12, *faults)) for faults in ((3, 3), (3, 18), (40, 3)))
    assert dropped.score == pytest.approx(10 - 40 / 6, abs=1.5)
    assert correct.score - dropped.score > 3 > 3 * abs(correct.score - leaning.score)
    assert max(dropped.parts, key=dropped.parts.get) == "left_arm"
    assert 0 < dropped.uncertainty < 1.5


@pytest.mark.parametrize(
    "marks",
    [
        [{"standard": True}],
        [{"score": 7}, {"score": 7}],
        [{"score": -1}, {"score": 4}],
        [{"score": 1}, {"score": 4}, {"standard": True, "action": CRANE}, {}],
    ],
)
@pytest.mark.parametrize("design", [None, HGCN_ATTENTION])
def test_the_smallest_classes_train(brief, marks, design):
    examples = [Example(danced(mark.get("action", HORSE), seed=seed), **mark) for seed, mark in enumerate(marks)]
    network = train(examples, design=design, effort=1 if design else 0.01)
    found, (low, high) = network.assess(danced(HORSE, dancer=1)), network.info.scale
    assert low <= found.score <= high
    assert np.isfinite([found.uncertainty, *found.parts.values()]).all()


def test_a_rare_action_survives_when_a_large_sheet_is_sampled(standards, monkeypatch):
    monkeypatch.setattr(ridge, "MAX_ROWS", 3)
    network = train([*standards[:3] * 10, standards[3]], effort=0.01)
    assert network.assess(standards[4].take).action == CRANE


@pytest.mark.parametrize("settings", [{"effort": 0}, {"effort": float("nan")}, {"effort": 1e9}, {"seed": -1}])
def test_impossible_settings_are_refused(standards, settings):
    with pytest.raises(Refusal, match="cannot be used"):
        train(standards, **settings)


def test_takes_with_no_mark_teach_nothing():
    with pytest.raises(Refusal, match="nothing to learn"):
        train([Example(danced(HORSE))])


@pytest.mark.parametrize(("preset", "design"), [("paper", HGCN_ATTENTION), *(("default", name) for name in DESIGNS)])
def test_a_clips_result_never_depends_on_its_batch(standards, preset, design):
    sizes = PRESETS[preset]
    architecture = Architecture(sizes.widths, sizes.dilations, sizes.temporal_kernel, DESIGNS[design])
    hgcn = HGCNAttention(architecture, actions=2, frames=64).eval()
    clips = [make_clip(example.take, 64) for example in standards[2:5]]
    for action in range(2) if hgcn.reference else ():
        hgcn.reference.store(action, [clips[action].directions])
    with torch.no_grad():
        together, alone = (
            hgcn(Batch.from_clips(some), lambda logits: logits.argmax(dim=1)) for some in (clips, clips[:1])
        )
    for many, one in zip(together, alone, strict=True):
        torch.testing.assert_close(many[:1], one, atol=1e-4, rtol=1e-4)


def test_the_papers_schedule():
    rates = [learning_rate_at(PRESETS["paper"], epoch / 65) for epoch in (1, 5, 34, 36, 54, 56)]
    assert rates == pytest.approx([0.02, 0.1, 0.1, 0.01, 0.01, 0.001])


def test_the_papers_layers_learn(monkeypatch, standards):
    monkeypatch.setitem(PRESETS, "paper", replace(PRESETS["paper"], batch_size=6, epochs=10, decay_epochs=(8,)))
    sped_up = [replace(each, take=replace(each.take, times=each.take.times / 2)) for each in standards]
    curves = train(sped_up, preset="paper", design="HGCN-Attention, no generated takes").info.curves
    assert curves[-1]["loss"] < curves[0]["loss"] / 2
