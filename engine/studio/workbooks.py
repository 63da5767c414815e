"""The copies of a studio's sheet that are handed to a spreadsheet program, and merged back whenever they are saved."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from ..errors import Refusal
from ..formats.candidate import naming_file
from ..formats.sheet import Grid
from ..formats.sheet.merging import merge_changes
from ..formats.sheet.rows import COLUMNS
from ..formats.sheet.workbook import count_pages, read_workbook, workbook_bytes
from ..storage import write_atomically
from .names import free_path

_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods", ".numbers", ".csv")


@dataclass(frozen=True)
class Workbooks:
    """A folder of workbooks. Beside each is its hidden base: the same file, as it was when last merged."""

    folder: Path

    def files(self) -> list[Path]:
        """List the spreadsheets in the folder, without what their programs leave beside them."""
        return sorted(path for path in self.folder.glob("[!.~]*") if path.suffix.lower() in _SUFFIXES)

    def base_of(self, path: Path) -> Path:
        """Return where a workbook's base is kept."""
        return path.with_name(f".base {path.name}")

    def with_base(self) -> list[Path]:
        """List the workbooks that were handed out. Any other file was saved under another name, or after erasing."""
        return [path for path in self.files() if self.base_of(path).exists()]

    def is_merged(self, path: Path) -> bool:
        """Tell whether a workbook holds no change that the sheet lacks."""
        return path.read_bytes() == self.base_of(path).read_bytes()

    def merge(self, path: Path, grid: Grid, save: Callable[[Grid], None]) -> None:
        """Make a workbook's changes in the sheet's grid, and have that saved."""
        content = path.read_bytes()
        with naming_file(path.name):
            merge_changes(grid, read_workbook(self.base_of(path).read_bytes()), read_workbook(content))
        save(grid)
        write_atomically(self.base_of(path), content)

    def hand_out(self, grid: Grid) -> Path:
        """Write a new workbook. It takes the place of those that are closed, and hold nothing but the sheet."""
        content = workbook_bytes(grid, COLUMNS)
        for path in self.with_base():
            # Excel and LibreOffice each mark an open file with another.
            is_open = any(path.with_name(mark).exists() for mark in (f"~${path.name}", f".~lock.{path.name}#"))
            with suppress(OSError, Refusal):
                if not is_open and self.is_merged(path) and count_pages(path.read_bytes()) == 1:
                    path.unlink()
                    self.base_of(path).unlink()
        path = free_path(self.folder, "takes", ".xlsx")
        write_atomically(self.base_of(path), content)
        write_atomically(path, content)
        return path
