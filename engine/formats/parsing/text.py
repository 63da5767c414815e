"""Files as bytes and as text, within a limit of size."""

import json
from pathlib import Path

from ...errors import Refusal
from ...messages import Message

MAX_FILE_BYTES = 400 * 2**20
EMPTY_FILE = Message("the file is empty. Record or save it again.")


def read_bytes(path: Path) -> bytes:
    """Read a whole file, refusing one that is empty, too large or not an ordinary file."""
    size = path.stat().st_size
    if not path.is_file():
        raise Refusal("this is a folder, a device or a pipe. Choose a saved file.").about(path.name)
    if size > MAX_FILE_BYTES:
        raise Refusal(
            "it is larger than the limit of {limit} MB. Split it into parts.", limit=MAX_FILE_BYTES >> 20
        ).about(path.name)
    if not size:
        raise Refusal(EMPTY_FILE).about(path.name)
    return path.read_bytes()


def decode_text(data: bytes, name: str, encoding: str | None) -> str:
    """Decode Unicode, or the `encoding` that the user chose. `name` is the file's, for a refusal."""
    try:
        return data.decode(encoding or json.detect_encoding(data))
    except LookupError as error:
        raise Refusal(
            "there is no text encoding called '{encoding}'. Choose one such as cp1252, shift_jis or gbk.",
            encoding=encoding,
        ).about(name) from error
    except UnicodeError as error:
        raise Refusal(
            "this is not {encoding} text; it is binary, or in another encoding. Save it as "
            "UTF-8, or choose its encoding (--encoding), such as cp1252, shift_jis, gbk or big5.",
            encoding=encoding or "Unicode",
        ).about(name) from error


def read_text(path: Path, encoding: str | None = None) -> str:
    """Read a Unicode file, or one in the `encoding` that the user chose."""
    return decode_text(read_bytes(path), path.name, encoding)
