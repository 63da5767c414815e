"""`python -m choreoscope`. Also runs by its path, as the worker does from an extension folder of any name,
and as `blender --python __main__.py -- COMMAND`, after which a Blender with a window stays open."""

import importlib
import importlib.util
import sys
from pathlib import Path

if __name__ == "__main__":
    if not __package__:
        spec = importlib.util.spec_from_file_location("choreoscope", Path(__file__).with_name("__init__.py"))
        assert spec is not None
        sys.modules["choreoscope"] = importlib.util.module_from_spec(spec)
    arguments = sys.argv[sys.argv.index("--") + 1 :] if "bpy" in sys.modules else sys.argv[1:]
    if status := importlib.import_module("choreoscope.cli.main").main(arguments):
        sys.exit(status)
