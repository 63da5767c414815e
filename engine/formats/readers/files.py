"""Tells the kind of a file from its contents, and offers its candidates, the most trusted first."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from ...messages import Message
from ...motion.damage import damaged_files
from ...progress import Progress, with_progress
from ...video.decoding import VIDEO_SUFFIXES
from ..candidate import Candidate, Unreadable
from ..joints.orders import JOINT_ORDERS
from ..options import ReadOptions
from ..parsing.documents import MAX_CHARACTERS, parse_json, parse_xml
from ..parsing.table import parse_table
from ..parsing.text import EMPTY_FILE, MAX_FILE_BYTES, decode_text, read_bytes
from .arrays import ARRAY_KIND, array_candidates, load_arrays, look_like_smpl_rotations
from .bvh import bvh_candidate
from .long import long_candidates
from .mocap import C3D_OPENING, c3d_tiers, trc_tiers
from .mvnx import MVNX_OPENING, mvnx_candidate
from .ragged import INTEROP_LINE, NTU_OPENING, interop_candidate, ntu_candidate
from .tree import tree_candidates
from .wide import headed_candidates, unheaded_candidates

_SKELETON_SUFFIXES = (
    ".csv",
    ".tsv",
    ".txt",
    ".json",
    ".jsonl",
    ".xml",
    ".skeleton",
    ".bvh",
    ".trc",
    ".c3d",
    ".mvnx",
    ".npy",
    ".npz",
)
SUFFIXES = (*_SKELETON_SUFFIXES, *VIDEO_SUFFIXES)
_ARRAY_OPENINGS = (b"\x93NUMPY", b"PK\x03\x04")
_OTHER_KINDS = {
    rb"EVENTS1": "a Kinect Studio recording. Play it there while recording here, or export it with XEFExtract",
    rb"\x1aE\xdf\xa3|....ftyp|RIFF": "a video or a sound. If it is a video, end its name with .mp4",
    rb"\x89PNG|\xff\xd8\xff|%PDF": "a picture or a document. Choose a skeleton recording",
    rb"MATLAB \d": "a MATLAB file. Save its joint positions as CSV",
    rb"Kaydara FBX|glTF": "an animation in FBX or glTF. Import it into Blender and make its armature a take",
    rb"\xd0\xcf\x11\xe0|PK\x03\x04.{26}(\[Content_Types|_rels|docProps|xl/|mimetype)": "a workbook. Save it as CSV",
    rb'PK\x03\x04.{26}header\.npy.{,200}{"kind"': "a Choreoscope standard or model. Choose a recording",
    rb"\x1f\x8b|7z\xbc\xaf|Rar!": "a compressed archive. Unpack it first",
    rb"\x80[\x02-\x05]": "a Python pickle, which is unsafe to open. Save its joint positions as .npy or CSV",
}
_SMPL_KEY = re.compile(r"betas|global_orient|root_orient|body_pose|pose_body|smpl_poses|Rh")
_SMPL_ROTATIONS = Message(
    "it seems to hold SMPL joint rotations, not positions. Save the joints that the SMPL model gives for them, or BVH."
)
Tier = Iterable[Candidate]
"""Candidates that compete with each other. A later tier is tried only if an earlier one gives no body."""


def frame_files(folder: Path) -> list[Path]:
    """Return a folder's largest family of files whose names differ only in their numbers, in numerical order."""
    families: dict[str, list[Path]] = {}
    for path in folder.iterdir():
        if path.suffix.lower() in _SKELETON_SUFFIXES and not path.name.startswith(".") and re.search(r"\d", path.stem):
            families.setdefault(re.sub(r"\d+", "0", path.name), []).append(path)
    family = max(families.values(), key=len, default=[])
    return sorted(family, key=lambda path: [int(digits) for digits in re.findall(r"\d+", path.name)])


