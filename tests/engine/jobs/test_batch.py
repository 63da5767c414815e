import pytest

from choreoscope.engine.batch import successes, try_each
from choreoscope.engine.errors import Refusal


def test_refusals_and_file_errors_do_not_stop_the_rest(tmp_path):
    def work(number):
        if number == 1:
            raise Refusal("There is no {number}.", number=number)
        return (tmp_path / "missing").read_text() if number == 2 else 10 * number

    problems, outcomes = [], try_each(range(4), work)
    assert successes(range(4), outcomes, problems.append) == [(0, 0), (3, 30)]
    assert (problems[0].values, "missing" in problems[1]) == ({"number": 1}, True)
    with pytest.raises(Refusal, match="no 1"):
        outcomes[1].result()


def test_a_bug_is_not_taken_for_a_refusal():
    with pytest.raises(ZeroDivisionError):
        try_each([0], lambda number: 1 / number)
