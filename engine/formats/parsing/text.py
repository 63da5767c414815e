"""Files as bytes and as text, within a limit of size."""

import json
from pathlib import Path

from ...errors import Refusal

MAX_FILE_BYTES = 400 * 2**20


def read_bytes(path: Path) -> bytes:
    size = path.stat().st_size
    if not path.is_file():
        raise Refusal(f"{path.name}: this is a folder, a device or a pipe. Choose a saved file.")
    if size > MAX_FILE_BYTES:
        raise Refusal(f"{path.name}: it is larger than the limit of {MAX_FILE_BYTES >> 20} MB. Split it into parts.")
    if not size:
        raise Refusal(f"{path.name}: the file is empty. Record or save it again.")
    return path.read_bytes()


def decoded(data: bytes, name: str, encoding: str | None) -> str:
    try:
        return data.decode(encoding or json.detect_encoding(data))
    except LookupError as error:
        raise Refusal(
            f"{name}: there is no text encoding called {encoding!r}. Choose one such as cp1252, shift_jis or gbk."
        ) from error
    except UnicodeError as error:
        raise Refusal(
            f"{name}: this is not {encoding or 'Unicode'} text; it is binary, or in another encoding. Save it as "
            "UTF-8, or choose its encoding (--encoding), such as cp1252, shift_jis, gbk or big5."
        ) from error


def read_text(path: Path, encoding: str | None = None) -> str:
    """The text of a Unicode file, or of one in the `encoding` that the user chose."""
    return decoded(read_bytes(path), path.name, encoding)
