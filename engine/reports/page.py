"""Self-contained HTML pages. Plain strings are always escaped; only `Markup` is written as it is."""

import base64
from collections.abc import Iterable, Sequence
from html import escape

from ..statistics import interval_text

_STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; color: #1c2330; max-width: 62rem; margin: 2rem auto; padding: 0 1rem }
h1 { font-size: 1.7rem } h2 { font-size: 1.2rem; margin-top: 2.2rem; break-after: avoid }
table { border-collapse: collapse; margin: 1rem 0; font-variant-numeric: tabular-nums }
th, td { padding: .3rem .8rem; border-bottom: 1px solid #d9dde4; text-align: right }
th { border-bottom: 2px solid #8a93a3 } th:first-child, td:first-child { text-align: left }
h3 { font-size: 1.02rem; margin: 1.4rem 0 .3rem; break-after: avoid } a { color: inherit } small { color: #566074 }
blockquote { border-left: 3px solid #e69f00; margin: 1rem 0; padding-left: .8rem }
section { border-top: 2px solid #1c2330; margin-top: 2.5rem } article, tr { break-inside: avoid }
@media print { body { font-size: 11px; margin: 0 } section { break-before: page; border: 0 } svg { zoom: .75 }
  th, td { padding-block: .1rem } .save { display: none } }
.chart { display: inline-block; max-width: 100%; margin: .5rem 1rem .8rem 0; vertical-align: top; break-inside: avoid }
svg { display: block; max-width: 100%; height: auto } details { margin-top: 2rem } summary { color: #566074 }
"""


class Markup(str):
    """HTML that is safe to write."""


def tag(name: str, *children: object, **attributes: object) -> Markup:
    """Make an element. Underscores in attribute names become hyphens, and `class_` becomes `class`."""
    pairs = "".join(f' {k.rstrip("_").replace("_", "-")}="{escape(str(v))}"' for k, v in attributes.items())
    inner = "".join(child if isinstance(child, Markup) else escape(str(child)) for child in children)
    return Markup(f"<{name}{pairs}>" if name == "img" else f"<{name}{pairs}>{inner}</{name}>")


def table(header: Sequence[object], rows: Iterable[Sequence[object]]) -> Markup:
    """Make a table with one header row."""
    body = (tag("tr", *(tag("td", cell) for cell in row)) for row in rows)
    return tag("table", tag("tr", *(tag("th", cell) for cell in header)), *body)


def estimate(value: float, low: float, high: float, digits: int = 3, kind: str = "f", sign: str = "") -> Markup:
    """Make a table's cell for a figure, with its interval in small print. `kind` is "f" or "%"."""
    interval = tag("small", f"({interval_text(low, high, digits, kind, sign)})", style="white-space:nowrap")
    return tag("span", f"{value:{sign}.{digits}{kind}} ", interval)


def embedded(content: bytes, media_type: str) -> str:
    """Make the address that holds a picture or a video within a page."""
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"


def page_bytes(title: str, *blocks: Markup, language: str = "en") -> bytes:
    """Make a page in the plain style, headed by its title."""
    return styled_page(title, _STYLE, tag("h1", title), *blocks, language=language)


def styled_page(title: str, style: str, *blocks: Markup, language: str = "en") -> bytes:
    """Make a page that fits a phone, runs no script, and can load nothing from anywhere else."""
    policy = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; media-src data:"
    metas = (
        Markup('<meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">'),
        Markup(f'<meta http-equiv="Content-Security-Policy" content="{policy}">'),
    )
    head = tag("head", *metas, tag("title", title), tag("style", Markup(style)))
    return f"<!doctype html>{tag('html', head, tag('body', *blocks), lang=language)}".encode()
