"""In a studio a video stays a video, is tracked once, says nothing of where it was filmed, and is erased whole."""

import random
import shutil
from dataclasses import replace
from pathlib import Path, PurePath

import av
import numpy as np
import pytest
from filming import BLUE, RED, room, write_video

from choreoscope.engine.classroom.results import assess_class
from choreoscope.engine.compare.template import Music, Template
from choreoscope.engine.errors import Refusal
from choreoscope.engine.film.proxy import Proxy
from choreoscope.engine.film.source import is_at_hand
from choreoscope.engine.formats import ReadOptions, load_take
from choreoscope.engine.formats.sheet import SheetRow
from choreoscope.engine.jobs.erasure import erase_dancer, plan_erasure
from choreoscope.engine.jobs.identity import UNMEASURED, enrol_dancers, identify_takes
from choreoscope.engine.jobs.intake import add_folder, scratch_path
from choreoscope.engine.jobs.keeping import keep_take
from choreoscope.engine.jobs.people import dancers_of
from choreoscope.engine.jobs.revising import keep_copy, restore_original, trim_take
from choreoscope.engine.jobs.standards import add_standard, open_standard
from choreoscope.engine.jobs.takes import LabelledTake, open_take
from choreoscope.engine.jobs.trials import plan_from_sheet
from choreoscope.engine.jobs.who_is_who import name_people, portraits
from choreoscope.engine.motion.damage import damage_notes
from choreoscope.engine.motion.turning import turn_take
from choreoscope.engine.studio.footage import companions_of, video_of
from choreoscope.engine.studio.locations import blank_location
from choreoscope.engine.studio.names import guess_labels
from choreoscope.engine.studio.origins import origin_of, record_file
from choreoscope.engine.studio.studio import Studio
from choreoscope.engine.trials.folder import Trial
from choreoscope.engine.trials.protocol import Protocol
from choreoscope.engine.video.decoding import video_digest
from choreoscope.engine.video.tracked import keep, kept_file, load_kept
from support import two_people

PLACE = "+35.6586+139.7454/"
PROTOCOL = Protocol(rounds=1, conditions=("single",), points=(1,))
NAMES = ["Quill", "Xanthe", "Zephyr", "Wren"]


