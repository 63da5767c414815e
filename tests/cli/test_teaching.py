import csv
import html
import re

import pytest

from choreoscope.engine.formats.sheet import spreadsheet_bytes
from choreoscope.engine.formats.writing import write_take
from choreoscope.engine.sample import Fault
from languages import english_in
from support import CRANE, HORSE, danced, recorded, standard

NAMES = ["<script>alert(1)</script>", "=1+1", "../../踊り手"]


@pytest.fixture
def report(cli, tmp_path):
    rows = [["file", "dancer", "action", "date", "score", "note"]]
    for number, name in enumerate(NAMES):
        recorded(
            tmp_path / f"{number}.csv", HORSE, *[Fault("shallow", 0.6, "Horse stance")] * bool(number), dancer=number
        )
        rows.append(
            [f"{number}.csv", name, HORSE, "2026-09-14", 55 if number == 2 else None, "<b>Sink</b>" * (number == 2)]
        )
    recorded(tmp_path / "earlier.csv", HORSE, Fault("lean", 30, "Punches"))
    recorded(tmp_path / "crane.csv", CRANE)
    rows += [["earlier.csv", NAMES[0], HORSE, "2026-09-07"], ["crane.csv", NAMES[0], CRANE]]
    (tmp_path / "takes.csv").write_bytes(spreadsheet_bytes(rows))
    (tmp_path / "horse.standard").write_bytes(standard(HORSE).pack())
    words = ["report", tmp_path / "takes.csv", "--to", tmp_path / "horse.standard", "--out", tmp_path / "out"]
    return lambda *more: cli(*words, *more)


def test_the_page_has_the_grid_shared_faults_progress_and_overrides(report, tmp_path):
    done, page = report(), (tmp_path / "out" / "index.html").read_text("utf-8")
    assert (done.status, "no standard is called 'Crane stance'" in done.err) == (1, True)
    words = html.unescape(re.sub("<[^>]*>", "|", page))
    assert re.search(
        r"To teach next\|+1\|+Sit lower\|+2 of 3 students, mostly in Horse stance\|+=1\+1, ../../踊り手", words
    )
    assert all(words in page for words in ("<th>Punches</th>", ">7 Sep<", "your grade: 55", "&lt;b&gt;Sink"))
    assert not re.search(r'<script|https?:|src="(?!data:image/jpeg)', page)


@pytest.mark.parametrize("language", ["ja", "zh"])
def test_the_pages_can_be_in_another_language_and_replace_english_ones(report, tmp_path, language):
    report()
    spreadsheet = (tmp_path / "out" / "scores.csv").read_bytes()
    assert "no standard is called" in report("--language", language).err
    names = [HORSE, CRANE, *(phrase.name for phrase in standard(HORSE).phrases), NAMES[0], "<b>Sink</b>", "crane.csv"]
    for path in (tmp_path / "out").rglob("*.html"):
        page = path.read_text("utf-8")
        words = html.unescape(re.sub("<style>.*</style>|<pre.*?</pre>|<[^>]*>", " ", page, flags=re.DOTALL))
        names += ["Choreoscope", "SVG", "CSV", "SHA-256"]
        assert (f'lang="{language}"' in page, english_in(words, *names)) == (True, [])
    assert (tmp_path / "out" / "scores.csv").read_bytes() == spreadsheet


def test_each_student_has_a_page_that_names_nobody_else(report, tmp_path):
    report()
    pages = [path.read_text("utf-8") for path in (tmp_path / "out" / "students").iterdir()]
    assert sorted([words in page for words in ("alert(1)", "=1+1", "踊り手")] for page in pages) == [
        [False, False, True],
        [False, True, False],
        [True, False, False],
    ]


def test_the_spreadsheet_has_every_take_and_no_formula(report, tmp_path):
    report()
    with (tmp_path / "out" / "scores.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert [row["dancer"] for row in rows] == [NAMES[0], NAMES[0], "'=1+1", NAMES[2]]
    assert (rows[3]["teacher's score"], float(rows[3]["score"]) > 70) == ("55", True)


def test_someone_elses_index_page_is_not_replaced(report, tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "out" / "index.html").write_text("my website")
    assert "would be lost" in report().err
    assert (tmp_path / "out" / "index.html").read_text() == "my website"


def test_dates_that_leave_the_latest_take_in_doubt_are_refused(report, tmp_path):
    sheet = tmp_path / "takes.csv"
    sheet.write_bytes(sheet.read_bytes().replace(b"2026-09-14", b"01/10/2026").replace(b"2026-09-07", b"07/09/2026"))
    assert "01/10/2026 could be two days" in report().err
    assert len(list((tmp_path / "out" / "students").iterdir())) == 2


def test_a_file_that_is_cut_off_is_named_wherever_its_score_is(cli, tmp_path):
    whole, cut = recorded(tmp_path / "teacher.csv", CRANE), tmp_path / "cut.csv"
    lines = whole.read_text().splitlines()
    cut.write_text("\n".join([*lines[:120], lines[120][:60]]))
    (sheet := tmp_path / "class.csv").write_text("file,dancer\ncut.csv,Mei\n")
    said = cli("compare", cut, "--to", whole).out
    assert ("cut off" in said.splitlines()[1], "Dance all of it" in said) == (True, False)
    cli("report", sheet, "--to", whole, "--out", report := tmp_path / "report")
    assert "which is cut off" in (report / "students" / "Mei.html").read_text("utf-8")
    assert "file damaged or cut off" in (report / "index.html").read_text("utf-8")
    assert "damaged file" in (report / "scores.csv").read_text("utf-8")


def test_the_pass_mark_and_hidden_scores_change_the_pages_and_never_the_measured_score(report, tmp_path):
    def scores():
        with (tmp_path / "out" / "scores.csv").open(encoding="utf-8-sig", newline="") as file:
            return [(row["score"], row["passed"]) for row in csv.DictReader(file)]

    report()
    before = scores()
    assert "cannot be 101" in report("--pass-mark", "101").err
    report("--pass-mark", "88", "--hide-scores")
    assert scores() == [(score, "yes" if float(score) > 88 else "no") for score, _ in before] != before
    assert "reached the pass mark of 88" in (tmp_path / "out" / "index.html").read_text("utf-8")
    for path in (tmp_path / "out" / "students").iterdir():
        no_scores = r"<head>.*</h1>|<[^>]*>|\d+ Sep( 2026)?|SHA-256|[0-9a-f]{64}"
        words = re.sub(no_scores, " ", path.read_text("utf-8"), flags=re.DOTALL)
        assert not re.findall(r"\d\d|\d°", words)


def test_send_writes_a_page_for_each_student_of_one_class(cli, tmp_path):
    write_take(danced(CRANE).trimmed(0.5, 2), tmp_path / "a.csv")
    write_take(danced(CRANE, dancer=None).trimmed(0.5, 2), teacher := tmp_path / "teacher.csv")
    (sheet := tmp_path / "class.csv").write_text("file,dancer,class\na.csv,Mei,8B\nmissing.csv,Jo,9A\n")
    words = ["send", sheet, "--to", teacher, "--out", tmp_path / "out", "--shape", "square", "--quality", "draft"]
    assert "No student's take is of this class" in cli(*words, "--class", "7C").err
    done = cli(*words, "--class", "8b", "--json")
    assert (done.status, done.rows) == (0, [{"file": str(tmp_path / "out" / "Mei.html"), "dancer": "Mei"}])
    assert "<video" in (tmp_path / "out" / "Mei.html").read_text("utf-8")
