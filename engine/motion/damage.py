"""The notes which say that a take's file is damaged or cut off, or was cleaned already. Its comparison keeps them."""

from collections.abc import Iterable

from ..messages import Message

DAMAGED_VIDEO = Message("Part of the video is damaged or cut off. Only the rest was used.")
CUT_OFF = Message("Left out the end of the file, which is cut off.")
CUT_OFF_FRAME = Message("Left out the last frame, which is cut off.")
CUT_OFF_ROW = Message("Left out the last row, which is cut off.")
ALREADY_CLEANED = Message("It was cleaned already, when it was saved or tracked, and that cannot be undone.")


def damaged_files(count: int) -> Message:
    """Make the note for a recording that has a file for each frame."""
    return Message("Left out {count} of the files, as damaged.", count=count)


def damage_notes(notes: Iterable[str]) -> list[str]:
    """Pick out the notes of a take or a comparison which say that part of the file is missing."""
    templates = {each.template for each in (DAMAGED_VIDEO, CUT_OFF, CUT_OFF_FRAME, CUT_OFF_ROW, damaged_files(0))}
    return [note for note in notes if Message(note).template in templates]
