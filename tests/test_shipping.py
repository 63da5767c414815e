"""What users install: the extension's zip, and the wheel."""

import hashlib
import importlib.util
import json
import os
import subprocess
import sys
import sysconfig
import venv
import zipfile
from pathlib import Path

import bpy
import pytest
from filming import write_video

import pose_models
from support import CRANE, recorded

ROOT = Path(__file__).parents[1]
COMES_WITH_BPY = (
    "bpy",
    "numpy",
    "requests",
    "urllib3",
    "idna",
    "certifi",
    "charset_normalizer",
    "zstandard",
    "cattr",
    "attr",
)
AS_BLENDER = f"""#!{sys.executable}
import runpy, sys, bpy
runpy.run_path(sys.argv[sys.argv.index("--python") + 1], run_name="__main__")
"""
"""The bpy wheel, started as Blender's program would be."""
pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the bare environment is made of links")


def run(*command, **options):
    done = subprocess.run([str(word) for word in command], capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def bare_python(folder, *libraries):
    """An environment with only these of our libraries."""
    venv.create(folder, symlinks=True)
    (site,) = folder.glob("lib/*/site-packages")
    for library in (path for name in libraries for path in Path(sysconfig.get_path("purelib")).glob(f"{name}*")):
        (site / library.name).symlink_to(library)
    return folder / "bin" / "python"


def test_the_zip_validates_installs_runs_the_main_job_and_uninstalls(tmp_path, mannequin):
    full = importlib.util.find_spec("torch") is not None
    run(sys.executable, ROOT / "tools" / "extension.py", "--out", tmp_path, *["--light"] * (not full))
    (archive,) = tmp_path.glob("*.zip")
    with zipfile.ZipFile(archive) as files:
        assert {"NOTICE.md", "assets/models/NOTICE.md", "assets/licences/Apache-2.0.txt"} <= set(files.namelist())
    (validator,) = Path(bpy.utils.system_resource("SCRIPTS")).glob("addons_core/bl_pkg/cli/blender_ext.py")
    assert "Success" in run(sys.executable, validator, "validate", archive)

    home = tmp_path / "踊り の 先生"
    environment = {"PATH": os.defpath, "HOME": str(home), "BLENDER_USER_RESOURCES": str(home / "profile")}
    environment |= {name: value for name, value in os.environ.items() if name.startswith(("OMP_", "OPENBLAS_"))}
    (home / "profile").mkdir(parents=True)
    python = bare_python(tmp_path / "env", *COMES_WITH_BPY)
    video = write_video(home / "動画.mp4", mannequin.alone(range(20)))
    script = ROOT / "tests" / "installed_job.py"
    printed = run(python, "-P", script, archive, "full" if full else "light", video, env=environment, cwd=home)
    assert json.loads(printed.partition("FOUND")[2].split("\n")[0]) == {
        "corrections": [0, 1, 1, 2, 0],
        "scored": 5 * full,
        "dancer": "Sample A (synthetic)",
        "can_train": full,
        "tracked": [True],
        "heavy": [],
        "unchanged": True,
        "left": [],
    }


def test_the_wheel_of_a_fresh_clone_has_the_pose_models_and_runs_outside_it(tmp_path):
    source = tmp_path / "source"
    for name in run("git", "ls-files", "-co", "--exclude-standard", cwd=ROOT).splitlines():
        if (ROOT / name).exists():
            (source / name).parent.mkdir(parents=True, exist_ok=True)
            (source / name).write_bytes((ROOT / name).read_bytes())
    python = bare_python(tmp_path / "env", "numpy", "scipy", "filelock", "defusedxml", "av", "PIL", "pillow")
    run(sys.executable, "-m", "pip", "--python", python, "install", "--no-deps", source)
    (site,) = tmp_path.glob("env/lib/*/site-packages")
    models = {hashlib.sha256(path.read_bytes()).hexdigest() for path in site.glob("choreoscope/assets/models/*.tflite")}
    assert models == set(pose_models.SHA256.values())
    assert list(site.glob("choreoscope-*.dist-info/licenses/assets/licences/Apache-2.0.txt"))
    take, program = recorded(tmp_path / "take.csv", CRANE), python.with_name("choreoscope")
    assert json.loads(run(program, "compare", take, "--to", take, "--json", cwd=tmp_path))[0]["score"] > 99
    listing = "from choreoscope.engine.sample import choreographies; print(len(choreographies()))"
    assert run(python, "-c", listing, cwd=tmp_path).strip() == "6"
    refused = subprocess.run([program, "scene", take, "--out", tmp_path / "x.blend"], capture_output=True, text=True)
    assert (refused.returncode, "This needs Blender" in refused.stderr) == (1, True)

    # This is how `blender -c choreoscope` runs too: on a Python that cannot import bpy.
    (blender := tmp_path / "blender").write_text(AS_BLENDER)
    blender.chmod(0o755)
    words = "render", take, "--end", 0.5, "--quality", "draft", "--out", "take.mp4"
    run(program, *words, cwd=tmp_path, env=os.environ | {"CHOREOSCOPE_BLENDER": str(blender)})
    assert (tmp_path / "take.mp4").read_bytes()[4:8] == b"ftyp"
