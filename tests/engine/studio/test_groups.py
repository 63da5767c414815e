from functools import cache

import numpy as np
import pytest

from choreoscope import Refusal, Studio
from choreoscope.engine.jobs.erasure import erase_dancer
from choreoscope.engine.jobs.groups import add_group
from choreoscope.engine.jobs.intake import add_folder
from choreoscope.engine.jobs.revising import trim_take
from choreoscope.engine.sample.sensor import write_team_recording
from choreoscope.engine.studio.groups import load_members
from support import DRAGON, team_danced


@cache
def line():
    return [take.trimmed(0, 1) for take in team_danced(DRAGON)]


def three(path, first=0):
    path.parent.mkdir(exist_ok=True)
    write_team_recording(line()[first : first + 3], path)
    return path


def test_those_who_are_left_after_an_erasure_keep_their_places(tmp_path):
    studio = Studio(tmp_path / "studio")
    for take_id, name in zip(add_group(studio, [three(tmp_path / "three.csv")]), ("Ana", "Bo", "Cy"), strict=True):
        studio.label(take_id, dancer=name)
    hips = [take.positions[0, 0] for take in load_members(studio.rows())]
    assert np.allclose(np.linalg.norm(np.diff(hips, axis=0), axis=1), 1.4, atol=0.3)  # The list runs along the line.
    before = load_members(studio.rows())[1:]
    erase_dancer(studio, "Ana")
    assert not (studio.recordings / "three.csv").exists()
    for old, new in zip(before, load_members(studio.rows()), strict=True):
        assert np.allclose(old.positions, new.positions, atol=1e-3, equal_nan=True)


def test_a_team_from_another_sheet_is_not_merged_with_the_studios_own(tmp_path):
    studio = Studio(tmp_path / "studio")
    add_group(studio, [three(tmp_path / "ours.csv")])
    three(tmp_path / "theirs" / "three.csv", 3)
    (tmp_path / "theirs" / "takes.csv").write_text("file,body,together\nthree.csv,1,Team 1\nthree.csv,2,Team 1\n")
    add_folder(studio, tmp_path / "theirs")
    assert [row.together for row in studio.rows()] == ["Team 1"] * 3 + ["Team 2"] * 2


def test_members_who_were_trimmed_apart_are_refused(tmp_path):
    studio = Studio(tmp_path / "studio")
    first, *_ = add_group(studio, [three(tmp_path / "three.csv")])
    trim_take(studio.rows()[0].load(), 0.4, 9, studio, first)
    with pytest.raises(Refusal, match="Team 1: its takes were trimmed apart"):
        load_members(studio.rows())


def test_a_soloist_is_not_added_as_a_team(tmp_path):
    write_team_recording(line()[:1], tmp_path / "alone.csv")
    with pytest.raises(Refusal, match="a team has 2 to 24"):
        add_group(studio := Studio(tmp_path / "studio"), [tmp_path / "alone.csv"])
    assert not studio.rows() and not list(studio.recordings.iterdir())
