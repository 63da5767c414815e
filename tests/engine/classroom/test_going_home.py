import base64
import csv
import html
import io
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from choreoscope.addon.render.fonts import fonts_folder
from choreoscope.engine.classroom.feedback_script import SHORTEST_POINT, FeedbackScript
from choreoscope.engine.classroom.languages import with_languages
from choreoscope.engine.classroom.pages.student import student_page
from choreoscope.engine.classroom.performers import Performer
from choreoscope.engine.classroom.priorities import teaching_priorities
from choreoscope.engine.classroom.report import report_files
from choreoscope.engine.classroom.results import StudentResult
from choreoscope.engine.classroom.strengths import best_passage, find_strengths
from choreoscope.engine.compare.comparison import compare
from choreoscope.engine.compare.learning import make_template
from choreoscope.engine.compare.words.phrase_names import phrase_name
from choreoscope.engine.film.lettering import Lettering
from choreoscope.engine.film.page import shot_frames, still
from choreoscope.engine.formats.sheet import SheetRow
from choreoscope.engine.messages import for_reader, translate
from choreoscope.engine.motion.skeleton import JOINT
from choreoscope.engine.sample import Fault
from choreoscope.engine.studio.review.editing import Editor
from choreoscope.engine.studio.review.feedback import apply_review
from choreoscope.engine.studio.review.lines import LineEnd
from choreoscope.engine.studio.review.marking import Marking, letter_bands
from choreoscope.engine.studio.review.remarks import Pin, Remark, Review
from support import CRANE, HIP_HOP, danced, frames_of, hidden, standard

LINE = LineEnd("left_shoulder", 0, 0), LineEnd("left_shoulder", 0.9, 0)


def result_of(take, name="Mei", **labels):
    template = standard(CRANE)
    return StudentResult(SheetRow(Path("a.csv"), name, **labels), take, template, compare(take, template), None)


def changed(result, name="Mei", date="", **changes):
    return replace(result, row=replace(result.row, dancer=name, date=date), **changes)


def script_of(result):
    dancer = Performer("Mei", result.take, result.comparison, None, "", "DEVIATION", result.review, result.marking)
    return FeedbackScript(replace(dancer, note=result.row.note), result.comparison, result.template, 30)


def words_of(page):
    return html.unescape(re.sub("<head>.*</head>|<[^>]*>", " ", page.decode(), flags=re.DOTALL))


@pytest.fixture(scope="module")
def faulty():
    return result_of(danced(CRANE, Fault("lower", 45, "Crane stance", "left_arm"), Fault("lean", 25, "Land")))


@pytest.fixture(scope="module")
def reviewed(faulty):
    lean, arm = sorted(faulty.comparison.corrections, key=lambda each: each.part == "left_arm")
    remarks = Remark(0.5, 1, "head", words="Eyes {up}"), Remark.about(lean, struck=True), Remark.about(arm, "Wings!")
    review = Review(remarks, (Pin(2.0, "Level with this", (LINE,)),), "Sit lower")
    return replace(faulty, row=replace(faulty.row, note="See you on Friday"), review=review)


@pytest.fixture(scope="module")
def unusable():
    take = danced(CRANE)
    limbs = [index for name, index in JOINT.items() if name.endswith(("elbow", "wrist", "knee", "ankle"))]
    take.positions[:, limbs], take.confidence[:, limbs] = np.nan, 0
    return result_of(take, "Lost"), result_of(danced(HIP_HOP), "Other")


def test_all_that_the_teacher_said_reaches_the_video_and_the_page_in_order(reviewed):
    said = ["Sit lower", "Eyes {up}", "Wings!", "Level with this"]
    opening, _, *shots, note, recap = script_of(reviewed).shots()
    assert [shot.caption for shot in (opening, *shots, note)] == [*said, "See you on Friday"]
    assert (shots[0].panes[1].ringed, recap.listed) == (("head",), ["1. Eyes {up}", "2. Wings!"])
    assert all(len(shot) >= 30 * SHORTEST_POINT for shot in shots[:2])
    assert "Chest up" not in (words := words_of(student_page([reviewed], "en")))
    assert "See you on Friday" in words
    # The teacher's words are theirs, even where they happen to be a cue that has a translation.
    assert re.search(".*".join(map(re.escape, said)), words_of(student_page([reviewed], "ja")))


