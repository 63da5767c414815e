import base64
import re

import av
import numpy as np
import pytest

from choreoscope.addon.render.fonts import fonts_folder
from choreoscope.engine.classroom.results import Selection
from choreoscope.engine.compare.learning import make_template
from choreoscope.engine.errors import Refusal
from choreoscope.engine.formats.writing import write_take
from choreoscope.engine.jobs import sending
from choreoscope.engine.jobs.classroom import plan_studio_videos
from choreoscope.engine.jobs.erasure import erase_dancer
from choreoscope.engine.jobs.people import rename_dancer
from choreoscope.engine.jobs.videos import preview_video
from choreoscope.engine.studio.review.files import save_review
from choreoscope.engine.studio.review.remarks import Review
from choreoscope.engine.studio.studio import Studio
from support import CRANE, danced

SIZE, CLASS = (90, 160), Selection("8B")


@pytest.fixture
def studio(tmp_path):
    studio = Studio(tmp_path)
    studio.library.add(make_template([danced(CRANE, dancer=None).trimmed(0.5, 2)], "Wings"))
    studio.recordings.mkdir()
    for number in range(3):
        write_take(danced(CRANE, dancer=number).trimmed(0.5, 2), studio.recordings / f"{number}.csv")
    rows = "recordings/0.csv,Xanthe,8B,\nrecordings/1.csv,Zephyr,8B,\nrecordings/2.csv,Quill,9A,\n"
    studio.sheet.write_text(f"file,dancer,class,language\n{rows}")
    sending.set_language(studio, "Zephyr", "zh")
    return studio


def send(studio, **more):
    sending.send_from_studio(studio, CLASS, fonts_folder(), "en", SIZE, **more)
    return {path.name: path for path in sorted((studio.outbox / "8B").rglob("*")) if path.suffix in (".html", ".mp4")}


def test_each_student_gets_one_file_which_follows_every_change(studio, monkeypatch):
    files = send(studio)
    xanthe, zephyr, *videos = files.values()
    assert list(files)[:2] == ["Xanthe.html", "Zephyr.html"] and len(videos) == 2
    page = zephyr.read_text("utf-8")
    assert ('lang="zh"' in page, "Xanthe" in page, 'lang="en"' in xanthe.read_text("utf-8")) == (True, False, True)
    content = base64.b64decode(re.search('src="data:video/mp4;base64,([^"]+)', page)[1])
    assert content == videos[1].read_bytes() and content.index(b"moov") < content.index(b"mdat")

    (video,) = plan_studio_videos(studio, Selection(dancer="Zephyr"), "feedback")
    preview = preview_video(video, SIZE, fonts_folder(), "en")
    with av.open(videos[1]) as container:
        first, seconds = next(container.decode(video=0)), container.duration / av.time_base
        assert (first.time, np.abs(first.to_ndarray(format="rgb24") - preview.pixels(0).astype(int)).mean() < 6) == (
            0,
            True,
        )
    assert len(preview.frames) / preview.fps == pytest.approx(seconds, abs=0.4)

    made = [each.stat().st_mtime_ns for each in videos]
    save_review(studio, studio.rows()[0], Review(praise="Light as a feather"))
    monkeypatch.setattr(sending, "MOST_VIDEO_BYTES", 10)
    send(studio, note=(notes := []).append)
    assert [each.stat().st_mtime_ns == was for each, was in zip(videos, made, strict=True)] == [False, True]
    page = xanthe.read_text("utf-8")
    assert ("Light as a feather" in page, "<video" in page, videos[0].name in page, len(notes)) == (
        True,
        False,
        True,
        2,
    )

    erase_dancer(studio, "Zephyr")
    assert not list(studio.outbox.rglob("Zephyr*"))
    rename_dancer(studio, "Xanthe", "Yara")
    assert [name[:4] for name in send(studio)] == ["Yara", "Yara"]


def test_somebody_elses_page_is_not_replaced(studio):
    (studio.outbox / "8B").mkdir(parents=True)
    (mine := studio.outbox / "8B" / "Xanthe.html").write_text("mine")
    with pytest.raises(Refusal, match="would be lost"):
        send(studio)
    assert mine.read_text() == "mine"
