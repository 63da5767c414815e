"""The codec for the lines of JSON that pass between Blender and its worker.

Every JSON object in a line is a tag, `{kind: content}`, so no value of the user's can be mistaken for one. Large
bytes travel as files in a folder that the two processes share.
"""

import base64
import json
import uuid
from collections.abc import Callable
from dataclasses import fields
from pathlib import Path
from typing import Any

import numpy as np

from .. import messages
from ..batch import Outcome
from ..classroom.results import Selection
from ..classroom.videos import Cast, CastMember, Video
from ..compare.result import Comparison
from ..compare.spotting import Occurrence
from ..compare.template import Template
from ..film.preview import Preview
from ..formats import ReadOptions
from ..formats.sheet import SheetRow
from ..identity.roster import Identification
from ..identity.signature import Signature
from ..ledger import Origin
from ..motion.group import Group
from ..motion.take import Take
from ..network.assessment import Assessment
from ..studio.studio import Studio
from ..teams.result import TeamComparison
from ..trials.folder import Trial
from ..trials.protocol import Protocol
from .erasure import Erasure
from .network import TrainingSummary
from .recording import LiveOptions
from .styles import Match, StyleSearch
from .takes import LabelledTake

_PACKED = (Take, Template, Comparison, Assessment, Signature, Group, TeamComparison)
"""These travel in their stored formats."""
_RECORDS = (
    *(Outcome, Studio, SheetRow, ReadOptions, LabelledTake, Occurrence, Identification, Match, StyleSearch),
    *(TrainingSummary, Cast, CastMember, Video, Trial, Protocol, LiveOptions, Origin, Erasure),
    *(Selection, Preview),
)
"""These dataclasses travel field by field. Add a new job's own here."""
_LARGEST_INLINE = 4096


def encode(value: object, folder: Path) -> bytes:
    """Encode a value as one line. Raises TypeError at a type that is not carried. NumPy numbers become Python's."""
    return json.dumps(_tagged(value, folder)).encode() + b"\n"


def _tagged(value: Any, folder: Path) -> Any:
    def each(*items: Any) -> list[Any]:
        return [_tagged(item, folder) for item in items]

    kind = type(value)
    if kind in (type(None), bool, int, float, str):
        return value
    if kind in (list, tuple):
        return each(*value) if kind is list else {"tuple": each(*value)}
    if kind is dict:
        return {"dict": [each(*pair) for pair in value.items()]}
    if kind in _PACKED:
        return {kind.__name__: each(value.pack())}
    if kind in _RECORDS:
        return {kind.__name__: each(*(getattr(value, field.name) for field in fields(value)))}
    if kind is messages.Message:
        return {"message": each(messages.to_json(value))}
    if isinstance(value, Path):
        return {"path": [str(value)]}
    if isinstance(value, np.generic) and value.dtype.kind in "biufU":
        return value.item()
    if kind is np.ndarray and value.dtype.kind in "biuf":
        return {"array": each(value.tobytes(), value.dtype.str, value.shape)}
    if kind is bytes and len(value) <= _LARGEST_INLINE:
        return {"bytes": [base64.b64encode(value).decode()]}
    if kind is bytes:
        (file := folder / uuid.uuid4().hex).write_bytes(value)
        return {"file": [file.name]}
    raise TypeError(f"The worker's codec does not carry {kind.__name__}. A dataclass can be listed in {__name__}.")


_BUILDERS: dict[str, Callable[..., Any]] = {
    "tuple": lambda *items: items,
    "dict": lambda *pairs: dict(pairs),
    "message": messages.from_json,
    "path": Path,
    "array": lambda content, dtype, shape: np.frombuffer(content, dtype).reshape(shape).copy(),
    "bytes": base64.b64decode,
    **{kind.__name__: kind.unpack for kind in _PACKED},
    **{kind.__name__: kind for kind in _RECORDS},
}


def decode(line: bytes, folder: Path) -> Any:
    """Decode a line, and delete the files that carried its bytes."""

    def build(tag: dict[str, list[Any]]) -> Any:
        ((kind, content),) = tag.items()
        if kind != "file":
            return _BUILDERS[kind](*content)
        stored = (file := folder / content[0]).read_bytes()
        file.unlink()
        return stored

    return json.loads(line, object_hook=build)
