import errno
import io

import numpy as np
import pytest

from choreoscope.engine.errors import Refusal, explain
from choreoscope.engine.motion.take import Take
from choreoscope.engine.storage import Archive, replacing
from support import danced


def test_a_take_survives_packing():
    take = danced().noting("repaired")
    back = Take.unpack(take.pack())
    assert (back.name, back.notes) == (take.name, ("repaired",))
    np.testing.assert_array_equal(back.positions, take.positions)


def pickled():
    content = io.BytesIO()
    np.savez(content, header=np.array([{"kind": "take"}], dtype=object))
    return content.getvalue()


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"", "damaged"),
        (danced().pack()[:5000], "damaged"),
        (pickled(), "damaged"),
        (Archive("take", 1).pack({"name": "x", "notes": []}, {"times": np.zeros(3)}), "damaged"),
        (Archive("standard", 1).pack({}, {}), "is a Choreoscope standard"),
        (Archive("take", 99).pack({}, {}), "newer"),
    ],
    ids=["empty", "cut off", "pickle", "incomplete", "other kind", "newer"],
)
def test_a_bad_archive_is_refused_by_name(tmp_path, content, words):
    (tmp_path / "mine").write_bytes(content)
    with pytest.raises(Refusal, match=f"mine: .*{words}"):
        Take.unpack(tmp_path / "mine")


def test_a_full_disk_leaves_the_old_file_and_names_it(tmp_path):
    path = tmp_path / "takes.csv"
    path.write_text("before")
    with pytest.raises(OSError) as raised, replacing(path) as scratch:
        scratch.write_text("half")
        raise OSError(errno.ENOSPC, "No space left on device")
    assert list(tmp_path.iterdir()) == [path]
    assert path.read_text() == "before"
    assert explain(raised.value).startswith(f"{path}: No space left")