def candidate_tiers(paths: Sequence[Path], options: ReadOptions, progress: Progress) -> Iterator[Tier]:
    """Yield the candidates of one file, or of several that each hold a frame."""
    given = options.joint_names
    sizes = [len(given)] if given else sorted({len(names) for names in JOINT_ORDERS.values()})
    if len(paths) > 1:
        if sum(path.stat().st_size for path in paths) > MAX_FILE_BYTES:
            raise Unreadable("its files pass the limit of {limit} MB. Split it into parts.", limit=MAX_FILE_BYTES >> 20)
        paths = [path for path in paths if path.stat().st_size] or paths
    contents = [read_bytes(path) for path in with_progress(paths, progress, "Opening file")]
    for signature, kind in _OTHER_KINDS.items():
        if re.match(signature, contents[0], re.DOTALL):
            raise Unreadable("this is {kind_and_cure}.", kind_and_cure=Message(kind))
    if contents[0].startswith(_ARRAY_OPENINGS):
        arrays = _stack_frames([load_arrays(data) for data in contents])
        yield _labelled(array_candidates(arrays, sizes), ARRAY_KIND)
        if any(map(_SMPL_KEY.fullmatch, arrays)) or any(map(look_like_smpl_rotations, arrays.values())):
            raise Unreadable(_SMPL_ROTATIONS)
        return
    if b"\0" in contents[0][:512] and re.match(C3D_OPENING, contents[0], re.DOTALL):
        yield from c3d_tiers(contents[0], progress)
        return
    decoded = (decode_text(data, path.name, options.encoding) for data, path in zip(contents, paths, strict=True))
    texts = [text.strip("\ufeff\0") for text in decoded]
    del contents, decoded
    opening = texts[0][:10_000].lstrip()
    if opening.count("\0") > len(opening) / 100:
        raise Unreadable("this is a binary file of an unknown kind. Export the recording as CSV, JSON or BVH.")
    if opening.startswith("<") and MVNX_OPENING.search(opening):
        yield [mvnx_candidate(texts[0], progress)]
    elif re.match(r'<[?!A-Za-z]|\{\s*["}]|\[\s*[\[{\]]', opening):
        yield _tree_tier(texts, opening.startswith("<"), sizes)
        if re.search(f'"({_SMPL_KEY.pattern})"', texts[0]):
            raise Unreadable(_SMPL_ROTATIONS)
    elif opening[:9].upper() == "HIERARCHY":
        yield [bvh_candidate(texts[0], progress)]
    else:
        lines = [line for text in texts for line in text.splitlines() if line.strip(' \t,;"\0\x1a')]
        del texts
        yield from _line_tiers(lines, opening, sizes, progress)


def _stack_frames(frames: list[dict[str, np.ndarray]]) -> dict[str, np.ndarray]:
    try:
        return frames[0] if len(frames) == 1 else {name: np.stack([f[name] for f in frames]) for name in frames[0]}
    except (KeyError, ValueError) as error:
        raise Unreadable("its arrays differ in shape. Keep only the frames of one recording in the folder.") from error


def _labelled(candidates: Tier, kind: str, notes: tuple[str, ...] = ()) -> Tier:
    return (replace(candidate, kind=kind, notes=candidate.notes or notes) for candidate in candidates)


def _tree_tier(texts: list[str], is_xml: bool, sizes: Sequence[int]) -> Tier:
    kind = "XML" if is_xml else "JSON"
    if sum(map(len, texts)) > MAX_CHARACTERS:
        raise Unreadable(
            "it passes the limit of {limit} MB for {kind}. Split it, or save it as CSV.",
            limit=MAX_CHARACTERS >> 20,
            kind=kind,
        )
    documents, failures = [], []
    notes: tuple[str, ...] = ()
    for text in texts:
        try:
            document, notes = (parse_xml if is_xml else parse_json)(text)
        except Unreadable as error:
            document = None
            failures.append(error)
        except (RecursionError, ValueError) as error:
            raise Unreadable("its {kind} is unlike any recording's. Choose a skeleton recording.", kind=kind) from error
        documents.append(document)
    if len(failures) > len(texts) / 2:
        raise failures[0]
    if failures:
        notes = (damaged_files(len(failures)),)
    if len(texts) == 1:
        return _labelled(tree_candidates(documents[0], sizes), kind, notes)
    return _labelled(tree_candidates(documents, sizes), Message("{kind} file for each frame", kind=kind), notes)


def _line_tiers(lines: list[str], opening: str, sizes: Sequence[int], progress: Progress) -> Iterator[Tier]:
    if not lines:
        raise Unreadable(EMPTY_FILE)
    if NTU_OPENING.match(opening):
        yield [ntu_candidate(lines)]
    elif any(map(INTEROP_LINE.match, lines[:5])):
        yield [interop_candidate(lines)]
    elif opening.lstrip('"').lower().startswith("pathfiletype"):
        yield from trc_tiers(lines, progress)
    else:
        table = parse_table(lines, progress)
        lines.clear()
        wide, kind = table.without_ragged_rows(), Message("table with a row for each frame")
        if headed := list(headed_candidates(wide)):
            yield _labelled(headed, kind, wide.notes)
            if len(table.header) >= wide.values.shape[1] - 1:
                return
        long = (candidate for candidate, _ in long_candidates(table, sizes))
        yield _labelled(long, Message("table with a row for each joint"))
        for fills_row in (True, False):
            yield _labelled(unheaded_candidates(wide, sizes, fills_row), kind, wide.notes)
