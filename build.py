"""Sets up, tests, demonstrates and packages Choreoscope. It needs only the standard library."""

from __future__ import annotations

import argparse
import hashlib
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent
PYTHON_FOR_BLENDER = {"4.5": "3.11", "5.2": "3.13"}
CPU_TORCH_INDEX = "https://download.pytorch.org/whl/cpu"
PINS = ROOT / "constraints.txt"
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
"""The tests have a process on each core, so more threads would only wait for each other."""


def run(*command: object, **options: Any) -> None:
    status = subprocess.call([str(word) for word in command], **{"cwd": ROOT, **options})
    if status:
        sys.exit(status)


def version_of(*command: str) -> str:
    try:
        asked = [*command, "-c", "import sys; print('%d.%d' % sys.version_info[:2])"]
        return subprocess.run(asked, capture_output=True, text=True, check=False).stdout.strip()
    except OSError:
        return ""


def find_python(versions: list[str]) -> list[str]:
    """This Python if bpy supports it, or else another that is installed."""
    others = [[f"python{each}"] for each in versions] + [["py", f"-{each}"] for each in versions]
    pyenv = Path(os.environ.get("PYENV_ROOT", Path.home() / ".pyenv"))
    others += [[str(path)] for each in versions for path in sorted(pyenv.glob(f"versions/{each}*/bin/python"))]
    for command in [[sys.executable], *others]:
        if version_of(*command) in versions:
            return command
    sys.exit(
        f"Blender's Python module needs Python {' or '.join(versions)}. This is {version_of(sys.executable)}, and no "
        f"other was found. Install Python {versions[0]} from python.org, and run this again."
    )


def set_up(blender: str | None = None) -> Path:
    """The Python of `.venv`; or, given a Blender version, of a second environment that has no torch."""
    folder = ROOT / (f".venv-{blender}" if blender else ".venv")
    python = folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    stamp = folder / "installed"
    wanted = hashlib.sha256(PINS.read_bytes() + (ROOT / "pyproject.toml").read_bytes() + bytes(ROOT)).hexdigest()
    if stamp.exists() and stamp.read_text() == wanted and python.exists():
        run(python, "tools/pose_models.py")  # Installing fetched them, but `git clean` may have been since.
        return python
    if not python.exists():
        versions = [PYTHON_FOR_BLENDER[blender]] if blender else list(PYTHON_FOR_BLENDER.values())
        run(*find_python(versions), "-m", "venv", folder)
    print(f"Installing into {folder.name}. The first time, this takes a few minutes.", flush=True)
    install = [str(python), "-m", "pip", "install", "--quiet", "--quiet", "--constraint", str(PINS)]
    run(*install, "--editable", ".[blender,dev]")
    if blender or install_cpu_torch(install):
        stamp.write_text(wanted)
    return python


def install_cpu_torch(install: list[str]) -> bool:
    """On Linux, PyPI has only the CUDA build of several gigabytes, which must never be taken by accident."""
    pin = next(line for line in PINS.read_text().splitlines() if line.startswith("torch=="))
    attempts = [[pin]]
    if sys.platform == "linux":
        attempts = [[f"{pin}+cpu"], [f"{pin}+cpu", "--extra-index-url", CPU_TORCH_INDEX, "--retries", "1"]]
    if any(subprocess.call([*install, *words], stderr=subprocess.DEVNULL) == 0 for words in attempts):
        return True
    print("No CPU build of PyTorch could be installed. Everything but the network will work.", flush=True)
    return False


def check(python: Path) -> None:
    run(python, "-m", "ruff", "check", ".")
    run(python, "-m", "ruff", "format", "--check", "--quiet", ".")
    # mypy takes the package's name from its folder, which a checkout's need not be.
    with tempfile.TemporaryDirectory() as scratch:
        sources = [
            *ROOT.glob("*.py"),
            *(p for top in ("addon", "cli", "engine", "tools") for p in ROOT.glob(f"{top}/**/*.py")),
        ]
        for source in sources:
            copy = Path(scratch, "choreoscope", source.relative_to(ROOT))
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.write_bytes(source.read_bytes())
        settings = ["--config-file", ROOT / "pyproject.toml", "--cache-dir", ROOT / ".mypy_cache"]
        run(python, "-m", "mypy", *settings, "choreoscope", cwd=scratch)


def test(blender: str | None, words: list[str]) -> None:
    python, environment = set_up(), os.environ | ONE_THREAD
    if blender:
        # The light edition, with its worker on the Python that has torch.
        environment["CHOREOSCOPE_PYTHON"] = str(python)
        python, words = set_up(blender), words or ["tests/addon"]
    else:
        check(python)
    parallel = ["-n", "auto", "--maxprocesses=4", "--no-loadscope-reorder"]
    run(python, "-m", "pytest", "-q", *parallel, *words, env=environment)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    commands = parser.add_subparsers(dest="command", required=True)
    setting_up = commands.add_parser("setup", help="make .venv with everything")
    setting_up.add_argument("--blender", choices=list(PYTHON_FOR_BLENDER), help="a second one, for test --blender")
    commands.add_parser("demo", help="run the main job on the sample class, into demo/")
    commands.add_parser("check", help="linter and type checker")
    testing = commands.add_parser("test", help="linter, type checker and tests; other words go to pytest")
    testing.add_argument("--blender", choices=list(PYTHON_FOR_BLENDER), help="only the add-on's tests, on this version")
    commands.add_parser("benchmark", help="print every speed ratio", add_help=False)
    commands.add_parser("zip", help="build the extension into dist/; see zip --help", add_help=False)
    options, words = parser.parse_known_args()
    if options.command == "test":
        test(options.blender, words)
    elif options.command == "check":
        check(set_up())
    elif options.command == "demo":
        run(set_up(), "-P", "-m", "choreoscope", "demo", "--out", "demo", *words)
    elif options.command == "benchmark":
        run(set_up(), "tests/benchmarks/ratios.py", *words)
    elif options.command == "zip":
        run(set_up(), "tools/extension.py", *words)
    else:
        set_up(options.blender)


if __name__ == "__main__":
    main()