def test_a_drawn_line_shows_whole_and_only_at_its_moment(reviewed):
    shot = script_of(reviewed).pin_shot(reviewed.review.pins[0])

    def pen(frame):
        pixels = np.asarray(still([shot.panes[1].at(np.array([frame]))], shot.scale, (200, 200))).astype(int)
        return np.flatnonzero((np.abs(pixels - (93, 255, 176)).sum(axis=2) < 40).any(axis=0))

    assert (shot.panes[1].roles[0].times[-1], len(pen(0))) == (2.0, 0)
    assert len(pen(-1)) > 50 and pen(-1).max() < 199


def test_the_longest_note_is_written_to_its_end(reviewed):
    def drawn(words):
        shot = script_of(reviewed).pin_shot(Pin(0, "word " * 46 + words))
        page, *_ = next(shot_frames(shot, (320, 180), 30, Lettering(fonts_folder(), "en")))
        return page.picture.tobytes(), len(shot) / 30

    (first, seconds), (second, _) = drawn("left"), drawn("down")
    assert first != second and seconds > 15


@pytest.mark.parametrize(("name", "size"), [("Alexandra Papadopoulou", (180, 320)), ("Papadopoulou " * 4, (320, 180))])
def test_a_name_keeps_its_size_in_every_shot(reviewed, name, size):
    class Measuring(Lettering):
        def write(self, picture, text, x, y, size, colour, room, bold=False):
            if text == name:
                widths.append(min(self.width(text, size, bold), room))

    script, widths = script_of(reviewed), []
    shots = replace(script, dancer=replace(script.dancer, label=name)).shots()
    for shot in shots:
        next(shot_frames(shot, size, 30, Measuring(fonts_folder(), "en")))
    assert widths == pytest.approx(widths[:1] * len(shots))


def test_the_praised_passage_keeps_clear_of_a_fault_that_lasts_nearly_all_the_dance(faulty):
    take, found = faulty.take, faulty.comparison.corrections[0]
    advice = apply_review(Review(), [replace(found, start=0.7, end=take.seconds - 0.7)], take.seconds).advice
    comparison = replace(faulty.comparison, moments=np.zeros(len(take)))
    start, end = best_passage(take, faulty.template, comparison, advice, None)
    assert end - start > 0.3 and (end < 0.7 or start > take.seconds - 0.7)


def test_praise_is_measured_and_never_contradicts_a_correction(faulty):
    def praise(result):
        return " ".join(each.words for each in result.strengths)

    assert ("Your legs" in praise(faulty), "Your arms" in praise(faulty), "your body" in praise(faulty)) == (1, 0, 0)
    assert "Your legs" not in praise(replace(faulty, review=Review((Remark(1, 2, "left_leg", words="Heel down"),))))
    struck = Review(tuple(Remark.about(each, struck=True) for each in faulty.comparison.corrections))
    assert "Your arms" not in praise(replace(faulty, review=struck))
    times = script_of(faulty).shots()[0].panes[1].roles[0].times
    assert (
        np.nanmean(faulty.comparison.excess[np.round(times * 30).astype(int)])
        < np.nanmean(faulty.comparison.excess) / 2
    )


def test_limbs_that_take_no_part_earn_no_praise():
    take = danced(CRANE)
    lower = [index for name, index in JOINT.items() if name.endswith(("hip", "knee", "ankle", "foot"))]
    take.positions[:, lower] = take.positions[:, :1] + take.positions[0, lower] - take.positions[0, 0]
    template = make_template([take], "Arms only")
    said = " ".join(each.words for each in find_strengths(take, template, compare(take, template), []))
    assert ("Your arms" in said, "Your legs" in said) == (True, False)


def test_a_best_phrase_that_is_corrected_is_not_the_first_praise(faulty):
    marks = [replace(each, score=95 - 10 * at) for at, each in enumerate(faulty.comparison.phrase_marks)]
    comparison, seconds = replace(faulty.comparison, phrase_marks=marks), faulty.take.seconds
    advice = apply_review(Review(), [replace(comparison.corrections[0], start=0, end=seconds)], seconds).advice
    first, *others = find_strengths(faulty.take, faulty.template, comparison, advice)
    assert first.words.startswith("Your legs") and any("best phrase" in each.words for each in others)


