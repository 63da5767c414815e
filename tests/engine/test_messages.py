import copy
import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from choreoscope.engine.errors import Refusal, explain
from choreoscope.engine.messages import Message, comma_list, from_json, to_json, translate

CURE = "Check the path."


def test_the_format_string_is_translated_and_then_filled():
    refusal = Refusal(CURE).about("a.csv")
    assert (str(refusal), translate(explain(refusal), "zh")) == (f"a.csv: {CURE}", "a.csv：请检查路径。")


@given(st.text() | st.sampled_from([CURE, "{file}", "{0.__class__}"]))
def test_a_users_words_are_never_translated_or_read_as_fields(words):
    message = Refusal(CURE).about(words).message
    for same in (message, copy.deepcopy(message), from_json(json.loads(json.dumps(to_json(message))))):
        assert (same, translate(same, "ja")) == (f"{words}: {CURE}", f"{words}：パスを確認してください。")


def test_numpy_numbers_can_be_stored():
    message = Message("{count} of {share:.0%}", count=np.int64(3), share=np.float32(0.5))
    assert from_json(json.loads(json.dumps(to_json(message)))) == "3 of 50%"


@pytest.mark.parametrize("template", ["{a.__class__}", "{a[0]}", "{a:999999999}", "{a:{a}}"])
def test_a_stored_format_string_holds_only_plain_fields(template):
    with pytest.raises(ValueError, match="plain name"):
        from_json({"template": template, "values": {"a": "x"}})


@pytest.mark.parametrize("count", [0, 1, 3, 5000])
def test_a_list_takes_each_languages_comma(count):
    names = [str(number) for number in range(count)]
    listed = comma_list(names)
    assert (listed, translate(from_json(to_json(listed)), "ja")) == (", ".join(names), "、".join(names))
