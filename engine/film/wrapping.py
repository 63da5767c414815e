"""Breaks text into lines: at spaces, and between the letters of languages that have none."""

import re
from collections.abc import Callable

_WIDE = "\u2e80-\u9fff\uff00-\uffef"
_SPAN = r"[\d.]+(?: to |〜|至)[\d.]+(?: s\b|秒)"
_OPENING, _CLOSING = "（「“", "、。，：；？！）」”,.:ーァィゥェォッャュョっゃゅょ"
_WORD = re.compile(f"[{_OPENING}]*(?:{_SPAN}|[ァ-ヺー]+|[^\\s{_WIDE}]+|\\S)[{_CLOSING}]* *|\\s", re.ASCII)
"""What stays on one line if it can, with its punctuation: a span of time, a word, or one Chinese character."""


def wrap_text(text: str, room: float, width_of: Callable[[str], float]) -> list[str]:
    """Break text into lines no wider than `room`, as `width_of` measures them."""
    lines: list[str] = []
    for paragraph in filter(None, text.split("\n")):
        lines.append("")
        for word in _WORD.findall(paragraph):
            for piece in [word] if width_of(word.rstrip()) <= room else word:
                if lines[-1] and width_of((lines[-1] + piece).rstrip()) > room:
                    lines.append("")
                lines[-1] += piece
    return [line.rstrip() for line in lines]