def test_what_to_teach_next_is_what_the_teacher_let_stand(faulty, reviewed):
    first, second, own = teaching_priorities([changed(faulty, "A"), changed(reviewed, "B"), changed(faulty, "C")])
    assert (first.example[1].part, first.dancers, first.phrase) == ("left_arm", ["A", "B", "C"], "Crane stance")
    assert (second.example[1].cue, second.dancers, own.dancers) == ("Chest up", ["A", "C"], ["B"])


def test_a_low_right_arm_is_not_taught_as_a_low_left_one_unless_it_is_its_mirror_image(faulty):
    other = result_of(danced(CRANE, Fault("lower", 45, "Crane stance", "right_arm")), "C")
    found = teaching_priorities([changed(faulty, "A"), result_of(faulty.take.mirrored(), "B"), other])
    assert [each.dancers for each in found if each.example[1].part != "trunk"] == [["A", "B"], ["C"]]


def test_the_teacher_can_save_a_students_bars_with_their_numbers(faulty):
    page = report_files([faulty], [])[0]["index.html"].decode()
    saved = {name: base64.b64decode(data) for data, name in re.findall(r'base64,([^"]*)" download="([^"]*)"', page)}
    marks = {row[0]: row[1] for row in csv.reader(saved["marks.csv"].decode("utf-8-sig").splitlines())}
    assert float(marks["Shape"]) == faulty.comparison.shape and b">Left arm<" in saved["where-the-points-went.svg"]


def test_a_student_is_shown_no_mark_for_a_take_that_was_only_partly_tracked(faulty):
    partly = changed(faulty, comparison=replace(faulty.comparison, seen=0.55))
    files, _ = report_files([partly], [])
    words = words_of(files["students/Mei.html"])
    assert ("could not be marked" in words, "could not be seen" in words, "out of 100" in words) == (True, True, False)
    (row,) = csv.DictReader(io.StringIO(files["scores.csv"].decode("utf-8-sig")))
    assert (bool(row["score"]), row["passed"], "out of 100" in words_of(files["index.html"])) == (True, "", False)
    assert script_of(partly)._mark() == script_of(partly).dancer.result == "only 55% tracked"


def test_of_a_partly_tracked_take_only_what_the_teacher_vouches_for_goes_home(faulty):
    partly = changed(faulty, comparison=replace(faulty.comparison, seen=0.55))
    first, second = (each.cue for each in faulty.comparison.corrections)
    (shot,), words = script_of(partly).shots(), words_of(student_page([partly], "en"))
    assert (shot.caption, shot.scale) == ("The camera did not see you well enough", None)
    assert [each in words for each in ("camera did not see you", first, second, "Nothing to")] == [1, 0, 0, 0]

    restored = Editor(Review(), partly.comparison.corrections, partly.take.seconds, 0.55).strike(1, False)
    partly = replace(partly, review=replace(restored, praise="Good energy"))
    shots, words = script_of(partly).shots(), words_of(student_page([partly], "en"))
    assert [each.caption for each in shots] == ["Good energy", "One thing to work on", second]
    assert [each in words for each in ("Good energy", first, second)] == [1, 0, 1] and shots[-1].scale


def test_unusable_takes_are_set_apart_and_what_was_untracked_is_empty(faulty, unusable):
    results = [replace(each, row=replace(each.row, class_name="8B", date="2026-09-12")) for each in (faulty, *unusable)]
    files, _ = report_files(results, [])
    overview = files["index.html"].decode().split("<section")[1]
    table, apart = overview.split("Not ranked")
    assert ("8B · 12 Sep 2026" in table, "Lost" in table, "Other" in table, "Lost" in apart, "Other" in apart) == (
        1,
        0,
        0,
        1,
        1,
    )
    for name in ("Lost", "Other"):
        words = words_of(files[f"students/{name}.html"])
        assert ("could not be marked" in words, "out of 100" in words, "What went well" in words) == (
            True,
            False,
            False,
        )
    _, lost, other = csv.DictReader(io.StringIO(files["scores.csv"].decode("utf-8-sig")))
    assert (lost["score"], lost["deviation left_leg"], other["passed"], bool(other["score"])) == ("", "", "", True)
    for result in unusable:
        whole, pinned = script_of(replace(result, review=Review(pins=(Pin(1, "Here"),)))).shots()
        assert (whole.scale, pinned.caption) == (None, "Here")


