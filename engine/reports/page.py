"""Self-contained HTML pages. Plain strings are always escaped; only `Markup` is written as it is."""

from collections.abc import Iterable, Sequence
from html import escape
from pathlib import Path

from ..storage import write_atomically

_STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; color: #1c2330; max-width: 62rem; margin: 2rem auto; padding: 0 1rem }
h1 { font-size: 1.7rem } h2 { font-size: 1.2rem; margin-top: 2.2rem; break-after: avoid }
table { border-collapse: collapse; margin: 1rem 0; font-variant-numeric: tabular-nums }
th, td { padding: .3rem .8rem; border-bottom: 1px solid #d9dde4; text-align: right }
th { border-bottom: 2px solid #8a93a3 } th:first-child, td:first-child { text-align: left }
svg { max-width: 100%; height: auto; margin: .5rem 1rem .5rem 0; break-inside: avoid }
"""


class Markup(str):
    """HTML that is safe to write."""


def tag(name: str, *children: object, **attributes: object) -> Markup:
    """An element. Underscores in attribute names become hyphens."""
    pairs = "".join(f' {key.replace("_", "-")}="{escape(str(value))}"' for key, value in attributes.items())
    inner = "".join(child if isinstance(child, Markup) else escape(str(child)) for child in children)
    return Markup(f"<{name}{pairs}>{inner}</{name}>")


def table(header: Sequence[object], rows: Iterable[Sequence[object]]) -> Markup:
    body = (tag("tr", *(tag("td", cell) for cell in row)) for row in rows)
    return tag("table", tag("tr", *(tag("th", cell) for cell in header)), *body)


def write_page(path: Path, title: str, *blocks: Markup) -> None:
    policy = "default-src 'none'; style-src 'unsafe-inline'; img-src data:"
    metas = Markup(f'<meta charset="utf-8"><meta http-equiv="Content-Security-Policy" content="{policy}">')
    head = tag("head", metas, tag("title", title), tag("style", Markup(_STYLE)))
    page = tag("html", head, tag("body", tag("h1", title), *blocks), lang="en")
    write_atomically(path, f"<!doctype html>{page}".encode())
