"""The zip builder, on wheels that the tests make."""

import importlib.util
import tomllib
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
_spec = importlib.util.spec_from_file_location("extension", ROOT / "tools" / "extension.py")
_spec.loader.exec_module(extension := importlib.util.module_from_spec(_spec))


def write_wheel(folder, name, version, member, tag="py3-none-any"):
    with zipfile.ZipFile(wheel := folder / f"{name}-{version}-{tag}.whl", "w") as archive:
        metadata = f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n"
        archive.writestr(f"{name}-{version}.dist-info/METADATA", metadata)
        archive.writestr(f"{name}-{version}.dist-info/WHEEL", "Wheel-Version: 1.0\n")
        archive.writestr(member, "")
    return wheel


@pytest.fixture
def build(tmp_path, monkeypatch):
    """Builds a zip whose PyTorch holds one `member`, and returns its manifest."""

    def build(target, blender="4.5", member="torch/__init__.py"):
        def download(pin, *_):
            name, version = pin.replace("-", "_").split("==")
            return write_wheel(tmp_path, name, version, member if name == "torch" else f"{name}.py")

        monkeypatch.setattr(extension, "download", download)
        monkeypatch.setattr(extension, "SHIPPED", ())
        with zipfile.ZipFile(extension.build(target, blender, False, None, tmp_path / "dist")) as archive:
            return tomllib.loads(archive.read("blender_manifest.toml").decode())

    return build


@pytest.mark.parametrize(
    ("fits", "too_long"),
    [(f"torch/{'f' * 129}", f"torch/{'f' * 130}"), (f"torch/{'d' * 117}/f", f"torch/{'d' * 118}/f")],
    ids=["file", "folder"],
)
def test_a_wheel_that_windows_cannot_unpack_stops_only_the_windows_build(build, tmp_path, fits, too_long):
    with pytest.raises(SystemExit, match=r"torch-.* too long for Windows"):
        build("windows-x64", member=too_long)
    assert not (tmp_path / "dist").exists()
    build("windows-x64", member=fits)
    build("linux-x64", member=too_long)


def test_windows_has_its_own_pytorch_and_the_kinects_libraries(build):
    windows, mac = (" ".join(build(target)["wheels"]) for target in ("windows-x64", "macos-arm64"))
    assert ("torch-2.12.1-" in windows, "torch-2.12.1-" in mac) == (True, False)
    assert ("pykinect2024" in windows, "pykinect2024" in mac) == (True, False)


@pytest.mark.parametrize(("offered", "taken"), [((12, 14), 12), ((14,), 14)])
def test_the_mac_zip_takes_the_wheel_for_the_oldest_macos(tmp_path, monkeypatch, offered, taken):
    monkeypatch.setattr(extension, "ROOT", tmp_path)
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    for macos in offered:
        write_wheel(tmp_path, "sample", "1.0", "sample.py", f"cp311-cp311-macosx_{macos}_0_arm64")
    wheel = extension.download("sample==1.0", "macos-arm64", extension.BLENDERS["4.5"], str(tmp_path))
    assert f"macosx_{taken}_0" in wheel.name


def test_no_manifest_admits_blender_5_0_or_5_1_and_each_asks_for_the_clipboard(build):
    source = tomllib.loads((ROOT / "blender_manifest.toml").read_text())
    for manifest in (source, *(build("windows-x64", blender) for blender in extension.BLENDERS)):
        assert not any(
            manifest["blender_version_min"] <= v < manifest["blender_version_max"] for v in ("5.0.0", "5.1.9")
        )
        assert set(manifest["permissions"]) >= {"files", "clipboard"}
