"""The one error that users are meant to read."""

from typing import Any

from .messages import Message


class Refusal(Exception):
    """Input that cannot be used. It is made like a `Message`, which names the file, the cause and the cure."""

    def __init__(self, template: str, /, **values: Any) -> None:
        self.message = Message(template, **values)
        super().__init__(self.message)

    def about(self, file: object) -> "Refusal":
        """The same refusal, opening with the name of the file that it concerns."""
        return Refusal("{file}: {problem}", file=file, problem=self.message)


def explain(error: Refusal | OSError) -> str:
    """Word an error in one line for the user, without Python's error numbers."""
    if isinstance(error, Refusal):
        return error.message
    if not error.filename:
        return Message(str(error))
    # Windows refuses to replace a file that another program, such as Excel, has open.
    cure = {
        PermissionError: Message("Close it in any other program, and check its permissions."),
        FileNotFoundError: Message("Check the path."),
    }.get(type(error), Message("Check the path and the free space."))
    return Message("{file}: {cause}. {cure}", file=error.filename, cause=error.strerror, cure=cure)
