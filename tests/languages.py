"""Finding English that was left untranslated."""

import re


def english_in(text, *names):
    for name in names:
        text = text.replace(name, "")
    return re.findall("[A-Za-z]{2,}", text)
