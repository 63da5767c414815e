"""The manual's examples run, and its links lead somewhere."""

import importlib.util
import re
import shlex
from pathlib import Path

from participants import take_part

from choreoscope.engine.trials.folder import Trial

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *ROOT.glob("docs/**/*.md")]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text("utf-8"), re.DOTALL)


def test_the_researchers_commands_run(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("takes.csv").write_text(*blocks("researchers/study.md", "csv"))
    lines = "".join(blocks("researchers/study.md", "console")).splitlines()
    commands = [shlex.split(line)[1:] for line in lines]
    assert len(commands) > 10
    for words in commands:
        if words[:2] == ["trial", "run"]:  # It needs a window, so the participants are simulated.
            for number in range(1, 5):
                take_part(Trial(Path(words[2])), f"P{number:02}")
        elif not {"train", "score", "network"} & set(words) or importlib.util.find_spec("torch"):
            done = cli(*words)
            assert done.status == 0, (words, done.err)
    pages = {path: path.read_text("utf-8") for path in Path().rglob("index.html")}
    assert [path for path, page in pages.items() if "Inputs, with their SHA-256" not in page] == []
    assert [path for path, page in pages.items() if re.search(r"\(([-+\d.%]+) to \1\)", page)] == []
    assert "Table II" in pages[Path("raters/index.html")] and "rich experience" in pages[Path("identity/index.html")]
    assert "Hip-hop phrase 1.csv" in pages[Path("report/index.html")]
    assert ".csv" not in Path("report/students/A.html").read_text("utf-8")


def test_the_python_examples_run(scene, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    for block in blocks("reference/python.md", "python"):
        exec(block, names)
    assert names["figure"].ghosts
    exec(*blocks("reference/teams.md", "python"), {})


def test_every_link_and_picture_exists_and_every_page_is_listed():
    def anchors(page):
        headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
        return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}

    linked, broken = set(), []
    for page in PAGES:
        for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
            target = (page.parent / name).resolve() if name else page
            linked.add(target)
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append((page.name, name, anchor))
    assert broken == []
    assert {*PAGES[1:], *ROOT.glob("docs/images/*")} <= linked
