import ast
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
SOURCES = sorted(path for top in ("engine", "addon", "cli") for path in ROOT.glob(f"{top}/**/*.py"))
BLENDER = {"bpy", "bmesh", "mathutils", "gpu", "blf", "bpy_extras"}
JOBS = "from choreoscope.cli import capture_jobs, identity_jobs, network_jobs, stage_jobs, teaching_jobs, trials_jobs"
"""A background Blender imports them all, and has only numpy."""
PLUMBING = ("engine.errors", "engine.progress", "engine.storage")
MAY_IMPORT = {
    "engine.motion": ("engine.motion", *PLUMBING),
    "engine.formats": ("engine.formats", "engine.motion", *PLUMBING),
    "engine.compare": ("engine.compare", "engine.motion", *PLUMBING),
    "engine": ("engine",),
    "addon.scene": ("addon.scene", "engine"),
    "addon": ("addon", "engine"),
    "cli": ("cli", "addon", "engine"),
}


def imports_of(path):
    """Our modules by their dotted names from the root, and other libraries by their top names."""
    package, ours, others = path.relative_to(ROOT).parts[:-1], set(), set()
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            others |= {alias.name.split(".")[0] for alias in node.names}
        elif isinstance(node, ast.ImportFrom) and node.level:
            base = [*package[: len(package) - node.level + 1], *filter(None, [node.module])]
            ours |= {".".join([*base, alias.name]) for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            others.add(node.module.split(".")[0])
    return ours, others


def test_imports_run_one_way():
    wrong = []
    for path in SOURCES:
        name = ".".join(path.relative_to(ROOT).with_suffix("").parts)
        allowed = next(names for layer, names in MAY_IMPORT.items() if name.startswith(layer))
        ours, others = imports_of(path)
        banned = {"choreoscope", "pickle", "socket", "urllib", "requests"}
        banned |= {"engine": BLENDER, "addon": {"torch", "sklearn", "threading"}, "cli": set()}[name.split(".")[0]]
        wrong += [(name, each) for each in ours if not each.startswith(allowed)] + [(name, x) for x in others & banned]
    assert len(SOURCES) > 50
    assert wrong == []


def test_pip_installs_every_package():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"]
    assert {".".join(("choreoscope", *path.relative_to(ROOT).parts[:-1])) for path in SOURCES} <= set(listed)


def test_the_manifest_and_the_package_have_one_version():
    manifest, project = (
        tomllib.loads((ROOT / name).read_text()) for name in ("blender_manifest.toml", "pyproject.toml")
    )
    assert manifest["version"] == project["project"]["version"]


@pytest.mark.parametrize("start", ["import choreoscope; choreoscope.register()", "import choreoscope.cli.main", JOBS])
def test_starting_imports_nothing_heavy(start):
    heavy = {"torch", "sklearn", "scipy", "openpyxl", "filelock"}
    code = f"{start}; import sys; print(sorted({heavy} & set(sys.modules)))"
    assert "[]" in subprocess.run([sys.executable, "-P", "-c", code], capture_output=True, text=True).stdout.split("\n")
