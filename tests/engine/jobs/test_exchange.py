from dataclasses import dataclass
from pathlib import Path, PurePosixPath

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as npst

from choreoscope.engine.batch import Outcome
from choreoscope.engine.classroom.videos import Cast, CastMember, Video
from choreoscope.engine.compare.comparison import compare
from choreoscope.engine.compare.template import Phrase
from choreoscope.engine.jobs.exchange import decode, encode
from choreoscope.engine.jobs.takes import LabelledTake
from choreoscope.engine.ledger import Origin
from choreoscope.engine.messages import Message
from support import CRANE, danced, standard

WORDS = st.text(max_size=5) | st.sampled_from(["file", "tuple", "dict", "Take", "template", "{x}"])
KEYS = WORDS | st.integers() | st.floats(allow_nan=False) | WORDS.map(Path)
MESSAGES = st.recursive(
    WORDS.map(Message), lambda inner: st.builds(Message, st.just("{a}: {b:.0f}"), a=inner, b=st.floats())
)
ARRAYS = npst.arrays(st.sampled_from(["?", "u1", "i8", "f4", ">f8"]), npst.array_shapes(min_dims=0, min_side=0))
BYTES = st.binary() | st.binary(min_size=1).map(lambda content: content * 5000)
VALUES = st.recursive(
    st.none() | st.booleans() | st.floats() | KEYS | MESSAGES | ARRAYS | BYTES,
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.lists(inner, max_size=3).map(tuple)
        | st.dictionaries(KEYS, inner, max_size=3)
        | st.builds(Outcome, inner, MESSAGES)
        | st.builds(LabelledTake, BYTES, WORDS)
    ),
    max_leaves=8,
)


def exactly(value):
    """A form in which two values are equal only if all their types are too."""
    if isinstance(value, np.ndarray):
        return value.dtype, value.shape, value.tobytes()
    if isinstance(value, list | tuple):
        return type(value), [exactly(each) for each in value]
    if isinstance(value, dict):
        return dict, exactly(list(value.items()))
    return type(value), exactly(vars(value)) if isinstance(value, Message | Outcome | LabelledTake) else repr(value)


@settings(max_examples=200, suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow])
@given(VALUES)
def test_what_is_sent_arrives_as_it_was_and_leaves_no_file(tmp_path, value):
    line = encode(value, tmp_path)
    assert line.count(b"\n") == 1
    assert exactly(decode(line, tmp_path)) == exactly(value)
    assert list(tmp_path.iterdir()) == []


def test_numpy_numbers_arrive_as_numbers(tmp_path):
    sent = [np.float32(0.5), np.float64(2), np.int64(3), np.bool_(True)]
    assert exactly(decode(encode(sent, tmp_path), tmp_path)) == exactly([0.5, 2.0, 3, True])


def test_takes_standards_and_results_arrive_whole(tmp_path):
    sent = [danced(CRANE), standard(CRANE), compare(danced(CRANE), standard(CRANE))]
    arrived = decode(encode(sent, tmp_path), tmp_path)
    assert [(type(each), each.pack()) for each in arrived] == [(type(each), each.pack()) for each in sent]


def test_a_videos_fingerprint_follows_its_contents_alone(tmp_path):
    def video(label="A"):
        member = CastMember.of(label, danced(CRANE), compare(danced(CRANE), standard(CRANE)))
        return Video("A.mp4", "feedback", Cast(standard(CRANE).pack(), [member]), Origin(["t1"]))

    first, size = video(), (480, 480)
    assert decode(encode(video(), tmp_path), tmp_path).fingerprint(size, "en") == first.fingerprint(size, "en")
    looks = [(first, size, "en"), (video("B"), size, "en"), (first, (720, 720), "en"), (first, size, "ja")]
    assert len({each.fingerprint(*look) for each, *look in looks}) == 4


@dataclass
class Unlisted:
    name: str = ""


@pytest.mark.parametrize(
    "value",
    [{1}, Unlisted(), Phrase("Rise", 0, 1), bytearray(2), np.array([None]), np.complex64(1), PurePosixPath("a"), print],
)
def test_anything_else_is_an_error(tmp_path, value):
    with pytest.raises(TypeError, match="does not carry"):
        encode({"inside": [value]}, tmp_path)
