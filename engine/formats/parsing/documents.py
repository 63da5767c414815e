"""JSON and XML as nested lists and dictionaries, even when the recorder stopped before closing them."""

import io
import json
import re
from collections import Counter, deque
from collections.abc import Iterator
from typing import Any
from xml.parsers.expat import errors

from ...motion.damage import CUT_OFF
from ..candidate import Unreadable

MAX_CHARACTERS = 150 * 2**20
MAX_DEPTH = 16
_ENDS_EARLY = {errors.codes[cause] for cause in (errors.XML_ERROR_NO_ELEMENTS, errors.XML_ERROR_UNCLOSED_TOKEN)}


def parse_json(text: str) -> tuple[Any, tuple[str, ...]]:
    """Parse one document, or a list of those that follow each other. Also return a note if the last is cut off."""
    # Recorders that write their JSON by hand leave a comma after the last item.
    text = re.sub(r",(?=\s*[\]}])", "", text)
    decoder, documents, offset = json.JSONDecoder(), [], 0
    between = re.compile(r"[\s,]*")
    try:
        while (offset := between.match(text, offset).end()) < len(text):  # type: ignore[union-attr]
            document, offset = decoder.raw_decode(text, offset)
            documents.append(document)
    except json.JSONDecodeError as error:
        if "\n" in text[error.pos :].strip() or len(text) - error.pos > 200:
            raise Unreadable(
                "its JSON is damaged at line {line}. Mend it there, or export it again.", line=error.lineno
            ) from error
        return documents or _parse_truncated(text), (CUT_OFF,)
    return documents[0] if len(documents) == 1 else documents, ()


def _parse_truncated(text: str) -> Any:
    """Parse a cut-off document up to its last whole object or list."""
    closers, kept = [], (0, "")
    for mark in re.finditer(r'"(?:[^"\\]|\\.)*+"?|[\[\]{}]', text):
        if mark[0] in "[{":
            closers.append("]" if mark[0] == "[" else "}")
        elif mark[0] in "]}" and closers:
            closers.pop()
            kept = mark.end(), "".join(closers[: -MAX_DEPTH - 1 : -1])
    try:
        return json.loads(text[: kept[0]] + kept[1])
    except json.JSONDecodeError as error:
        raise Unreadable("its JSON is cut off before the first frame. Record or export it again.") from error


def xml_events(source: io.StringIO, events: list[str]) -> Iterator[tuple[str, Any]]:
    """Yield each event with its element. A document that is cut off just ends, without closing its root."""
    from defusedxml import DefusedXmlException, ElementTree

    started = False
    try:
        for event in ElementTree.iterparse(source, events):
            started = True
            yield event
    except (ElementTree.ParseError, DefusedXmlException) as error:
        if not started or getattr(error, "code", None) not in _ENDS_EARLY:
            raise Unreadable("its XML is damaged, or defines entities. Export it again as plain XML.") from error


def parse_xml(text: str) -> tuple[Any, tuple[str, ...]]:
    """Parse XML into the lists and dictionaries that JSON would give. Also return a note if it is cut off."""
    events = xml_events(io.StringIO(text.lstrip()), ["start", "end"])
    root = next(events)[1]
    notes = () if list(deque(events, maxlen=1)) == [("end", root)] else (CUT_OFF,)
    tags = ((parent.tag, Counter(child.tag for child in parent)) for parent in root.iter() if len(parent) > 1)
    repeated = {(parent, tag) for parent, counts in tags for tag, count in counts.items() if count > 1}

    def convert(element: Any) -> Any:
        text = (element.text or "").strip()
        if not len(element) and not element.attrib:
            return text
        node: dict[str, Any] = dict(element.attrib) | ({"text": text} if text else {})
        for child in element:
            name = child.tag.rpartition("}")[2]
            if (element.tag, child.tag) in repeated:
                node.setdefault(name + " ", []).append(convert(child))
            else:
                node[name] = convert(child)
        return node

    return convert(root), notes
