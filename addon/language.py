"""Puts a message or a fixed label into the user's language just before it is shown."""

import sys

from ..engine.messages import ENGLISH, translate

LOCALES = {"ja": ("ja_JP",), "zh": ("zh_HANS", "zh_CN")}
"""Each catalogue, with Blender's names for its language."""
WHICH_LANGUAGE = "Choreoscope's language"
"""Registered to translate as a catalogue's name, so that Blender's own rules and switches decide which is used."""

_chosen = ""


def choose_language(language: str) -> None:
    """Set the language of a Blender that has none of the user's preferences. Empty goes back to following them."""
    global _chosen
    _chosen = language


def current_language() -> str:
    """Return the language to show: the chosen one, or else Blender's, or else English."""
    language = _chosen or ("bpy" in sys.modules and sys.modules["bpy"].app.translations.pgettext_iface(WHICH_LANGUAGE))
    return language if language in LOCALES else ENGLISH


def translated(text: str) -> str:
    """Translate a message or a fixed label into the current language. What has no entry stays English."""
    return translate(text, current_language())
