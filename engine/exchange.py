"""JSON lines between Blender and its worker. Bytes travel as files in a folder that the two share."""

import json
import uuid
from pathlib import Path
from typing import Any

EVENTS = "events.jsonl"
"""The worker appends to this file. No library's printing can reach it, and reading it never blocks."""
_FILE = "$bytes"


def encode(message: Any, folder: Path) -> bytes:
    def unusual(value: Any) -> Any:
        if isinstance(value, Path):
            return str(value)
        name = uuid.uuid4().hex
        (folder / name).write_bytes(value)
        return {_FILE: name}

    return json.dumps(message, default=unusual).encode() + b"\n"


def decode(line: bytes, folder: Path) -> Any:
    def fetched(value: dict[str, Any]) -> Any:
        if _FILE not in value:
            return value
        content = (folder / value[_FILE]).read_bytes()
        (folder / value[_FILE]).unlink()
        return content

    return json.loads(line, object_hook=fetched)