def test_progress_is_spaced_by_date_and_leaves_out_what_is_set_apart(faulty, unusable):
    days = {"2026-09-01": faulty, "2026-09-08": faulty, "2026-09-15": unusable[1], "2026-09-29": faulty}
    page = student_page([changed(result, date=date) for date, result in days.items()], "en").decode()
    first, second, last = map(float, re.findall(r'<circle cx="([\d.]+)"', page))
    assert (second - first) / (last - first) == pytest.approx(1 / 4, abs=0.01)


def test_hidden_numbers_leave_the_band_in_the_video(faulty):
    shots = script_of(replace(faulty, marking=Marking(10, letter_bands(10), hide_numbers=True))).shots()
    assert [shot.panes[1].result for shot in shots if shot.panes[1].result] == ["A"]
    assert not re.search(r"\d", " ".join(shot.detail for shot in shots))


def test_a_students_language_is_the_last_that_any_of_their_rows_names():
    cells, notes = [("A", "Japanese"), ("A", ""), ("B", "ja"), ("B", "中文"), ("C", "French"), ("D", "")], []
    rows = with_languages([SheetRow(Path("a"), name, language=cell) for name, cell in cells], notes.append)
    assert ([row.language for row in rows], ["French" in each for each in notes]) == (
        ["ja", "ja", "zh", "zh", "", ""],
        [True],
    )


def with_phrases(result, *phrases):
    template = replace(result.template, phrases=phrases)
    return replace(result, template=template, comparison=compare(result.take, template))


def test_numbered_phrases_are_in_the_students_language_and_the_teachers_names_are_kept(faulty):
    first, *rest = faulty.template.phrases
    numbered = (each._replace(name=f"フレーズ{number}") for number, each in enumerate(rest, 2))
    result = with_phrases(faulty, first._replace(name="Take 1"), *numbered)
    page = words_of(student_page([result], "en"))
    assert ("Take 1" in page, " in Phrase " in page, "フレーズ" in page) == (True, True, False)
    running = {for_reader(each, "zh") for shot in script_of(result).shots() for each in shot.running}
    assert {"Take 1", translate(phrase_name(2), "zh")} <= running


def test_only_a_page_with_colours_explains_them(faulty, unusable):
    assert ["Blue is like" in words_of(student_page([each], "en")) for each in (faulty, unusable[1])] == [True, False]


def test_a_part_that_leaves_out_a_small_movement_is_not_praised(faulty):
    still = frames_of(faulty.take, [0] * len(faulty.take))
    praised = ["Your legs" in str(replace(faulty, take=take).strengths) for take in (faulty.take, still)]
    assert praised == [True, False]


def test_a_poorly_tracked_standard_heads_the_teachers_page(faulty):
    patchy = replace(faulty.template, take=hidden(faulty.template.take, "elbow", "wrist"))
    pages = (report_files([each], [])[0]["index.html"] for each in (faulty, replace(faulty, template=patchy)))
    assert [b"Record the standard again" in page.split(b"<section")[1] for page in pages] == [False, True]


def test_a_part_that_only_just_escapes_a_correction_is_not_praised(faulty):
    def praised(deviation):
        comparison = replace(faulty.comparison, parts=faulty.comparison.parts | {"left_leg": deviation})
        return any("Your legs" in each.words for each in changed(faulty, comparison=comparison).strengths)

    assert (praised(0.1), praised(0.7)) == (True, False)


def test_a_student_who_was_not_tracked_is_told_that_it_was_not_their_dancing(unusable):
    assert ["camera did not see you" in words_of(student_page([each], "en")) for each in unusable] == [True, False]


def test_the_table_of_marks_has_no_column_for_an_unscored_phrase(faulty):
    *rest, last = faulty.template.phrases
    files, _ = report_files([with_phrases(faulty, *rest, last._replace(name="Curtsey", scored=False))], [])
    page = words_of(files["index.html"])
    assert (rest[0].name in page, "Curtsey" in page) == (True, False)
