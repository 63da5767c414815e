"""Each kind of write is cut short, by a kill or by a full disk. What was stored before must be untouched."""

import importlib.util
import subprocess
import sys

import pytest

from support import CRANE, recorded

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on the size of files")

# Past the limit, the system first fails the write as a full disk does, and then kills the process in mid-write.
LIMITED = """import pathlib, resource, signal, sys
sys.dont_write_bytecode = True
from choreoscope.cli.main import main
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
resource.setrlimit(resource.RLIMIT_FSIZE, (40, 40))
for handler in (signal.SIG_IGN, signal.SIG_DFL):
    signal.signal(signal.SIGXFSZ, handler)
    try:
        exec(sys.argv[1])
    except Exception as error:
        print("Raised", error, file=sys.stderr, flush=True)
    print(list(pathlib.Path().rglob(".partial*")), flush=True)
"""
COMMANDS = {
    "take": "convert a0.csv out/take.csv --overwrite",
    "standard": "standard a0.csv --out out/crane.standard --overwrite",
    "dancers": "enrol takes.csv --out out/dancers.model --overwrite",
    "network": "train takes.csv --out out/network.model --effort 0.02 --overwrite",
    "report": "report takes.csv --to a0.csv --out out",
}
OTHER_WRITES = {
    "preset": "save_preset(ReadOptions(encoding='Z'), Path('preset.json'))",
    "sheet": "studio.label('a0.csv', dancer='Z')",
    "facts": "with studio.editing_facts() as facts: facts['word'] = 'Z'",
    "video log": "VideoLog(studio.folder).add('takes.csv', 'Z', Origin())",
    "workbook": "studio.sheet_to_edit(); studio.label('a0.csv', dancer='Z')",
}
STUDIO = """from pathlib import Path
from choreoscope.engine.formats import ReadOptions, save_preset
from choreoscope.engine.classroom.videos import VideoLog
from choreoscope.engine.ledger import Origin
from choreoscope.engine.studio.studio import Studio
studio = Studio(Path())
"""


@pytest.fixture
def folder(tmp_path, monkeypatch):
    names = [f"{dancer}{take}" for dancer in "ab" for take in range(2)]
    for seed, name in enumerate(names):
        recorded(tmp_path / f"{name}.csv", CRANE, dancer=ord(name[0]), seed=seed)
    (tmp_path / "takes.csv").write_text("file,dancer\n" + "".join(f"{name}.csv,{name[0]}\n" for name in names))
    monkeypatch.chdir(tmp_path)
    return tmp_path


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("[!.]*") if path.is_file()}


def cut_short(code):
    """Run some code on a full disk, and then until it is killed. One process does both, as starting it is slow."""
    done = subprocess.run([sys.executable, "-P", "-c", LIMITED, code], capture_output=True, text=True)
    assert (done.returncode < 0, done.stdout, "File too large" in done.stderr) == (True, "[]\n", True), done.stderr
    return done


@pytest.mark.parametrize("kind", COMMANDS)
def test_a_command_that_is_cut_short_harms_nothing(cli, folder, kind):
    if kind == "network" and not importlib.util.find_spec("torch"):
        pytest.skip("needs PyTorch")
    words = COMMANDS[kind].split()
    cli(*words)
    before = contents(folder)
    assert any(folder / "out" in path.parents for path in before)
    assert "Raised" not in cut_short(f"main({words})").stderr
    assert contents(folder) == before


@pytest.mark.parametrize("kind", OTHER_WRITES)
def test_another_write_that_is_cut_short_harms_nothing(folder, kind):
    exec(STUDIO + OTHER_WRITES[kind].replace("'Z'", "'Y'"), {})
    before = contents(folder)
    cut_short(STUDIO + OTHER_WRITES[kind])
    assert contents(folder) == before
