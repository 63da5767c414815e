"""Text for users, kept as a format string and its values so that it can be translated without being parsed.

    Message("{file}: row {row} is empty.", file=path.name, row=7)

The catalogues in assets/translations are keyed by the English format string.
"""

import re
import tomllib
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any, Self

ENGLISH = "en"
LANGUAGES = (ENGLISH, "ja", "zh")
_CATALOGUES = Path(__file__).parents[1] / "assets" / "translations"
_PLAIN_FIELDS = re.compile(r"(?:[^{}]|\{[a-z_]+(?::[+,]?(?:\.\d)?[dfg%]?)?\})*")
"""What a stored format string may hold. Python's full syntax reads attributes, and pads to any width."""


class Message(str):
    """English text that remembers what it was made from. Joining it to other text with + or an f-string loses that.

    A value that is a `Message` is translated in its turn. Any other, such as a user's own words, is shown as it is.
    """

    template: str
    values: dict[str, Any]

    def __new__(cls, template: str, /, **values: Any) -> Self:
        if isinstance(template, cls):
            return template
        message = super().__new__(cls, template.format_map(values) if values else template)
        message.template, message.values = template, values
        return message

    def __getnewargs_ex__(self) -> tuple[tuple[str], dict[str, Any]]:
        return (self.template,), self.values


def comma_list(items: Iterable[str]) -> str:
    """Join some items as a list in a sentence, with each language's own comma."""
    items = list(items)
    if len(items) < 2:
        return items[0] if items else ""
    half = len(items) // 2  # By halves, so that a long list does not nest deeply.
    return Message("{first}, {rest}", first=comma_list(items[:half]), rest=comma_list(items[half:]))


def translate(text: str, language: str) -> str:
    """Put a message, or a fixed English label, into one of `LANGUAGES`. What has no entry stays English."""
    if language == ENGLISH:
        return text
    message = Message(text)
    values = {name: translate(v, language) if isinstance(v, Message) else v for name, v in message.values.items()}
    return str(Message(catalogue(language).get(message.template, message.template), **values))


def for_reader(text: str, language: str) -> str:
    """Translate a message, and leave any other text, such as a teacher's own words, as it is."""
    return translate(text, language) if isinstance(text, Message) else text


@cache
def catalogue(language: str) -> dict[str, str]:
    """Every translation into a language, by its English."""
    files = (tomllib.loads(path.read_text("utf-8")) for path in sorted(_CATALOGUES.glob(f"*.{language}.toml")))
    return {english: text for file in files for english, text in file.items()}


def to_json(value: Any) -> Any:
    """Turn a message or one of its values into what `json` can store. A plain string stays one."""
    if isinstance(value, Message):
        return {"template": value.template, "values": {name: to_json(each) for name, each in value.values.items()}}
    if hasattr(value, "item"):  # A NumPy number.
        return value.item()
    return value if isinstance(value, int | float) else str(value)


def from_json(stored: Any) -> Any:
    """The inverse of `to_json`. Raises ValueError at a format string that is more than words and plain fields."""
    if not isinstance(stored, dict):
        return stored
    if stored["values"] and not _PLAIN_FIELDS.fullmatch(stored["template"]):
        raise ValueError("A stored message has a field that is not a plain name.")
    return Message(stored["template"], **{name: from_json(each) for name, each in stored["values"].items()})
