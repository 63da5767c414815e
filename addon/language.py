"""Puts English text into the user's language just before it is shown. Everything is stored in English.

A catalogue's key may have placeholders, to match a sentence that was composed elsewhere. `{number}`, `{total}`,
`{start}` and `{end}` match numbers. `{name}` and `{other}` match a user's own words, which are never translated. Any
other placeholder matches only words that the catalogue can translate in turn.
"""

import re
import sys
from functools import cache, lru_cache

from ..engine.messages import ENGLISH, Message, catalogue, translate

LOCALES = {"ja": ("ja_JP",), "zh": ("zh_HANS", "zh_CN")}
"""Each catalogue, with Blender's names for its language."""
WHICH_LANGUAGE = "Choreoscope's language"
"""Registered to translate as a catalogue's name, so that Blender's own rules and switches decide which is used."""

_PLACEHOLDER, _NUMBER = re.compile(r"\{(\w+)\}"), re.compile(r"-?\d+(\.\d+)?")
_NUMBERS, _USERS_WORDS = ("number", "total", "start", "end"), ("name", "other")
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
    """A line that the catalogue cannot translate in full stays English."""
    if (language := current_language()) == ENGLISH:
        return text
    if isinstance(text, Message):
        return translate(text, language)
    return "\n".join(_translation(line, language) or line for line in text.split("\n"))


@cache
def _index(language: str) -> tuple[dict[str, str], list[tuple[list[str], str]]]:
    """By lower case: the plain entries, and the patterns, of which those that spell out the most come first."""
    entries = [(_PLACEHOLDER.split(english.lower()), text) for english, text in catalogue(language).items()]
    patterns = sorted((e for e in entries if len(e[0]) > 1), key=lambda entry: -sum(map(len, entry[0][::2])))
    return {pieces[0]: text for pieces, text in entries if len(pieces) == 1}, patterns


@lru_cache(maxsize=4096)
def _translation(text: str, language: str) -> str | None:
    (plain, patterns), lower = _index(language), text.lower()
    if lower in plain:
        return plain[lower]
    for pieces, wording in patterns:
        if lower.startswith(pieces[0]) and lower.endswith(pieces[-1]):
            values = _match(pieces[1:], text[len(pieces[0]) :], language)
            if values is not None:
                return wording.format_map(values)
    return None


def _match(pieces: list[str], text: str, language: str) -> dict[str, str] | None:
    """`pieces` are placeholders, each followed by its fixed words. Every split is tried, as in "too far in in Bow"."""
    if not pieces:
        return None if text else {}
    placeholder, fixed, *rest = pieces
    ends = [found.start() for found in re.finditer(f"(?={re.escape(fixed)}{'' if rest else '$'})", text, re.IGNORECASE)]
    for end in filter(None, ends):
        value = _value(placeholder, text[:end], language)
        if value is not None and (values := _match(rest, text[end + len(fixed) :], language)) is not None:
            return values | {placeholder: value}
    return None


def _value(placeholder: str, text: str, language: str) -> str | None:
    if placeholder in _NUMBERS:
        return text if _NUMBER.fullmatch(text) else None
    return text if placeholder in _USERS_WORDS else _translation(text, language)
