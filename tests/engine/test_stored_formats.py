"""Every stored format has a file of its newest version in tests/stored, which later releases must still open."""

import json
import re
import zipfile
from pathlib import Path

import numpy as np

from choreoscope.engine.identity.signature import Signature
from choreoscope.engine.messages import translate

ROOT = Path(__file__).parents[2]
STORED = ROOT / "tests" / "stored"
NOT_KEPT = {"training checkpoint", "group"}
"""One that does not fit is ignored, and a group only travels to the worker."""


def header_of(path):
    with np.load(path) as archive:
        return json.loads(bytes(archive["header"]))


def test_no_archive_is_raised_to_a_version_that_has_no_stored_file():
    source = "".join(path.read_text("utf-8") for path in ROOT.glob("engine/**/*.py"))
    declared = {(kind, int(version)) for kind, version in re.findall(r'Archive\("(.+?)", (\d+)', source)}
    files = filter(zipfile.is_zipfile, [*STORED.rglob("*"), *ROOT.glob("assets/models/*.npz")])
    stored = {(header["kind"], header["version"]) for header in map(header_of, files)}
    assert {kind for kind, _ in declared - stored} == NOT_KEPT


def test_a_signature_keeps_its_strengths_and_its_sentences_can_be_translated():
    found = Signature.unpack(STORED / "version-2" / "synthetic.signature")
    assert (found.strength.shape, max(means := found.mean_strengths(), key=means.get)) == ((116, 14), "left_upper_arm")
    assert (
        found.sentences[0]
        == "Left arm 41° lower than the group, from 3.6 to 6.0 s."
        != translate(found.sentences[0], "ja")
    )
