import pytest
from participants import planned

from choreoscope.addon.trial.round import ordinal
from choreoscope.addon.trial.screens import Screens
from choreoscope.engine.trials.session import Screen, Session
from languages import english_in


@pytest.mark.parametrize(
    "protocol",
    [
        {"practice": True, "time_limit": 600, "plays": 2, "view": "mirror", "rounds": 1},
        {"practice": True, "plays": 1, "view": "back", "rounds": 1, "conditions": ("still",), "dancers": 2},
        {"plays": 3, "rounds": 1, "conditions": ("single",), "dancers": 2},
        {"rounds": 1, "dancers": 2},
    ],
)
def test_a_participant_meets_no_english_and_nothing_is_cut_off(spoken, tmp_path, protocol):
    trial = planned(tmp_path, **protocol)
    session, seen = Session(trial, "P01"), {}

    def look(session):
        for session.paused in (True, False):
            seen.setdefault(session.screen, []).extend(Screens(session).draw().labels)

    while Screen.THANKS not in seen:
        look(session)
        if not trial.has_finished("P01"):
            look(Session(trial, "P01"))  # As if they had stopped here and come back.
        for place in range(len(session.state.picks)) if session.screen == Screen.ROUND else ():
            session.pick(place)
            session.enlarge(place)
            look(session)
        session.proceed()
    assert set(seen) >= set(Screen) - {Screen.READY}
    labels = [label for each in seen.values() for label in each]
    left = {word for label in labels for word in english_in(label.text, session.name)}
    assert left <= {"Esc", "Enter", "Shift", "Space", "English"}
    assert all(label.x > 0 and 20 < label.y < 700 for label in labels)


def test_ranks_are_worded_as_ordinals():
    assert " ".join(map(ordinal, (1, 2, 3, 4, 11, 13, 21, 23))) == "1st 2nd 3rd 4th 11th 13th 21st 23rd"
