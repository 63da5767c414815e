"""The standard's music during a live take. It is set by the clock, so it is right even if Blender starts it late."""

import time
from contextlib import suppress
from pathlib import Path
from typing import Any

import aud
import bpy

from ...engine.compare.template import Music
from ...engine.errors import Refusal


class LiveMusic:
    """Plays one piece of music through the speakers, once `follow` says that it is time."""

    def __init__(self, music: Music) -> None:
        path = Path(bpy.app.tempdir) / f"live music{Path(music.file_name).suffix}"
        path.write_bytes(music.content)
        try:
            self._device = aud.Device()
            self._handle: Any = self._device.play(aud.Sound(str(path)), keep=True)
            self._handle.pause()
            self._handle.position = 0  # With no speakers, this is the first call that fails.
        except aud.error as error:
            problem = "{file}: it cannot be played ({cause}). Check the speakers, and the file."
            raise Refusal(problem, file=music.file_name, cause=str(error)) from error
        self.start, self._playing = music.start, False

    def follow(self, zero: float) -> None:
        """Play so that the standard's start falls at `zero`, with as much of the lead-in as there is time for."""
        position = self.start + time.time() - zero
        if not self._playing and position >= 0:
            self._playing = True
            with suppress(aud.error):  # The position is past the music's end.
                self._handle.position = position
                self._handle.resume()

    def stop(self) -> None:
        """Stop the music for good."""
        self._handle.stop()
