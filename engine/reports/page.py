"""Self-contained HTML pages. Plain strings are always escaped; only `Markup` is written as it is."""

from collections.abc import Iterable, Sequence
from html import escape

_STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; color: #1c2330; max-width: 62rem; margin: 2rem auto; padding: 0 1rem }
h1 { font-size: 1.7rem } h2 { font-size: 1.2rem; margin-top: 2.2rem; break-after: avoid }
table { border-collapse: collapse; margin: 1rem 0; font-variant-numeric: tabular-nums }
th, td { padding: .3rem .8rem; border-bottom: 1px solid #d9dde4; text-align: right }
th { border-bottom: 2px solid #8a93a3 } th:first-child, td:first-child { text-align: left }
h3 { font-size: 1.02rem; margin: 1.4rem 0 .3rem; break-after: avoid } a { color: inherit } small { color: #566074 }
td:has(.mark) { padding: 1px } .mark { padding: .3rem .8rem; text-align: right; print-color-adjust: exact }
figure { display: inline-block; width: 15rem; margin: 0 1rem 1rem 0; vertical-align: top } figure svg { display: block }
blockquote { border-left: 3px solid #e69f00; margin: 1rem 0; padding-left: .8rem }
section { border-top: 2px solid #1c2330; margin-top: 2.5rem } article, tr { break-inside: avoid }
@media print { body { font-size: 11px; margin: 0 } section { break-before: page; border: 0 } svg { zoom: .75 }
  figure { width: 11rem } th, td, .mark { padding-block: .1rem } }
svg { max-width: 100%; height: auto; margin: .5rem 1rem .5rem 0; vertical-align: top; break-inside: avoid }
"""


class Markup(str):
    """HTML that is safe to write."""


def tag(name: str, *children: object, **attributes: object) -> Markup:
    """Make an element. Underscores in attribute names become hyphens."""
    pairs = "".join(f' {key.replace("_", "-")}="{escape(str(value))}"' for key, value in attributes.items())
    inner = "".join(child if isinstance(child, Markup) else escape(str(child)) for child in children)
    return Markup(f"<{name}{pairs}>{inner}</{name}>")


def table(header: Sequence[object], rows: Iterable[Sequence[object]]) -> Markup:
    """Make a table with one header row."""
    body = (tag("tr", *(tag("td", cell) for cell in row)) for row in rows)
    return tag("table", tag("tr", *(tag("th", cell) for cell in header)), *body)


def page_bytes(title: str, *blocks: Markup, language: str = "en") -> bytes:
    """Make a page that can load nothing from anywhere else."""
    policy = "default-src 'none'; style-src 'unsafe-inline'; img-src data:"
    metas = Markup(f'<meta charset="utf-8"><meta http-equiv="Content-Security-Policy" content="{policy}">')
    head = tag("head", metas, tag("title", title), tag("style", Markup(_STYLE)))
    page = tag("html", head, tag("body", tag("h1", title), *blocks), lang=language)
    return f"<!doctype html>{page}".encode()
