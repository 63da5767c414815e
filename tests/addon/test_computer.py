"""What differs from one computer to another: its Blender, its macOS and its Documents folder."""

import platform
import sys
from types import SimpleNamespace

import pytest

import choreoscope
from choreoscope.addon.compatibility import require_supported_blender, require_supported_macos
from choreoscope.addon.ui.framework import preferences
from choreoscope.engine.errors import Refusal

STUDIO = "Choreoscope Studio"
LIGHT = ["scipy-1.17.1-cp311-cp311-macosx_12_0_arm64.whl", "av-18.1.1-cp311-abi3-macosx_14_0_arm64.whl"]
FULL = [*LIGHT, "joblib-1.6.0-py3-none-any.whl", "torch-2.13.0-cp311-cp311-macosx_14_0_arm64.whl"]


@pytest.mark.parametrize("version", [(4, 5, 0), (4, 5, 18), (5, 2, 0), (5, 3, 1)])
def test_blender_4_5_and_5_2_onwards_are_accepted(version):
    require_supported_blender(version)


@pytest.mark.parametrize(
    ("version", "locale", "words"),
    [
        ((5, 0, 1), "en_US", r"does not work in Blender 5\.0\. Install Blender 4\.5 or 5\.2"),
        ((5, 1, 0), "ja_JP", r"Blender 5\.1では動作しません"),
        ((4, 4, 3), "de_DE", r"does not work in Blender 4\.4"),
    ],
)
def test_another_blender_is_refused_before_anything_is_registered(monkeypatch, version, locale, words):
    app = SimpleNamespace(version=version, translations=SimpleNamespace(locale=locale))
    monkeypatch.setattr(sys.modules["bpy"], "app", app)
    with pytest.raises(RuntimeError, match=words):
        choreoscope.register()


@pytest.mark.parametrize(
    ("wheels", "release", "words"),
    [
        (LIGHT, "14.0", ""),
        (FULL, "14.0", ""),
        (FULL, "26", ""),
        ([], "11.7", ""),
        (LIGHT, "13.6.1", r"needs macOS 14\.0 or later, and this is 13\.6\.1\. Update"),
        (FULL, "11.7", r"needs macOS 14\.0 or later, and this is 11\.7\. Update"),
    ],
)
def test_a_macos_that_is_too_old_for_the_zips_libraries_is_refused(tmp_path, monkeypatch, wheels, release, words):
    for name in wheels:
        (tmp_path / name).touch()
    monkeypatch.setattr(platform, "mac_ver", lambda: (release, ("", "", ""), "arm64"))
    if words:
        with pytest.raises(Refusal, match=words):
            require_supported_macos(tmp_path)
    else:
        require_supported_macos(tmp_path)


@pytest.mark.parametrize(
    ("moved_to", "folders", "parent"),
    [
        ("D/文档", ["Documents", "D/文档"], "D/文档"),
        ("OneDrive - School/文档", ["Documents", "OneDrive - School/文档"], ""),
        ("OneDrive/文档", [f"OneDrive/文档/{STUDIO}"], "OneDrive/文档"),
        ("server/out of reach", ["Documents"], "server/out of reach"),
        ("OneDrive/文档", [f"Documents/{STUDIO}", "OneDrive/文档"], "Documents"),
        ("OneDrive/文档", [STUDIO, "OneDrive/文档"], ""),
        (None, ["Documents"], "Documents"),
        (None, [], ""),
    ],
)
def test_the_studio_is_in_the_real_documents_unless_that_is_synced_or_one_was_made_elsewhere(
    scene, tmp_path, monkeypatch, moved_to, folders, parent
):
    for folder in folders:
        (tmp_path / folder).mkdir(parents=True)
    monkeypatch.setattr(preferences, "documents_folder", lambda: moved_to and tmp_path / moved_to)
    assert preferences.default_studio() == tmp_path / parent / STUDIO
