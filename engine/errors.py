"""The one error that users are meant to read."""


class Refusal(Exception):
    """Input that cannot be used. The message names the file, the cause and the cure."""


def explain(error: Refusal | OSError) -> str:
    """One line for the user, without Python's error numbers."""
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}. Check the path, its permissions and the free space."
    return str(error)
