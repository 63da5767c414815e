"""Which language each student is written to in."""

from collections.abc import Sequence
from dataclasses import replace

from ..batch import Notify, ignore
from ..formats.sheet import SheetRow
from ..messages import Message
from ..studio.names import name_key

NAMES = {"en": "English", "ja": "日本語", "zh": "中文"}
"""Each language's own name."""
_SPELLINGS = {
    "en": ("english", "eng", "enus", "engb", "英語", "英语", "英文"),
    "ja": ("japanese", "jp", "jpn", "jajp", "日本語", "日语", "日文"),
    "zh": ("chinese", "mandarin", "cn", "zhcn", "zhhans", "中文", "简体中文", "汉语", "中国語"),
}


def language_code(cell: str) -> str:
    """Read a sheet's language as one of `LANGUAGES`, or nothing if it is none of them."""
    return next((code for code, spellings in _SPELLINGS.items() if name_key(cell) in (code, *spellings)), "")


def with_languages(rows: Sequence[SheetRow], note: Notify = ignore) -> list[SheetRow]:
    """Give all of a student's rows the code of the last language that any of them names."""
    named = {row.dancer or row.file.stem: row.language for row in rows if row.language}
    for dancer, cell in named.items():
        if not language_code(cell):
            words = "{name}: there is no translation into {language}, so yours is used. Write en, ja or zh."
            note(Message(words, name=dancer, language=cell))
    return [replace(row, language=language_code(named.get(row.dancer or row.file.stem, ""))) for row in rows]
