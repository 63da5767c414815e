"""A trial's folder. Each answer is a file of its own, written atomically, so a crash can lose only an open round."""

import hashlib
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, TypeVar

from ..errors import Refusal
from ..motion.kinematics import Animation
from ..storage import JsonFormat, write_atomically
from .plan import Answer, Plan, Reasons
from .stimuli import unpack_stimulus

_FORMAT = JsonFormat("trial", 1, "Restore it from a backup.")
Record = TypeVar("Record")


@dataclass(frozen=True)
class Trial:
    folder: Path

    @property
    def plan_file(self) -> Path:
        return self.folder / "trial.json"

    @property
    def page(self) -> Path:
        return self.folder / "results" / "index.html"

    @property
    def picks_sheet(self) -> Path:
        return self.page.with_name("picks.csv")

    @property
    def reasons_sheet(self) -> Path:
        return self.page.with_name("reasons.csv")

    def stimulus_file(self, key: str) -> Path:
        return self.folder / "stimuli" / f"{key}.stimulus"

    def answers_folder(self, code: str) -> Path:
        return self.folder / "answers" / code

    def plan(self) -> Plan:
        if not self.plan_file.exists():
            raise Refusal(f"{self.folder}: there is no trial here. Choose the folder that holds its trial.json.")
        return _read(self.plan_file, Plan.built)

    def save_plan(self, plan: Plan) -> None:
        _write(self.plan_file, plan)

    def require_unanswered(self) -> None:
        if any(self.folder.glob("answers/*/*.json")):
            raise Refusal(f"{self.folder}: this trial already has answers. Plan the new one in another folder.")

    def begin(self, plan: Plan, stimuli: Mapping[str, bytes]) -> None:
        """Store a new plan, in place of any that nobody has answered."""
        self.require_unanswered()
        for key, packed in stimuli.items():
            write_atomically(self.stimulus_file(key), packed)
        self.save_plan(plan)
        for file in self.folder.glob("stimuli/*.stimulus"):
            if file.stem not in stimuli:
                file.unlink()

    def figure(self, plan: Plan, key: str) -> Animation:
        file = self.stimulus_file(key)
        packed = file.read_bytes() if file.exists() else b""
        if hashlib.sha256(packed).hexdigest() != plan.stimuli[key].sha256:
            raise Refusal("A file in the trial's stimuli folder is missing or has changed. Restore it from a backup.")
        return unpack_stimulus(packed)

    def _answer_file(self, code: str, index: int) -> Path:
        return self.answers_folder(code) / f"{index + 1:03}.json"

    def _reasons_file(self, code: str) -> Path:
        return self.answers_folder(code) / "reasons.json"

    def next_round(self, code: str) -> int:
        """The first without an answer, from 0."""
        index = 0
        while self._answer_file(code, index).exists():
            index += 1
        return index

    def has_finished(self, code: str) -> bool:
        return self._reasons_file(code).exists()

    def answers(self, code: str) -> list[Answer]:
        files = (self._answer_file(code, index) for index in range(self.next_round(code)))
        return [_read(file, lambda facts: Answer(**facts)) for file in files]

    def reasons(self, code: str) -> Reasons | None:
        return _read(self._reasons_file(code), lambda facts: Reasons(**facts)) if self.has_finished(code) else None

    def save_answer(self, code: str, index: int, answer: Answer) -> None:
        self._add(code, self._answer_file(code, index), answer)

    def save_reasons(self, code: str, reasons: Reasons) -> None:
        self._add(code, self._reasons_file(code), reasons)

    def reword_reasons(self, code: str, reword: Callable[[str], str]) -> None:
        if (reasons := self.reasons(code)) and (words := reword(reasons.words)) != reasons.words:
            _write(self._reasons_file(code), Reasons(reasons.judged_by, words))

    def _add(self, code: str, file: Path, record: Answer | Reasons) -> None:
        if code not in self.plan().dancers:
            raise Refusal("This participant has withdrawn, so nothing more is saved. Close this window.")
        if file.exists():
            raise Refusal("This has been answered in another window. Close this one.")
        _write(file, record)


def trials_in(folder: Path) -> list[Trial]:
    """Those in its subfolders, by name."""
    return [trial for trial in map(Trial, sorted(folder.glob("*"))) if trial.plan_file.exists()]


def _write(file: Path, record: Plan | Answer | Reasons) -> None:
    _FORMAT.save(file, asdict(record))


def _read(file: Path, build: Callable[[dict[str, Any]], Record]) -> Record:
    return _FORMAT.load(file, lambda facts, version: build(facts))
