"""Builds the extension's zip, with every wheel that it needs on one platform and one Blender version."""

import argparse
import email
import json
import platform
import subprocess
import sys
import tomllib
import zipfile
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name, parse_wheel_filename

from pose_models import fetch_models

ROOT = Path(__file__).resolve().parents[1]
SHIPPED = (
    "__init__.py",
    "__main__.py",
    "LICENSE",
    "NOTICE.md",
    "addon/**/*.py",
    "cli/**/*.py",
    "engine/**/*.py",
    "assets/**/*.toml",
    "assets/jspsych/*",
    "assets/models/*",
    "assets/licences/*",
)
NEVER_IMPORTED = {
    "ai-edge-litert": {"backports-strenum", "flatbuffers", "ml-dtypes", "protobuf", "tqdm", "typing-extensions"}
}
"""What a library declares only for parts of itself that we do not use."""


class Blender(NamedTuple):
    python: str
    numpy: str
    """Its own. A zip never carries numpy, which would shadow it for every other extension."""
    below: str


class Platform(NamedTuple):
    tags: tuple[str, ...]
    """The preferred first."""
    markers: dict[str, str]
    pins: tuple[str, ...] = ()
    """Versions that take the place of those in constraints.txt."""


def _markers(*values: str) -> dict[str, str]:
    return dict(zip(("sys_platform", "platform_system", "os_name", "platform_machine"), values, strict=True))


BLENDERS = {"4.5": Blender("3.11", "1.26.4", "5.0.0"), "5.2": Blender("3.13", "2.3.4", "6.0.0")}
PLATFORMS = {
    "windows-x64": Platform(
        ("win_amd64",),
        _markers("win32", "Windows", "nt", "AMD64"),
        # torch 2.13 has paths that are too long, and 2.14 needs vcruntime140_threads.dll, which old PCs lack.
        ("torch==2.12.1", "setuptools==81.0.0"),
    ),
    "macos-arm64": Platform(("macosx_12_0_arm64", "macosx_14_0_arm64"), _markers("darwin", "Darwin", "posix", "arm64")),
    "linux-x64": Platform(
        ("manylinux_2_28_x86_64", "manylinux_2_27_x86_64", "manylinux_2_17_x86_64", "manylinux2014_x86_64"),
        _markers("linux", "Linux", "posix", "x86_64"),
    ),
}
WINDOWS_LIBRARIES = (
    f"C:/Users/{'x' * 20}/AppData/Roaming/Blender Foundation/Blender/4.5/extensions/"
    ".local/lib/python3.11/site-packages/"
)
"""Where Blender unpacks wheels, for the longest account name that Windows allows."""
WINDOWS_LONGEST_FILE, WINDOWS_LONGEST_FOLDER = 259, 247


def pins(target: str) -> dict[str, Requirement]:
    """Return the version of each library on a platform, by canonical name."""
    lines = [line for line in (ROOT / "constraints.txt").read_text().splitlines() if line and line[0] != "#"]
    return {canonicalize_name(pin.name): pin for pin in map(Requirement, [*lines, *PLATFORMS[target].pins])}


def download(wanted: Sequence[str], target: str, blender: Blender, source: str | None = None) -> list[Path]:
    """Return a wheel for each `NAME==VERSION`, fetching those that no earlier build has. `source` is where to look."""
    folder = ROOT / "build" / "wheels" / f"{target}-{blender.python}"

    def fetched() -> dict[str, Path]:
        return {"{}=={}".format(*parse_wheel_filename(wheel.name)): wheel for wheel in folder.glob("*.whl")}

    if missing := sorted(set(wanted) - fetched().keys()):
        command = [sys.executable, "-m", "pip", "download", *missing, "--no-deps", "--only-binary=:all:"]
        command += [f"--dest={folder}", "--python-version", blender.python]
        command += [f"--platform={tag}" for tag in PLATFORMS[target].tags]
        if source:
            command += ["--find-links" if Path(source).exists() else "--index-url", source]
        if (done := subprocess.run(command, capture_output=True, text=True, check=False)).returncode:
            cure = "Name a folder or index that has it with --torch-from, or build --light."
            problem = f"A wheel could not be had for {target} and Python {blender.python}:\n{done.stderr}"
            sys.exit(problem + cure if missing[0].startswith("torch==") else problem)
    return [fetched()[pin] for pin in wanted]


def requirements_of(wheel: Path) -> list[str]:
    """Read the dependencies that a wheel declares."""
    with zipfile.ZipFile(wheel) as archive:
        (name,) = [each for each in archive.namelist() if each.count("/") == 1 and each.endswith(".dist-info/METADATA")]
        return email.message_from_bytes(archive.read(name)).get_all("Requires-Dist") or []


