"""A live take, while another program holds the studio's sheet."""

import pytest
from holding import hold
from replaying import own_clock

from choreoscope.engine import storage
from choreoscope.engine.formats import load_take
from choreoscope.engine.jobs import recording
from choreoscope.engine.jobs.intake import add_folder
from choreoscope.engine.jobs.recording import LiveOptions, record_into_studio
from choreoscope.engine.studio.studio import Studio
from support import CRANE, danced

TAKE = danced(CRANE).trimmed(0, 1)


@pytest.fixture
def record(tmp_path, monkeypatch):
    """Records with the sheet held from the countdown on, for as long as `is_held(the latest picture)`."""
    monkeypatch.setattr(storage, "HELD_SECONDS", 0.02)
    monkeypatch.setattr(recording, "_LISTING_PAUSE_SECONDS", 0.02)

    def record(is_held):
        studio, pictures, notes = Studio(tmp_path), [], []
        with own_clock(), monkeypatch.context() as patch:
            hold(patch, "replace", lambda: pictures and is_held(pictures[-1]))
            options = LiveOptions(60, 0.1, TAKE.pack())
            answer = record_into_studio(studio, "A", "Crane", "2026-09-21", options, 4, pictures.append, notes.append)
        return studio, answer, notes

    return record


@pytest.mark.parametrize("until", [0.5, 60], ids=["in mid-take", "at its end"])
def test_the_take_is_whole_and_is_listed_once_the_sheet_is_free(record, until):
    studio, answer, notes = record(lambda picture: picture and picture["seconds"] < until)
    (row,) = studio.rows()
    assert (answer, notes, row.dancer) == ((studio.key(row.file), True), [], "A")
    assert row.music_start == pytest.approx(4, abs=0.04)
    assert len(load_take(row.file)) == len(TAKE)


def test_a_take_that_cannot_be_listed_is_whole_and_the_note_says_how_to_list_it(record):
    studio, answer, (note,) = record(lambda picture: True)
    assert (answer, studio.rows()) == (("", False), [])
    assert "Access is denied" in note
    assert note.endswith(f"press Add Folder, and choose {studio.recordings}.")
    (row,), _ = add_folder(studio, studio.recordings)
    assert (row.dancer, row.action, row.date, len(load_take(row.file))) == ("A", "Crane", "2026-09-21", len(TAKE))
