"""What one button has worked out, the next does not work out again."""

import io
from collections import Counter
from dataclasses import replace
from pathlib import Path
from unittest.mock import MagicMock

import bpy
import pytest

from choreoscope.addon import worker
from choreoscope.addon.ui.framework import listing, refreshing
from choreoscope.engine.compare.template import Template
from choreoscope.engine.identity import style
from choreoscope.engine.sample import Fault
from choreoscope.engine.studio import footage, memory
from support import CRANE, danced, recorded

OPS = bpy.ops.choreoscope


@pytest.fixture
def calls(monkeypatch):
    """Counts the costly calls. The worker's own loop serves each request in this process, where they can be seen."""
    counts = Counter()

    def count(owner, name):
        work = getattr(owner, name)
        monkeypatch.setattr(owner, name, lambda *args: counts.update([name]) or work(*args))

    def launch(arguments, *args, **options):
        def serve(line):
            monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(line)))
            worker.serve(Path(arguments[-1]))

        return MagicMock(**{"poll.return_value": None, "stdin.write": serve})

    for each in ((footage, "load_take"), (memory, "compare"), (style, "describe_style"), (Template, "unpack")):
        count(*each)
    worker.WORKER.stop()
    monkeypatch.setattr(worker, "launch", launch)
    monkeypatch.setattr(memory.MEMORY, "room", 0)
    yield counts
    worker.WORKER.stop()
    memory.MEMORY.clear()


def test_each_take_is_read_compared_and_described_once_until_it_or_its_standard_changes(scene, calls, tmp_path):
    for name, dancer in (("A", 0), ("B", 1), ("Teacher", None)):
        recorded(tmp_path / "lesson" / f"{name}_wings.csv", CRANE, dancer=dancer)
    OPS.add_folder(directory=str(tmp_path / "lesson"))
    OPS.make_standard()
    OPS.compare()
    studio = listing.studio_of(scene)

    def scores():
        OPS.make_report()
        return (studio.report / "scores.csv").read_bytes()

    remembered = scores()
    OPS.show_takes(which="NONE")
    OPS.show_takes(which="LISTED")
    unpacked = calls["unpack"]
    refreshing.refresh(scene)
    assert calls["unpack"] == unpacked and listing.active_standard(scene).on_stage
    OPS.find_style()
    OPS.find_style()
    assert (calls["load_take"], calls["compare"], calls["describe_style"]) == (3, 3, 3)

    calls.clear()
    memory.MEMORY.clear()
    assert scores() == remembered and calls == {"load_take": 2, "compare": 2}
    calls.clear()
    recorded(studio.recordings / "A_wings.csv", CRANE, Fault("lower", 40, "Look"), dancer=0)
    assert scores() != remembered and calls == {"load_take": 1, "compare": 1}

    studio.library.update(listing.standard_path(scene), replace(listing.chosen_template(scene), strictness="easy"))
    calls.clear()
    scores()
    refreshing.refresh(scene)
    assert calls == {"unpack": 1, "compare": 2} and "Easy" in listing.active_standard(scene).about


def test_the_longest_unused_result_makes_room():
    take, kept, made = danced(), memory.Memory(), []
    kept.room = 2 * len(take.pack())
    for key in "abacab":
        kept.recall(type(take), lambda key=key: key, lambda key=key: made.append(key) or take)
    assert made == list("abcb")