def require_short_paths(wheel: Path) -> None:
    """Stop at a wheel that Windows cannot unpack. Blender would install the zip, and leave that whole library out."""
    with zipfile.ZipFile(wheel) as archive:
        for name in archive.namelist():
            path = WINDOWS_LIBRARIES + name
            if len(path) > WINDOWS_LONGEST_FILE or len(path.rpartition("/")[0]) > WINDOWS_LONGEST_FOLDER:
                sys.exit(f"{wheel.name} holds a path that is too long for Windows: {name}. Pin another version.")


def pin_of(name: str, target: str) -> str:
    """Return `NAME==VERSION` for a library. PyTorch's plain version on Linux would be the CUDA build."""
    if name not in pins(target):
        sys.exit(f"{name} is needed on {target}, and constraints.txt does not pin it. Add it there.")
    return f"{name}{pins(target)[name].specifier}{'+cpu' if (name, target) == ('torch', 'linux-x64') else ''}"


def gather_wheels(target: str, blender: Blender, light: bool, torch_source: str | None) -> list[Path]:
    """Download the wheels, following dependencies as they are on the target, which pip can do only for this machine."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    declared = project["dependencies"] + ([] if light else project["optional-dependencies"]["network"])
    python = {"python_version": blender.python, "python_full_version": f"{blender.python}.9", "extra": ""}
    markers, wanted = PLATFORMS[target].markers | python, list(map(Requirement, declared))
    wheels: dict[str, Path] = {}
    while wanted := [each for each in wanted if not each.marker or each.marker.evaluate(markers)]:
        new = sorted({canonicalize_name(each.name) for each in wanted} - {"numpy", *wheels})
        for source, names in (
            (None, [n for n in new if n != "torch"]),
            (torch_source, [n for n in new if n == "torch"]),
        ):
            wheels.update(
                zip(names, download([pin_of(n, target) for n in names], target, blender, source), strict=True)
            )
        for requirement in wanted:
            name = canonicalize_name(requirement.name)
            version = blender.numpy if name == "numpy" else parse_wheel_filename(wheels[name].name)[1]
            if not requirement.specifier.contains(version, prereleases=True):
                sys.exit(f"{requirement} is needed on {target}, but {name} would be {version}. Change its pin.")
        wanted = [
            each
            for name in new
            for each in map(Requirement, requirements_of(wheels[name]))
            if canonicalize_name(each.name) not in NEVER_IMPORTED.get(name, ())
        ]
    if target == "windows-x64":
        for wheel in wheels.values():
            require_short_paths(wheel)
    return sorted(wheels.values())


def build(target: str, version: str, light: bool, torch_source: str | None, out: Path) -> Path:
    """Write one zip into the folder `out`."""
    wheels = gather_wheels(target, BLENDERS[version], light, torch_source)
    fetch_models()
    manifest = (ROOT / "blender_manifest.toml").read_text()
    settings = {
        "blender_version_min": f"{version}.0",
        "blender_version_max": BLENDERS[version].below,
        "platforms": [target],
        "wheels": [f"./wheels/{wheel.name}" for wheel in wheels],
    }
    lines = [f"{key} = {json.dumps(value)}" for key, value in settings.items()]
    lines += [line for line in manifest.splitlines() if line.partition(" ")[0] not in settings]
    edition = f"{target}-light" if light else target
    path = out / f"choreoscope-{tomllib.loads(manifest)['version']}-blender{version}-{edition}.zip"
    out.mkdir(parents=True, exist_ok=True)
    partial = path.with_suffix(".partial")
    with zipfile.ZipFile(partial, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("blender_manifest.toml", "\n".join(lines) + "\n")
        for file in sorted(file for pattern in SHIPPED for file in ROOT.glob(pattern)):
            archive.write(file, file.relative_to(ROOT))
        for wheel in wheels:
            archive.write(wheel, f"wheels/{wheel.name}", zipfile.ZIP_STORED)
    return partial.replace(path)


def main() -> None:
    here = [name for name, each in PLATFORMS.items() if each.markers["platform_system"] == platform.system()]
    ours = [name for name, each in BLENDERS.items() if platform.python_version().startswith(each.python)]
    parser = argparse.ArgumentParser(prog="build.py zip", description=__doc__)
    parser.add_argument("--platform", nargs="+", choices=list(PLATFORMS), default=here)
    parser.add_argument("--blender", nargs="+", choices=list(BLENDERS), default=ours)
    parser.add_argument("--light", action="store_true", help="leave out PyTorch, and so the network")
    parser.add_argument("--torch-from", metavar="SOURCE", help="a folder or index that has PyTorch's CPU wheel")
    parser.add_argument("--out", type=Path, default=ROOT / "dist")
    options = parser.parse_args()
    for target in options.platform:
        for version in options.blender:
            path = build(target, version, options.light, options.torch_from, options.out)
            print(f"{path} ({path.stat().st_size / 1e6:.0f} MB)")


if __name__ == "__main__":
    main()
