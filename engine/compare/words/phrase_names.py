"""The names of phrases that the teacher has not named. They are stored as words, in the teacher's language."""

import re

from ...messages import LANGUAGES, Message, translate


def phrase_name(number: int) -> Message:
    """Word the name of a phrase that the teacher has not named."""
    return Message("Phrase {number}", number=number)


def phrase_words(name: str) -> str:
    """Return a `Message` for a stored name that is only a number, in any language; and the teacher's own as it is."""
    if not (number := re.search(r"\d+", name)):
        return name
    numbered = phrase_name(int(number[0]))
    return numbered if any(name == translate(numbered, language) for language in LANGUAGES) else name
