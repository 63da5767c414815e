from participants import planned

from choreoscope.addon.trial.screens import Screens
from choreoscope.engine.trials.session import Screen, Session
from languages import english_in


def test_a_participant_meets_no_english(spoken, tmp_path):
    trial = planned(tmp_path, practice=True, time_limit=600, plays=2, view="mirror", rounds=1)
    screens, seen = Screens(Session(trial, "P01")), {}
    sitting = screens.sitting

    def look():
        for sitting.paused in (True, False):
            seen.setdefault(sitting.screen, []).extend(words.text for words in screens.picture().words)

    while Screen.THANKS not in seen:
        look()
        for place in range(len(sitting.attempt.picks)) if sitting.screen == Screen.ROUND else ():
            sitting.pick(place)
            look()
        sitting.proceed()
    assert set(seen) == set(Screen)
    name = sitting.plan.dancers["P01"].name
    left = {word for texts in seen.values() for text in texts for word in english_in(text, name)}
    assert left <= {"Esc", "Enter", "Shift", "Space"}
