"""Gives the catalogues to Blender, which then translates labels and tooltips itself."""

import inspect
from typing import Any

import bpy

from ....engine.messages import catalogue
from ...language import LOCALES, WHICH_LANGUAGE

CONTEXT = "Choreoscope"
"""Blender's own catalogue wins over an add-on's, and its Standard, Action and Stage are not a dancer's."""
_CONTEXTS = (CONTEXT, "*", "Operator")


def claim_labels(kind: Any) -> None:
    """Put the labels of a class and of its properties in our context, before it is registered."""
    kind.bl_translation_context = CONTEXT
    for declared in (each for base in kind.__mro__ for each in inspect.get_annotations(base).values()):
        if hasattr(declared, "keywords"):
            declared.keywords["translation_context"] = CONTEXT


def register() -> None:
    """Hand every catalogue to Blender."""
    by_locale: dict[str, dict[tuple[str, str], str]] = {}
    for language, locales in LOCALES.items():
        entries = catalogue(language) | {WHICH_LANGUAGE: language}
        messages = {(context, english): text for english, text in entries.items() for context in _CONTEXTS}
        by_locale |= dict.fromkeys(locales, messages)
    bpy.app.translations.register(__name__, by_locale)


def unregister() -> None:
    """Take the catalogues back."""
    bpy.app.translations.unregister(__name__)
