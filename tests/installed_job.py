"""Run by test_shipping in a Python that holds only bpy: install a zip, do the main job, open a video, and uninstall."""

import json
import os
import sys
from pathlib import Path

import bpy

NAME = "bl_ext.user_default.choreoscope"
zip_path, with_network, video = sys.argv[1], sys.argv[2] == "full", sys.argv[3]
found = {}


def traces():
    handlers = [getattr(bpy.app.handlers, name) for name in ("undo_pre", "undo_post", "redo_pre", "redo_post")]
    classes = [name for name in dir(bpy.types) if name.startswith("CHOREOSCOPE")]
    return [classes, [each for each in dir(bpy.types.Scene) if "choreo" in each], [len(each) for each in handlers]]


os.environ["PYTHONHOME"] = str(Path.home())  # Another program's, which Blender ignores.
before = traces()
bpy.ops.extensions.package_install_files(filepath=zip_path, repo="user_default", enable_on_install=True)
package = Path(sys.modules[NAME].__file__).parent
files = sorted(path for path in package.rglob("*") if "__pycache__" not in path.parts)
for path in (*files, package):
    path.chmod(0o555)
for _ in range(2):
    bpy.ops.preferences.addon_disable(module=NAME)
    bpy.ops.preferences.addon_enable(module=NAME)

ops, scene = bpy.ops.choreoscope, bpy.context.scene
ops.load_sample_class()
ops.import_takes(filepath=str(Path(scene.choreoscope.studio, "recordings", "Unnamed (synthetic) 2.csv")))
ops.compare()
ops.enrol()
ops.identify()
if with_network:
    ops.train(effort=0.03)
    ops.score()
figures = sys.modules[f"{NAME}.addon.scene.figure"].dancers(scene)
found["corrections"] = [len(figure.summary("comparison")["corrections"]) for figure in figures]
found["scored"] = sum(figure.has("assessment") for figure in figures)
found["dancer"] = json.loads(scene.choreoscope.takes[0].suggestion)["dancer"]
found["can_train"] = ops.train.poll()
ops.import_takes(filepath=video)
filmed = [figure.take() for figure in sys.modules[f"{NAME}.addon.scene.figure"].dancers(scene)][len(figures) :]
found["tracked"] = [bool(take.footage and take.confidence.any(axis=1).mean() > 0.9) for take in filmed]
found["heavy"] = sorted({"torch", "sklearn", "av", "ai_edge_litert", "PIL"} & set(sys.modules))
found["unchanged"] = files == sorted(path for path in package.rglob("*") if "__pycache__" not in path.parts)

worker, studio = sys.modules[f"{NAME}.addon.worker"].WORKER, Path(scene.choreoscope.studio)
process, folder = worker._process, worker.folder
for path in (package, *files):
    path.chmod(0o755)
bpy.ops.extensions.package_uninstall(repo_directory=str(package.parent), pkg_id="choreoscope")
left = [str(path) for path in (package, studio, folder) if path.exists()]
found["left"] = left + ["worker"] * (process.poll() is None) + ["classes"] * (traces() != before)
print("FOUND", json.dumps(found))
