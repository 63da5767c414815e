"""What a report was made from, so that a reader can make it again: version, settings, seed and the inputs' hashes."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import lru_cache
from pathlib import Path

from ..formats import ReadOptions
from ..ledger import digest_of
from ..messages import ENGLISH, Message, for_reader
from ..version import version
from .page import Markup, tag


@dataclass(frozen=True)
class Provenance:
    """The settings and the inputs behind one report."""

    settings: Mapping[str, object]
    """By the names that the command line gives them, which are not translated."""
    inputs: Sequence[tuple[str, str]]
    """A name and a SHA-256 for each. A file's name can give a person away, so a student's page uses labels."""
    seed: int | None = None
    """None where nothing is drawn at random."""


def hashed_files(files: Iterable[Path]) -> list[tuple[str, str]]:
    """Return the name and the hash of each file that is there, once."""
    return [(file.name, file_hash(file)) for file in dict.fromkeys(files) if file.exists()]


def file_hash(file: Path) -> str:
    """Return a file's SHA-256. A video that several pages show is read only once."""
    status = file.stat()
    return _cached_hash(file, status.st_size, status.st_mtime_ns)


@lru_cache(1024)
def _cached_hash(file: Path, size: int, modified: int) -> str:
    return digest_of(file)


def reading_settings(reading: ReadOptions) -> dict[str, object]:
    """Return the options for reading recordings that differ from the defaults."""
    defaults = asdict(ReadOptions())
    return {name: value for name, value in asdict(reading).items() if value != defaults[name]}


def provenance_block(provenance: Provenance, language: str = ENGLISH) -> Markup:
    """Make the last block of a report. It is folded away, except for the version."""
    seed = {} if provenance.seed is None else {"seed": provenance.seed}
    settings = [f"{name}: {_spelt(value)}" for name, value in {**provenance.settings, **seed}.items()]
    inputs = [f"{digest}  {for_reader(name, language)}" for name, digest in provenance.inputs]
    blocks = [tag("summary", for_reader(Message("Made with Choreoscope {version}", version=version()), language))]
    for heading, lines in ((Message("Settings"), settings), (Message("Inputs, with their SHA-256"), inputs)):
        listed = tag("pre", "\n".join(lines), style="font-size:.75rem;white-space:pre-wrap;overflow-wrap:anywhere")
        blocks += [tag("small", for_reader(heading, language)), listed] if lines else []
    return tag("details", *blocks, class_="provenance")


def _spelt(value: object) -> str:
    if isinstance(value, list | tuple):
        return ", ".join(map(_spelt, value))
    return "–" if value is None else f"{value:g}" if isinstance(value, float) else str(value)
