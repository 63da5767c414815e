"""JSON and XML as nested lists and dictionaries, even when the recorder stopped before closing them."""

import io
import json
import re
from collections import Counter
from typing import Any
from xml.parsers.expat import errors

from ..candidate import Unreadable

MAX_CHARACTERS = 150 * 2**20
DEEPEST = 16
_ENDS_EARLY = {errors.codes[cause] for cause in (errors.XML_ERROR_NO_ELEMENTS, errors.XML_ERROR_UNCLOSED_TOKEN)}
_CUT_OFF = "Left out the end of the file, which is cut off."


def parse_json(text: str) -> tuple[Any, tuple[str, ...]]:
    """One document, or a list of those that follow each other; and a note if the last is cut off."""
    # Recorders that write their JSON by hand leave a comma after the last item.
    text = re.sub(r",(?=\s*[\]}])", "", text)
    decoder, documents, place = json.JSONDecoder(), [], 0
    between = re.compile(r"[\s,]*")
    try:
        while (place := between.match(text, place).end()) < len(text):  # type: ignore[union-attr]
            document, place = decoder.raw_decode(text, place)
            documents.append(document)
    except json.JSONDecodeError as error:
        if "\n" in text[error.pos :].strip() or len(text) - error.pos > 200:
            raise Unreadable(
                f"its JSON is damaged at line {error.lineno}. Mend it there, or export it again."
            ) from error
        return documents or _closed(text), (_CUT_OFF,)
    return documents[0] if len(documents) == 1 else documents, ()


def _closed(text: str) -> Any:
    """A cut-off document up to its last whole object or list."""
    closers, kept = [], (0, "")
    for mark in re.finditer(r'"(?:[^"\\]|\\.)*+"?|[\[\]{}]', text):
        if mark[0] in "[{":
            closers.append("]" if mark[0] == "[" else "}")
        elif mark[0] in "]}" and closers:
            closers.pop()
            kept = mark.end(), "".join(closers[: -DEEPEST - 1 : -1])
    try:
        return json.loads(text[: kept[0]] + kept[1])
    except json.JSONDecodeError as error:
        raise Unreadable("its JSON is cut off before the first frame. Record or export it again.") from error


def parse_xml(text: str) -> tuple[Any, tuple[str, ...]]:
    """As JSON would have it, and a note if it is cut off."""
    from defusedxml import DefusedXmlException, ElementTree

    root: Any = None
    notes: tuple[str, ...] = ()
    try:
        for _, element in ElementTree.iterparse(io.StringIO(text.lstrip()), ["start"]):
            root = element if root is None else root
    except (ElementTree.ParseError, DefusedXmlException) as error:
        if root is None or getattr(error, "code", None) not in _ENDS_EARLY:
            raise Unreadable("its XML is damaged, or defines entities. Export it again as plain XML.") from error
        notes = (_CUT_OFF,)
    repeated = {
        (parent.tag, tag)
        for parent in root.iter()
        if len(parent) > 1
        for tag, n in Counter(c.tag for c in parent).items()
        if n > 1
    }

    def converted(element: Any) -> Any:
        text = (element.text or "").strip()
        if not len(element) and not element.attrib:
            return text
        node: dict[str, Any] = dict(element.attrib) | ({"text": text} if text else {})
        for child in element:
            name = child.tag.rpartition("}")[2]
            if (element.tag, child.tag) in repeated:
                node.setdefault(name + " ", []).append(converted(child))
            else:
                node[name] = converted(child)
        return node

    return converted(root), notes
