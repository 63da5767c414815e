import ast
import subprocess
import sys
import tomllib
from functools import cache
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

import choreoscope

ROOT = Path(__file__).parents[1]
SOURCES = sorted(path for top in ("engine", "addon", "cli") for path in ROOT.glob(f"{top}/**/*.py"))
BLENDER = {"bpy", "bmesh", "mathutils", "gpu", "blf", "bpy_extras"}
JOBS = "import " + ", ".join(f"choreoscope.engine.jobs.{path.stem}" for path in ROOT.glob("engine/jobs/[!_]*.py"))
"""A background Blender imports them, and has only numpy."""
ORDER = {
    "": "engine addon cli",
    "engine": "motion props video formats compare teams sample reports raters studio"
    " capture network identity trials film classroom jobs",
    "engine.formats": "joints parsing readers assembly sheet",
    "engine.compare": "aligning words judge",
    "engine.film": "props team",
    "engine.network": "data nn rocket tuned evaluation",
    "addon": "scene render trial ui",
    "addon.scene": "body overlays props",
    "addon.ui": "framework takes teams standards review recording identity trials sharing",
}
"""The subfolders of each folder. One may import those before it, and never those after."""


@cache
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


def name_of(path):
    return ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")


def import_graph():
    """For each of our modules, those of ours that it imports."""
    modules = {name_of(path): path for path in SOURCES}
    return {
        name: {each if each in modules else each.rpartition(".")[0] for each in imports_of(path)[0]} - {name}
        for name, path in modules.items()
    }


@pytest.mark.parametrize("parent", ORDER)
def test_folders_import_only_those_before_them(parent):
    folders = ORDER[parent].split()
    present = {path.parent.name for path in ROOT.joinpath(*parent.split(".")).glob("*/__init__.py")}
    assert present == set(folders)
    prefixes = [f"{parent}.{folder}.".lstrip(".") for folder in folders]
    graph = import_graph()
    rank = {name: at for name in graph for at, prefix in enumerate(prefixes) if f"{name}.".startswith(prefix)}
    assert [(name, each) for name in rank for each in graph[name] if rank.get(each, 0) > rank[name]] == []


def test_no_module_imports_itself_by_way_of_others():
    assert len(list(TopologicalSorter(import_graph()).static_order())) == len(SOURCES) > 50


def test_each_layer_keeps_to_its_own_libraries():
    wrong = []
    for path in SOURCES:
        banned = {"choreoscope", "pickle", "socket", "urllib", "requests"}
        banned |= {"engine": BLENDER, "addon": {"torch", "sklearn", "threading"}}.get(
            name_of(path).split(".")[0], set()
        )
        wrong += [(path, library) for library in imports_of(path)[1] & banned]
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


def test_the_public_api_is_one_import_that_loads_nothing_until_it_is_used():
    code = "import choreoscope, sys; print('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-P", "-c", code], capture_output=True, text=True).stdout == "False\n"
    typed = {name for name in imports_of(ROOT / "__init__.py")[0] if name.startswith("engine.")}
    found = [getattr(choreoscope, name) for name in choreoscope.__all__]
    assert all(each.__doc__ for each in found)
    assert {name.rpartition(".")[2] for name in typed} == set(choreoscope.__all__) <= set(dir(choreoscope))
    assert not hasattr(choreoscope, "anything_else")


def test_the_sidebar_registers_every_class_that_it_defines():
    from choreoscope.addon.ui import CLASSES

    trees = (ast.parse(path.read_text(encoding="utf-8")) for path in ROOT.glob("addon/ui/**/*.py"))
    classes = [node for tree in trees for node in tree.body if isinstance(node, ast.ClassDef)]
    defined = {node.name for node in classes if any("bpy.types." in ast.unparse(base) for base in node.bases)}
    assert defined == {each.__name__ for each in CLASSES}
