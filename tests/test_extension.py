"""The zip builder and the fetching of the pose models, on wheels that the tests make."""

import hashlib
import sys
import tomllib
import zipfile
from pathlib import Path

import pytest

import extension
import pose_models
from choreoscope.engine import windows
from choreoscope.engine.errors import Refusal
from choreoscope.engine.video import runtime

ROOT = Path(__file__).parents[1]


def write_wheel(folder, name, version, member, tag="py3-none-any", requires=(), content=""):
    with zipfile.ZipFile(wheel := folder / f"{name}-{version}-{tag}.whl", "w") as archive:
        metadata = f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n"
        metadata += "".join(f"Requires-Dist: {each}\n" for each in requires)
        archive.writestr(f"{name}-{version}.dist-info/METADATA", metadata)
        archive.writestr(f"{name}-{version}.dist-info/WHEEL", "Wheel-Version: 1.0\n")
        archive.writestr(member, content)
    return wheel


@pytest.fixture
def build(tmp_path, monkeypatch):
    """Builds a zip whose PyTorch holds one `member`, and returns its manifest."""

    def build(target, blender="4.5", member="torch/__init__.py"):
        def wheel_of(pin):
            name, version = pin.replace("-", "_").split("==")
            requires = {"ai_edge_litert": ["ml_dtypes", "typing-extensions", "fsspec"], "torch": ["typing-extensions"]}
            held = member if name == "torch" else f"{name}.py"
            return write_wheel(tmp_path, name, version, held, requires=requires.get(name, ()))

        monkeypatch.setattr(extension, "download", lambda pins, *_: list(map(wheel_of, pins)))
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
    (wheel,) = extension.download(["sample==1.0"], "macos-arm64", extension.BLENDERS["4.5"], str(tmp_path))
    assert f"macosx_{taken}_0" in wheel.name


def test_no_manifest_admits_blender_5_0_or_5_1_and_each_asks_for_the_clipboard(build):
    source = tomllib.loads((ROOT / "blender_manifest.toml").read_text())
    for manifest in (source, *(build("windows-x64", blender) for blender in extension.BLENDERS)):
        assert not any(
            manifest["blender_version_min"] <= v < manifest["blender_version_max"] for v in ("5.0.0", "5.1.9")
        )
        assert set(manifest["permissions"]) >= {"files", "clipboard"}


def test_what_litert_never_imports_is_left_out_unless_another_library_needs_it(build):
    names = {wheel.removeprefix("./wheels/").partition("-")[0] for wheel in build("linux-x64")["wheels"]}
    assert {"av", "pillow", "ai_edge_litert", "fsspec", "typing_extensions"} <= names
    assert "ml_dtypes" not in names


@pytest.fixture
def offer(tmp_path, monkeypatch):
    """Gives pip only a mediapipe whose one model holds `content`, and returns where that model belongs."""
    monkeypatch.setattr(pose_models, "FOLDER", tmp_path)
    monkeypatch.setattr(pose_models, "SHA256", {"mediapipe/pose.tflite": hashlib.sha256(b"right").hexdigest()})
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(tmp_path))

    def offer(content):
        tag = "cp311-cp311-manylinux_2_28_x86_64"
        write_wheel(tmp_path, "mediapipe", "0.10.21", "mediapipe/pose.tflite", tag, ["absent"], content)
        return tmp_path / "pose.tflite"

    return offer


def test_a_damaged_model_is_fetched_again_and_a_whole_one_is_not(offer):
    (model := offer("right")).write_bytes(b"rig")
    pose_models.fetch_models()
    offer("wrong")
    pose_models.fetch_models()
    assert model.read_bytes() == b"right"


def test_a_model_that_is_not_the_tested_one_stops_the_build(offer):
    model = offer("wrong")
    with pytest.raises(SystemExit, match=r"does not hold the right pose\.tflite"):
        pose_models.fetch_models()
    assert not model.exists()


def test_a_checkout_without_the_models_says_how_to_get_them(tmp_path, monkeypatch):
    monkeypatch.setattr(runtime, "MODELS", tmp_path)
    with pytest.raises(Refusal, match=r"pose_detection\.tflite, which is missing.* build\.py setup"):
        runtime.open_model("pose_detection.tflite")


@pytest.mark.parametrize(("on_windows", "words"), [(True, "vc_redist"), (False, "Install Choreoscope again")])
def test_a_litert_that_cannot_be_loaded_is_refused_with_the_cure(tmp_path, monkeypatch, on_windows, words):
    (tmp_path / "ai_edge_litert.py").write_text("raise ImportError('DLL load failed')")
    monkeypatch.syspath_prepend(tmp_path)
    for name in ("ai_edge_litert", "ai_edge_litert.interpreter"):
        monkeypatch.delitem(sys.modules, name, raising=False)
    monkeypatch.setattr(windows, "is_windows", lambda: on_windows)
    with pytest.raises(Refusal, match=words):
        runtime.open_model("pose_detection.tflite")
