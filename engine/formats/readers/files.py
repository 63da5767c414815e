"""Tells the kind of a file from its contents, and offers its readings, the most trusted first."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from ...progress import Progress, with_progress
from ..candidate import Reading, Unreadable
from ..joints.orders import JOINT_ORDERS
from ..options import ReadOptions
from ..parsing.documents import MAX_CHARACTERS, parse_json, parse_xml
from ..parsing.table import parse_table
from ..parsing.text import MAX_FILE_BYTES, decoded, read_bytes
from .arrays import array_readings, load_arrays
from .bvh import bvh_reading
from .long import long_readings
from .ragged import INTEROP_LINE, NTU_OPENING, interop_reading, ntu_reading
from .tree import tree_readings
from .wide import headed_readings, unheaded_readings

SUFFIXES = (".csv", ".tsv", ".txt", ".json", ".jsonl", ".xml", ".skeleton", ".bvh", ".trc", ".npy", ".npz")
_ARRAY_OPENINGS = (b"\x93NUMPY", b"PK\x03\x04")
_OTHER_KINDS = {
    rb"EVENTS1": "a Kinect Studio recording. Play it there while recording here, or export it with XEFExtract",
    rb"\x1aE\xdf\xa3|....ftyp|RIFF": "a video, with no skeleton in it. Run body tracking on it, and open the result",
    rb"\x89PNG|\xff\xd8\xff|%PDF": "a picture or a document. Choose a skeleton recording",
    rb"MATLAB \d": "a MATLAB file. Save its joint positions as CSV",
    rb"Kaydara FBX|glTF|.P.{510}..\x00\x00T": "an animation in FBX, glTF or C3D. Export it as BVH or TRC",
    rb"\xd0\xcf\x11\xe0|PK\x03\x04.{26}(\[Content_Types|_rels|docProps|xl/|mimetype)": "a workbook. Save it as CSV",
    rb"\x1f\x8b|7z\xbc\xaf|Rar!": "a compressed archive. Unpack it first",
    rb"\x80[\x02-\x05]": "a Python pickle, which is unsafe to open. Save its joint positions as .npy or CSV",
}
Round = Iterable[Reading]
"""Readings that compete with each other. A later round is tried only if an earlier one gives no body."""


def frame_files(folder: Path) -> list[Path]:
    """The largest family of files whose names differ only in their numbers, in numerical order."""
    families: dict[str, list[Path]] = {}
    for path in folder.iterdir():
        if path.suffix.lower() in SUFFIXES and not path.name.startswith(".") and re.search(r"\d", path.stem):
            families.setdefault(re.sub(r"\d+", "0", path.name), []).append(path)
    family = max(families.values(), key=len, default=[])
    return sorted(family, key=lambda path: [int(digits) for digits in re.findall(r"\d+", path.name)])


def rounds(paths: Sequence[Path], options: ReadOptions, progress: Progress) -> Iterator[Round]:
    """Yield the candidates of one file, or of several that each hold a frame."""
    given = options.joint_names
    sizes = [len(given)] if given else sorted({len(names) for names in JOINT_ORDERS.values()})
    if len(paths) > 1:
        if sum(path.stat().st_size for path in paths) > MAX_FILE_BYTES:
            raise Unreadable(f"its files pass the limit of {MAX_FILE_BYTES >> 20} MB. Split it into parts.")
        paths = [path for path in paths if path.stat().st_size] or paths
    contents = [read_bytes(path) for path in with_progress(paths, progress, "Opening file")]
    for signature, kind in _OTHER_KINDS.items():
        if re.match(signature, contents[0], re.DOTALL):
            raise Unreadable(f"this is {kind}.")
    if contents[0].startswith(_ARRAY_OPENINGS):
        yield array_readings(_stacked([load_arrays(data) for data in contents]), sizes)
        return
    encoding = options.encoding
    texts = [decoded(data, path.name, encoding).strip("\ufeff\0") for data, path in zip(contents, paths, strict=True)]
    del contents
    opening = texts[0][:10_000].lstrip()
    if opening.count("\0") > len(opening) / 100:
        raise Unreadable("this is a binary file of an unknown kind. Export the recording as CSV, JSON or BVH.")
    if re.match(r'<[?!A-Za-z]|\{\s*["}]|\[\s*[\[{\]]', opening):
        yield _tree_round(texts, opening.startswith("<"), sizes)
    elif opening[:9].upper() == "HIERARCHY":
        yield [bvh_reading(texts[0], progress)]
    else:
        lines = [line for text in texts for line in text.splitlines() if line.strip(' \t,;"\0\x1a')]
        del texts
        yield from _line_rounds(lines, opening, sizes, progress)


def _stacked(frames: list[dict[str, np.ndarray]]) -> dict[str, np.ndarray]:
    try:
        return frames[0] if len(frames) == 1 else {name: np.stack([f[name] for f in frames]) for name in frames[0]}
    except (KeyError, ValueError) as error:
        raise Unreadable("its arrays differ in shape. Keep only the frames of one recording in the folder.") from error


def _noted(readings: Round, notes: tuple[str, ...]) -> Round:
    return (replace(reading, notes=notes) for reading in readings) if notes else readings


def _tree_round(texts: list[str], is_xml: bool, sizes: Sequence[int]) -> Round:
    kind = "XML" if is_xml else "JSON"
    if sum(map(len, texts)) > MAX_CHARACTERS:
        raise Unreadable(f"it passes the limit of {MAX_CHARACTERS >> 20} MB for {kind}. Split it, or save it as CSV.")
    documents, failures = [], []
    notes: tuple[str, ...] = ()
    for text in texts:
        try:
            document, notes = (parse_xml if is_xml else parse_json)(text)
        except Unreadable as error:
            document = None
            failures.append(error)
        except (RecursionError, ValueError) as error:
            raise Unreadable(f"its {kind} is unlike any recording's. Choose a skeleton recording.") from error
        documents.append(document)
    if len(failures) > len(texts) / 2:
        raise failures[0]
    if failures:
        notes = (f"Left out {len(failures)} of the files, as damaged.",)
    if len(texts) == 1:
        return _noted(tree_readings(documents[0], kind, sizes), notes)
    return _noted(tree_readings(documents, f"{kind} file for each frame", sizes), notes)


def _line_rounds(lines: list[str], opening: str, sizes: Sequence[int], progress: Progress) -> Iterator[Round]:
    if not lines:
        raise Unreadable("the file is empty. Record or save it again.")
    if NTU_OPENING.match(opening):
        yield [ntu_reading(lines)]
    elif any(map(INTEROP_LINE.match, lines[:5])):
        yield [interop_reading(lines)]
    else:
        table = parse_table(lines, progress)
        lines.clear()
        wide = "TRC" if opening.startswith("PathFileType") else "table with a row for each frame"
        if headed := list(headed_readings(table, wide)):
            yield _noted(headed, table.notes)
            if len(table.header) >= table.values.shape[1] - 1:
                return
        yield _noted(
            (reading for reading, _ in long_readings(table, "table with a row for each joint", sizes)), table.notes
        )
        for snug in (True, False):
            yield _noted(unheaded_readings(table, wide, sizes, snug), table.notes)
