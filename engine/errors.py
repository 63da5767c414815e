"""The one error that users are meant to read."""


class Refusal(Exception):
    """Input that cannot be used. The message names the file, the cause and the cure."""


def explain(error: Refusal | OSError) -> str:
    """One line for the user, without Python's error numbers."""
    if isinstance(error, OSError) and error.filename:
        # Windows refuses to replace a file that another program, such as Excel, has open.
        locked = "Close it in any other program, and check its permissions"
        cure = {PermissionError: locked, FileNotFoundError: "Check the path"}.get(
            type(error), "Check the path and the free space"
        )
        return f"{error.filename}: {error.strerror}. {cure}."
    return str(error)
