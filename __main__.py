"""`python -m choreoscope`. Also runs by its path, as the worker does from an extension folder of any name."""

import importlib
import importlib.util
import sys
from pathlib import Path

if __name__ == "__main__":
    if not __package__:
        spec = importlib.util.spec_from_file_location("choreoscope", Path(__file__).with_name("__init__.py"))
        assert spec is not None
        sys.modules["choreoscope"] = importlib.util.module_from_spec(spec)
    sys.exit(importlib.import_module("choreoscope.cli.main").main())
