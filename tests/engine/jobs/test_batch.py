import threading

import pytest

from choreoscope.engine.batch import successes, try_each, try_each_in_threads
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


def test_threads_work_together_and_keep_the_order():
    together = threading.Barrier(2, timeout=30)

    def work(number, progress):
        together.wait()
        if number == 1:
            raise Refusal("There is no {number}.", number=number)
        return 10 * number

    assert [each.value for each in try_each_in_threads(range(4), work, lambda share, done: None)] == [0, None, 20, 30]


def test_an_error_from_the_report_stops_every_thread_and_starts_no_more():
    started, running = [], threading.Event()

    def work(number, progress):
        started.append(number)
        running.set()
        while True:
            progress(0.5, "")

    def report(share, done):
        running.wait(30)
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        try_each_in_threads(range(20), work, report)
    assert 0 < len(started) < 20
