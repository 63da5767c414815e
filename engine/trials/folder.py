"""A trial's folder. Each answer is a file of its own, written atomically, so a crash can lose only an open round."""

import hashlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from ..errors import Refusal
from ..motion.kinematics import Animation
from ..storage import Facts, InFolder, write_atomically
from . import records
from .plan import Answer, Plan, Reasons
from .records import ANSWER_FORMAT, PLAN_FORMAT
from .stimuli import unpack_stimulus


@dataclass(frozen=True)
class Trial:
    """The files of one trial."""

    folder: Path

    plan_file = InFolder("trial.json")
    preview = InFolder("preview.html")
    export = InFolder("export")
    page = InFolder("results/index.html")
    picks_sheet = InFolder("results/picks.csv")
    reasons_sheet = InFolder("results/reasons.csv")

    def stimulus_file(self, key: str) -> Path:
        """Return where the stimulus with this key is kept."""
        return self.folder / "stimuli" / f"{key}.stimulus"

    def answers_folder(self, code: str) -> Path:
        """Return where a participant's answers are kept."""
        return self.folder / "answers" / code

    def derived_files(self) -> list[Path]:
        """List what has been made from the plan and can be made again: the preview, the results and the export."""
        exported = ("videos/*.mp4", "psychopy/*.csv", "rounds*.js")
        files = [file for pattern in exported for file in self.export.glob(pattern)]
        return [self.preview, self.page, self.picks_sheet, self.reasons_sheet, *files]

    def delete_derived_files(self) -> None:
        """Delete them, because the plan is about to change."""
        for file in self.derived_files():
            file.unlink(missing_ok=True)

    def plan(self) -> Plan:
        """Read the plan. Refuses a folder that has none."""
        if not self.plan_file.exists():
            raise Refusal(
                "{folder}: there is no trial here. Choose the folder that holds its trial.json.", folder=self.folder
            )
        return PLAN_FORMAT.load(self.plan_file, records.plan_from_json)

    def save_plan(self, plan: Plan) -> None:
        """Replace the stored plan."""
        PLAN_FORMAT.save(self.plan_file, records.plan_to_json(plan))

    def require_unanswered(self) -> None:
        """Refuse a trial that anybody has begun to answer."""
        if any(self.folder.glob("answers/*/*.json")):
            raise Refusal(
                "{folder}: this trial already has answers. Plan the new one in another folder.", folder=self.folder
            )

    def create(self, plan: Plan, stimuli: Mapping[str, bytes]) -> None:
        """Store a new plan and its stimuli, in place of any that nobody has answered."""
        self.require_unanswered()
        if self.plan_file.exists():
            self.delete_derived_files()
        for key, packed in stimuli.items():
            write_atomically(self.stimulus_file(key), packed)
        self.save_plan(plan)
        for file in self.folder.glob("stimuli/*.stimulus"):
            if file.stem not in stimuli:
                file.unlink()

    def load_figure(self, plan: Plan, key: str) -> Animation:
        """Read a stimulus. Refuses one that is missing or has changed since it was planned."""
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
        """Return the index of a participant's first unanswered round."""
        return next(index for index in count() if not self._answer_file(code, index).exists())

    def has_finished(self, code: str) -> bool:
        """Whether a participant has given their reasons, which come last."""
        return self._reasons_file(code).exists()

    def answers(self, code: str) -> list[Answer]:
        """Read a participant's answers so far, in order."""
        files = (self._answer_file(code, index) for index in range(self.next_round(code)))
        return [ANSWER_FORMAT.load(file, records.answer_from_json) for file in files]

    def reasons(self, code: str) -> Reasons | None:
        """Read a participant's reasons, if they have given them."""
        file = self._reasons_file(code)
        return ANSWER_FORMAT.load(file, records.reasons_from_json) if file.exists() else None

    def save_answer(self, code: str, index: int, answer: Answer) -> None:
        """Store an answer. Refuses a second one to the same round, or one from somebody who has withdrawn."""
        self._save_once(code, self._answer_file(code, index), records.answer_to_json(answer))

    def save_reasons(self, code: str, reasons: Reasons) -> None:
        """Store a participant's reasons, with the same refusals as an answer."""
        self._save_once(code, self._reasons_file(code), records.reasons_to_json(reasons))

    def reword_reasons(self, code: str, reword: Callable[[str], str]) -> None:
        """Pass a participant's own words through `reword`, and store any change."""
        if (reasons := self.reasons(code)) and (words := reword(reasons.words)) != reasons.words:
            ANSWER_FORMAT.save(self._reasons_file(code), records.reasons_to_json(Reasons(reasons.judged_by, words)))

    def _save_once(self, code: str, file: Path, facts: Facts) -> None:
        if code not in self.plan().dancers:
            raise Refusal("This participant has withdrawn, so nothing more is saved. Close this window.")
        if file.exists():
            raise Refusal("This has been answered in another window. Close this one.")
        ANSWER_FORMAT.save(file, facts)


def trials_in(folder: Path) -> list[Trial]:
    """List the trials in a folder's subfolders, by name."""
    return [trial for trial in map(Trial, sorted(folder.glob("*"))) if trial.plan_file.exists()]