def tagged(source, path, options=None, **tags):
    """Copy a video with other tags, and with any tracking that it has."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with av.open(str(source)) as old, av.open(str(path), "w", options=options or {}) as new:
        new.metadata.update(tags)
        stream = new.add_stream_from_template(old.streams.video[0])
        for packet in (each for each in old.demux(video=0) if each.size):
            packet.stream = stream
            new.mux(packet)
    if parts := load_kept(source, video_digest(source)):
        keep(parts, path, video_digest(path))
    return path


@pytest.fixture(scope="module")
def duet_video(mannequin, tmp_path_factory):
    pictures = [mannequin.draw(room(), frame, 0.3, colour=RED) for frame in range(40)]
    pictures = [mannequin.draw(each, frame + 9, 0.75, 0.47, 0.75, BLUE) for frame, each in enumerate(pictures)]
    load_take(path := write_video(tmp_path_factory.mktemp("duet") / "duet.mp4", pictures))
    return path


@pytest.fixture
def studio(tmp_path, dance_video, duet_video, monkeypatch):
    """An empty studio. Both videos have been tracked by now, and must never be again."""
    monkeypatch.setattr("choreoscope.engine.video.takes.track_video", lambda *_: pytest.fail("Tracked again."))
    return Studio(tmp_path / "studio")


def added(studio, video, name, **tags):
    source = tagged(video, studio.folder.parent / name / f"{name}.mp4", **tags or {"title": "a"})
    (row,), refused = add_folder(studio, source.parent)
    assert refused == {}
    return row


def standard_from(studio, name, *rows):
    return add_standard(studio, [LabelledTake(row, row.dancer, "", row.take_id) for row in rows], name, 0, {}, True)


def holding(studio, *words):
    files = (path for path in studio.folder.rglob("*") if path.is_file())
    return [studio.key(p) for p in files if any(word.encode() in p.name.encode() + p.read_bytes() for word in words)]


def same(a, b):
    return a.positions.shape == b.positions.shape and np.allclose(a.positions, b.positions, atol=1e-4, equal_nan=True)


@pytest.mark.parametrize(
    ("name", "labels"),
    [
        ("IMG_0042.MOV", ("", "", "")),
        ("Mei/IMG_E0042.MOV", ("Mei", "", "")),
        ("PXL_20260914_101500123.TS.mp4", ("", "", "2026-09-14")),
        ("VID-20260914-WA0003.mp4", ("", "", "2026-09-14")),
        ("WhatsApp Video 2026-09-14 at 10.15.00.mp4", ("", "", "2026-09-14")),
        ("Mei_wave_IMG_0042.mov", ("Mei", "wave", "")),
        ("Vid_wave 2.mp4", ("Vid", "wave", "")),
    ],
)
def test_a_phones_own_name_for_a_video_names_nobody(name, labels):
    row = guess_labels(Path(name), PurePath(name), [])
    assert (row.dancer, row.action, row.date) == labels


def test_a_folder_of_videos_is_added_once_with_dates_and_a_bad_one_costs_only_itself(studio, dance_video, tmp_path):
    folder, words = tmp_path / "class", []
    tagged(dance_video, folder / "Mei_wave.mp4", creation_time="2026-03-04T12:00:00Z", location=PLACE)
    tagged(dance_video, folder / "Ren_wave_2026-09-14.mp4", creation_time="2026-03-05T12:00:00Z")
    (folder / "Noa_wave.mp4").write_bytes(dance_video.read_bytes()[:900])
    before = {path: path.read_bytes() for path in folder.iterdir()}
    rows, refused = add_folder(studio, folder, progress=lambda share, text: words.append(text))
    assert [(row.dancer, row.date) for row in rows] == [("Mei", "2026-03-04"), ("Ren", "2026-09-14")]
    assert ([file.name for file in refused], "Ren_wave_2026-09-14.mp4 (3 of 3): Copying" in words) == (
        ["Noa_wave.mp4"],
        True,
    )
    assert set(studio.recordings.iterdir()) == {each for row in rows for each in (row.file, kept_file(row.file))}
    assert (add_folder(studio, folder)[0], {path: path.read_bytes() for path in folder.iterdir()}) == ([], before)
    assert holding(studio, "loci", "35.65") == []
    studio.remove(row.take_id for row in rows)
    assert list(studio.recordings.iterdir()) == []


@pytest.mark.parametrize(
    ("name", "options", "tag"),
    [
        ("a.mp4", {}, "location"),
        ("a.mov", {}, "location"),
        ("a.mov", {"movflags": "use_metadata_tags+faststart"}, "com.apple.quicktime.location.ISO6709"),
        ("a.mkv", {}, "location"),
    ],
)
def test_blanking_a_location_keeps_every_picture(tmp_path, dance_video, name, options, tag):
    def read():
        with av.open(str(path)) as video:
            return "139.74" in str(video.metadata), [(each.pts, bytes(each)) for each in video.demux()]

    path = tagged(dance_video, tmp_path / name, options, **{tag: PLACE})
    had_place, packets = read()
    blank_location(path)
    assert (had_place, read(), b"139.74" in path.read_bytes()) == (True, (False, packets), False)


def test_a_trimmed_and_turned_video_keeps_its_footage_in_step(studio, dance_video):
    row = added(studio, dance_video, "Mei")
    trimmed = trim_take(trim_take(open_take(row), 0.2, 9, studio, row.take_id), 0.3, 1, studio, row.take_id)
    keep_copy(studio, row.take_id, turned := turn_take(trimmed, turn=90), "turned")
    take = open_take(studio.rows()[0].file)
    assert (same(take, turned), take.footage.start, is_at_hand(take.footage)) == (True, pytest.approx(0.5), True)
    assert restore_original(studio, row.take_id).footage.start == 0


def test_a_whole_video_is_not_damaged_by_a_trim_or_by_asking_for_no_cleaning(studio, dance_video):
    row = added(studio, dance_video, "Mei_wave")
    trim_take(open_take(row), 0.1, 9, studio, row.take_id)
    assert damage_notes(open_take(studio.rows()[0]).notes) == []
    assert damage_notes(load_take(dance_video, ReadOptions(clean=False)).notes) == []


@pytest.mark.parametrize("start", [0, 0.2])
def test_a_kept_import_and_its_standard_keep_their_video_through_a_rename_and_a_move(
    studio, duet_video, tmp_path, start
):
    source = tagged(duet_video, tmp_path / "phone" / "IMG_1.mp4", location=PLACE)
    takes = [load_take(source, ReadOptions(body=body, mirror=body == 2)).trimmed(start) for body in (2, 1)]
    add_standard(studio, [LabelledTake(takes[0].pack())], "Wave", None, {}, False)
    rows = [keep_take(studio, take, SheetRow(Path())) for take in takes]
    shutil.rmtree(source.parent)
    assert (len(list(studio.recordings.glob("*.mp4"))), holding(studio, "loci")) == (1, [])
    rows[0].files[-1].rename(studio.recordings / "duet.mp4")
    studio.sheet.write_text(studio.sheet.read_text("utf-8").replace("IMG_1.mp4", "duet.mp4"), "utf-8")
    moved = Studio(studio.folder.rename(tmp_path / "moved"))
    for row, take in zip(moved.rows(), takes, strict=True):
        kept = open_take(row)
        assert (same(kept, take), kept.footage.mirrored, is_at_hand(kept.footage)) == (
            True,
            take.footage.mirrored,
            True,
        )
        assert (kept.footage.start, np.array_equal(kept.footage.points, take.footage.points, True)) == (
            pytest.approx(start),
            True,
        )
    assert is_at_hand(moved.library.templates()[0].take.footage)


def test_what_a_drop_left_beside_the_original_is_named_for_anybody_in_it(studio, duet_video, tmp_path):
    source = tagged(duet_video, tmp_path / "IMG_1.mp4")
    for body, name in enumerate(NAMES[:2], 1):
        keep_take(studio, load_take(source, ReadOptions(body=body)), SheetRow(Path(), name))
    assert all(kept_file(source).name in plan_erasure(studio, name).left[0] for name in NAMES[:2])


def test_the_copy_that_a_cancelled_run_left_goes_with_anybody(studio, dance_video):
    row = added(studio, dance_video, "Quill")
    tagged(dance_video, scratch_path(studio, row.file))
    assert (erase_dancer(studio, "Quill").left, list(studio.recordings.iterdir())) == ([], [])


def test_a_moved_studios_class_and_commands_have_the_footage_of_a_trimmed_take(studio, dance_video, tmp_path):
    standard_from(studio, "Wave", row := added(studio, dance_video, "Mei_Wave"))
    trim_take(open_take(row), 0.1, 9, studio, row.take_id)
    moved = Studio(studio.folder.rename(tmp_path / "moved"))
    (result,), _ = assess_class(moved.rows(), [open_standard(moved.library.files())], ReadOptions())
    assert (is_at_hand(result.take.footage), is_at_hand(result.template.take.footage)) == (True, True)


def test_an_import_whose_video_has_gone_is_kept_as_movement_and_says_so(studio, dance_video, tmp_path):
    take, notes = load_take(source := tagged(dance_video, tmp_path / "a.mp4")), []
    source.unlink()
    assert same(keep_take(studio, take, SheetRow(Path()), notes.append).load(), take)
    assert "only its movement" in notes[0]


def test_each_portrait_shows_its_own_person_and_each_name_makes_a_take(studio, duet_video):
    row = added(studio, duet_video, "Mei_wave")
    red, blue = (each[:, 108:148].mean(axis=(0, 1)) for each in portraits(row.file, ReadOptions()))
    assert (red[0] > red[2], blue[0] < blue[2]) == (True, True)
    studio.label(row.take_id, note="Well done")
    assert name_people(studio, row.take_id, ["", "Mei"]) == [row.take_id]
    name_people(studio, row.take_id, [" Ren ", "Mei"])
    found = [(each.dancer, each.reading.body, each.action, each.note) for each in studio.rows()]
    assert found == [("Mei", 2, "wave", "Well done"), ("Ren", 1, "wave", "")]
    with pytest.raises(Refusal, match="at least one"):
        name_people(studio, row.take_id, ["", " "])
    name_people(studio, row.take_id, ["Ren", ""])
    assert ([each.dancer for each in studio.rows()], row.file.exists()) == (["Ren"], True)


def made(studio, name, rows, standards):
    """Stand in for a video or a page that shows these."""
    (path := studio.folder / name).write_text(name)
    record_file(path, "render", origin_of(rows, standards), [])
    return path


@pytest.mark.parametrize(("erased", "stays"), [("Quill", "Wren"), ("Wren", "Quill")])
@pytest.mark.parametrize("trimmed", [False, True])
def test_erasing_one_of_two_in_a_video_keeps_only_the_others_movement(
    studio, duet_video, dance_video, erased, stays, trimmed
):
    first = added(studio, duet_video, "Quill and Wren", location=PLACE)
    name_people(studio, first.take_id, ["Quill", "Wren"])
    other = added(studio, dance_video, "Yusra")
    row = next(each for each in studio.rows() if each.dancer == stays)
    if trimmed:
        trim_take(open_take(row), 0.2, 9, studio, row.take_id)
        row = next(each for each in studio.rows() if each.dancer == stays)
    before, shared, own = open_take(row), standard_from(studio, "Shared", row), standard_from(studio, "Own", other)
    studio.library.add(replace(shared, music=Music("music.opus", b"their voice", 0, True)), overwrite=True)
    for take in (before, open_take(other)):
        Proxy(take.footage).make()
    shutil.copy(studio.folder.parent / "Quill and Wren" / "Quill and Wren.mp4", studio.folder / "spare.mp4")
    gone = [made(studio, "a.mp4", [row], [own]), made(studio, "b.html", [other], [shared])]
    kept = [made(studio, "c.mp4", [other], [own]), made(studio, "d.csv", [row], []), *companions_of(other.file)]
    (studio.report / "students").mkdir(parents=True)
    gone.append(made(studio, f"report/students/{stays}.html", [row], [own]))
    plan = plan_erasure(studio, erased)
    assert stays in plan.shared_warning()[0]
    assert f"these other pages of the report, which show them: {stays}" in plan.summary()

    erasure = erase_dancer(studio, erased)
    saved, _ = sorted(studio.rows(), key=lambda each: each.dancer)
    assert (saved.take_id, same(open_take(saved), before), erasure.left) == (row.take_id, True, [])
    assert (any(map(Path.exists, gone)), all(map(Path.exists, kept))) == (False, True)
    assert {*studio.recordings.iterdir()} == {saved.file, other.file, *kept[2:]}
    assert holding(studio, erased, "their voice", "spare", before.footage.digest) == []
    assert Template.unpack(studio.library.find("Shared")).take.footage is None


@pytest.mark.parametrize("lead", ["Quill", "Wren"])
def test_an_averaged_standard_and_what_shows_it_lose_the_footage_of_an_erased_lead(
    studio, duet_video, dance_video, lead
):
    rows = [added(studio, video, name) for video, name in ((dance_video, "Quill"), (duet_video, "Wren"))]
    standard = standard_from(studio, "Mix", *sorted(rows, key=lambda row: row.dancer != lead))
    video = made(studio, "a.mp4", rows[1:], [standard])
    erase_dancer(studio, "Quill")
    assert (video.exists(), holding(studio, "Quill")) == (lead != "Quill", [])
    assert is_at_hand(studio.library.templates()[0].take.footage)


@pytest.mark.parametrize("seed", range(4))
def test_after_any_term_of_videos_erasing_takes_all_footage_of_one_person_and_no_take_of_the_others(
    studio, dance_video, duet_video, seed
):
    rng, filmed = random.Random(seed), {name: set() for name in NAMES}
    """For each dancer, a mark that is in every video that shows them."""

    def add(step, _):
        names = rng.sample(NAMES, rng.choice([1, 2]))
        video, mark = (dance_video, duet_video)[len(names) - 1], f"mark-{step}-"
        name_people(studio, added(studio, video, f"IMG_{step}", title=mark).take_id, names)
        for name in names:
            filmed[name] |= {mark, video_digest(studio.recordings / f"IMG_{step}.mp4")}

    def trim(step, row):
        trim_take(open_take(row), 0.1, 9, studio, row.take_id)

    def play(step, row):
        Proxy(open_take(row).footage).make()

    def rename_file(step, row):
        new = row.files[-1].rename(studio.recordings / f"renamed {step}.mp4")
        studio.sheet.write_text(studio.sheet.read_text("utf-8").replace(row.files[-1].name, new.name), "utf-8")

    def copy(step, row):
        for file in (row.files[-1], kept_file(row.files[-1])):
            shutil.copy(file, studio.folder / file.name)

    def delete_take(step, row):
        studio.remove([row.take_id])

    def standard(step, row):
        standard_from(studio, f"Standard {step}", row)

    for step in range(12):
        steps = [add, add, trim, play, rename_file, copy, delete_take, standard] if (rows := studio.rows()) else [add]
        rng.choice(steps)(step, rows and rng.choice(rows))
    for name in rng.sample(known := dancers_of(studio), len(known)):
        others = {row.take_id: open_take(row) for row in studio.rows() if row.dancer != name}
        erase_dancer(studio, name)
        after = {row.take_id: open_take(row) for row in studio.rows()}
        assert (after.keys(), holding(studio, name, *filmed[name])) == (others.keys(), [])
        for key, take in others.items():
            keeps_video = bool(take.footage) and take.footage.digest not in filmed[name]
            assert (same(after[key], take), bool(after[key].footage)) == (True, keeps_video)
        assert all(video_of(path).exists() for path in studio.all_files() if video_of(path))
    assert {path.name for path in studio.all_files()} <= {"takes.csv", "studio.json", ".lock"}


def test_a_kinect_recording_of_two_is_parted_in_the_same_way(tmp_path):
    (row,), _ = add_folder(studio := Studio(tmp_path / "studio"), two_people(tmp_path / "in" / "two.csv").parent)
    assert len(portraits(row.file, ReadOptions())) == 2
    name_people(studio, row.take_id, ["Quill", "Wren"])
    before = studio.rows()[1].load()
    erase_dancer(studio, "Quill")
    assert (row.file.exists(), same(studio.rows()[0].load(), before)) == (False, True)


def test_a_trial_holds_no_footage_and_identity_from_video_is_called_unmeasured(studio, duet_video):
    row, notes = added(studio, duet_video, "filmed_wave"), []
    name_people(studio, row.take_id, ["Quill", "Wren"])
    plan_from_sheet(studio.sheet, trial := Trial(studio.trials / "a"), PROTOCOL, seed=1)
    assert holding(Studio(trial.folder), "footage", ".mp4", video_digest(row.file), studio.folder.parent.name) == []
    enrol_dancers(studio.sheet, studio.roster, note=notes.append)
    identify_takes([row], studio.roster, note=notes.append)
    assert notes == [UNMEASURED] * 2
