"""Replays that take no time, because their clock moves only when they wait."""

from contextlib import contextmanager
from unittest.mock import patch

from choreoscope.engine.capture import replay


class Clock:
    now = 1.8e9

    def time(self):
        return self.now

    def sleep(self, seconds):
        self.now += seconds


@contextmanager
def own_clock():
    with patch.object(replay, "time", Clock()) as clock:
        yield clock
