"""Deleting a dancer, and what was made from their takes. Nothing of anybody else's goes with them."""

import shutil
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from ..batch import attempt
from ..classroom.report import first_release_report
from ..classroom.videos import VideoLog
from ..compare.template import SUFFIX, SourceTake, Template
from ..errors import Refusal
from ..formats import SUFFIXES, is_frame_folder
from ..formats.readers.files import frame_files
from ..formats.sheet.grid import is_present
from ..formats.sheet.workbook import count_pages
from ..identity.roster import Roster
from ..ledger import LEDGER_NAME, Entry, Ledger, digest_of
from ..messages import Message, comma_list
from ..storage import PARTIAL, write_atomically
from ..studio.belongings import Belongings
from ..studio.footage import video_of
from ..studio.memory import MEMORY
from ..studio.names import safe_name
from ..studio.origins import ids_behind, source_id
from ..studio.register import id_from_labels, recording_digest
from ..studio.review.files import read_review
from ..studio.studio import Contents, Studio, delete
from ..trials.plan import name_pattern
from ..trials.withdrawal import withdraw
from ..video.decoding import is_video
from ..video.tracked import KEPT_SUFFIX, read_kept
from .people import (
    dancers_of,
    figure_takes,
    lines_without_takes,
    participant_takes,
    person_of,
    required_person,
    trials_of,
)
from .separating import separate, sharing_rows
from .standards import make_standard, with_settings_of
from .takes import LabelledTake, open_take

_PROSE_SUFFIXES = (".txt", ".md")
_MODEL_SUFFIXES = (".model", ".roster", ".checkpoint")
_PICTURE_SUFFIXES = (".blend", ".mp4", ".png", ".html")
_SEALED_SUFFIXES = (".blend1", ".xlsx", ".zip", *_PICTURE_SUFFIXES, *_MODEL_SUFFIXES)
"""These may hold somebody with no name, or under one that the studio never knew."""
_LARGEST_TEXT = 2**22
_MOST_NAMED = 6
_NOT_REMADE = "The standard {name} averages them with takes that can no longer be read. Make it again."
ORIGINALS_REMAIN = Message(
    "The folders that you added are outside the studio, and are not touched. Adding one again brings this dancer back."
)


@dataclass(frozen=True)
class Erasure:
    """What deleting a dancer removes, and what it leaves for the user to look at."""

    studio: Studio
    dancer: str
    takes: list[str]
    """The ids of all their takes, those deleted earlier included."""
    listed: int
    """How many are in the sheet."""
    recordings: list[Path] = field(default_factory=list)
    standards: list[Path] = field(default_factory=list)
    """Those made from this dancer alone, and those of a team in which they have a role."""
    remade: list[Path] = field(default_factory=list)
    """The standards that average them with others, which are made again from the others' takes."""
    trials: list[Path] = field(default_factory=list)
    files: list[Path] = field(default_factory=list)
    """Models, videos, pages and whatever else holds them."""
    left: list[str] = field(default_factory=list)
    """A message about each thing that may still hold them, and is not Choreoscope's to delete."""
    unnamed: list[str] = field(default_factory=list)
    """The files of those of their rows whose dancer has been left blank since."""
    separated: list[str] = field(default_factory=list)
    """The classmates who share a recording with them, and whose movement in it is kept as a file of its own."""
    unfilmed: list[Path] = field(default_factory=list)
    """The others' standards whose video shows them too, and which lose that video and its sound."""

    def shared_warning(self) -> list[str]:
        """Word what classmates lose, which is to be said before anything else."""
        words = (
            "{name} was recorded together with {others}. Those recordings are deleted, with any picture and sound. "
            "The others' takes are kept, as movement only."
        )
        lines = [Message(words, name=self.dancer, others=comma_list(self.separated))] if self.separated else []
        words = "The standard {name} loses its video and that video's sound."
        return [*lines, *(Message(words, name=path.stem) for path in self.unfilmed)]

    def summary(self, most: int | None = _MOST_NAMED) -> list[str]:
        """Word what goes, with a line for each kind of thing. At `most` so many other files are named."""
        lines: list[str] = [Message("the name {name}", name=self.dancer)]
        if self.listed:
            several = Message("{number} takes by {name}", number=self.listed, name=self.dancer)
            lines = [several if self.listed > 1 else Message("1 take by {name}", name=self.dancer)]
        if self.unnamed:
            lines.append(Message("including those whose name is now blank: {names}", names=_some(self.unnamed, most)))
        if count := len(self.recordings):
            lines.append(
                Message("{number} recording files", number=count) if count > 1 else Message("1 recording file")
            )
        lines += [Message("the standard {name}", name=path.stem) for path in self.standards]
        lines += [Message("their share of the standard {name}, which is made again", name=p.stem) for p in self.remade]
        lines += [Message("their part in the trial {name}", name=path.name) for path in self.trials]
        studio, others = self.studio, []
        usual = {
            studio.network: Message("the trained network"),
            studio.roster: Message("what Enrol Dancers has learnt"),
            studio.report: Message("their page of the report, and the class's"),
            studio.videos: Message("the videos that show them"),
            studio.reviews: Message("your reviews of their takes"),
            studio.workbooks.folder: Message("the list's copy for spreadsheets"),
        }
        for path in self.files:
            if not (kind := next((text for place, text in usual.items() if path.is_relative_to(place)), "")):
                others.append(studio.key(path))
            elif kind not in lines:
                lines.append(kind)
        pages = [path.stem for path in self.files if path.parent == studio.report / "students"]
        if pages := [name for name in pages if name != safe_name(self.dancer)]:
            lines.append(Message("these other pages of the report, which show them: {names}", names=_some(pages, most)))
        if others:
            lines.append(Message("the files that hold them: {names}", names=_some(others, most)))
        return lines


def plan_erasure(studio: Studio, dancer: str) -> Erasure:
    """Find what deleting a dancer would do, and delete nothing."""
    dancers_of(studio)
    return _Search(studio, studio.read(), dancer).erasure


def erase_dancer(studio: Studio, dancer: str) -> Erasure:
    """Delete a dancer and all that `plan_erasure` finds. If it is cut short, it can be done again."""
    dancers_of(studio)
    with studio.locked():
        with studio.changing() as contents:  # A sheet that cannot be written stops it before anything has gone.
            search = _Search(studio, contents, dancer)
        for row in search.sharing:
            open_take(row)  # And so does a classmate's take that could not be kept.
        for step in search.steps:
            step()
        with studio.changing() as contents:
            # They leave the sheet and the register last, since everything else is found through those.
            contents.rows[:] = [row for row in contents.rows if row.take_id not in search.theirs.takes]
            for line in lines_without_takes(contents, dancer):
                line.clear()
            Belongings(contents.register, search.theirs.person).forget()
    return search.erasure


def _without_video(template: Template) -> Template:
    music = None if template.music and template.music.from_video else template.music
    return replace(template, take=replace(template.take, footage=None), music=music)


def _some(names: list[str], most: int | None = _MOST_NAMED) -> str:
    listed, more = comma_list(names[:most]), len(names) - len(names[:most])
    return Message("{names} and {number} more", names=listed, number=more) if more > 0 else listed


class _Search:
    """Goes through a studio for one dancer, and lists the steps that would erase them."""

    def __init__(self, studio: Studio, contents: Contents, dancer: str) -> None:
        self.studio, self.contents = studio, contents
        self.theirs = theirs = Belongings(contents.register, required_person(contents.register, dancer))
        self.others = [row for row in contents.rows if row.take_id not in theirs.takes]
        self.erasure = Erasure(studio, theirs.names[0], list(theirs.takes), len(contents.rows) - len(self.others))
        self.erasure.unnamed.extend(r.file.name for r in contents.rows if not r.dancer and r.take_id in theirs.takes)
        self.steps: list[Callable[[], object]] = []
        self._files = [path for path in studio.all_files() if not path.parent.name.startswith(PARTIAL)]
        self._unknown = set(self._files) - {studio.sheet, studio.facts_file}
        """The files that nothing has accounted for yet."""
        self.sharing, self._shared = sharing_rows(studio, self.others, theirs)
        self.erasure.separated.extend(dict.fromkeys(row.dancer or row.file.stem for row in self.sharing))
        self._needed = [file for file in studio.files_of(self.others, contents.register) if file not in self._shared]
        self._account_for([*self._needed, studio.training_page])
        self._workbooks()
        self._reviews()
        for path in self._files:
            if path.suffix.lower() == SUFFIX and path in self._unknown and not path.name.startswith("."):
                self._standard(path)
        self._trials()
        self._recorded_files()
        self._first_release_files()
        self._recordings()
        self._companions()
        self._what_is_left()

    def _account_for(self, paths: Iterable[Path]) -> None:
        for path in (self.studio.folder / self.studio.key(each) for each in paths):
            self._unknown -= set(frame_files(path)) if is_present(path) and path.is_dir() else {path}

    def _delete(self, path: Path, kind: list[Path]) -> None:
        self._account_for([path])
        kind.append(path)
        self.steps.append(partial(delete, path))

    def _leave(self, words: str, /, **values: object) -> None:
        self.erasure.left.append(Message(words, **values))

    def _workbooks(self) -> None:
        """These go first, because Windows refuses to delete one that is open."""
        workbooks = self.studio.workbooks
        for path in workbooks.with_base():
            if not workbooks.is_merged(path):
                words = "{file}: its changes are not in the list yet, and would be lost. Mend it or delete it first."
                raise Refusal(words, file=path)
            if count_pages(path.read_bytes()) == 1:  # Any other page is the teacher's own work.
                self._delete(path, self.erasure.files)
        for base in workbooks.folder.glob(workbooks.base_of(Path("*")).name):
            self._delete(base, [])

    def _reviews(self) -> None:
        """Their reviews go, with any copy from a sync conflict. A classmate's stays, but may mention them."""
        self._account_for([self.studio.marking])
        theirs = tuple(self.studio.review_file(take_id).stem for take_id in self.theirs.takes)
        whose = {self.studio.review_file(row.take_id): row.dancer or row.file.name for row in self.others}
        for path in (each for each in self._files if each.suffix == self.studio.review_file("").suffix):
            if path.stem.startswith(theirs) and path not in whose:
                self._delete(path, self.erasure.files)
            elif (review := attempt(partial(read_review, path)).value_or_note(self.erasure.left.append)) and any(
                map(self._names_them, review.words())
            ):
                self._leave("Your review of {name} mentions them. Reword it.", name=whose.get(path, path.name))

    def _standard(self, path: Path) -> None:
        if not (old := attempt(partial(Template.unpack, path)).value_or_note(self.erasure.left.append)):
            return
        self._account_for([path])
        kept = [source for source in old.sources if not self.theirs.has(source_id(source))]
        # A role is one person's own movement, and a team's standard cannot be made without it.
        if len(kept) < len(old.sources) and (old.roles or not kept):
            self._delete(path, self.erasure.standards)
            return
        unowned = [source.take for source in kept if not self.contents.register.owners(source_id(source))]
        if any(self.theirs.may_have(source_id(each)) for each in kept) or any(
            map(self._names_them, [old.name, *unowned])
        ):
            self._leave("The standard {name} may be theirs. Delete or rename it if so.", name=path.stem)
        # Its notes name the takes that were left out of it.
        mention = name_pattern([*self.theirs.names, *self.theirs.stems]).search
        notes = tuple(note for note in old.take.notes if not mention(note))
        new = replace(old, sources=tuple(map(self._unlabelled, kept)), take=replace(old.take, notes=notes))
        if is_filmed := self.theirs.is_filmed_in(ids_behind(old)):
            new = _without_video(new)
        if len(kept) == len(old.sources):
            self.erasure.unfilmed.extend([path] if is_filmed else [])
            if is_filmed or (new.sources, notes) != (old.sources, old.take.notes):
                self.steps.append(partial(write_atomically, path, new.pack()))
        elif takes := self._takes_of(new):
            self.erasure.remade.append(path)
            self.steps.append(partial(self._remake, path, replace(new, music=old.music), takes))
        else:
            self._leave(_NOT_REMADE, name=path.stem)
            self.steps.append(partial(write_atomically, path, new.pack()))

    def _unlabelled(self, source: SourceTake) -> SourceTake:
        """Drop their name from somebody else's take that had it by mistake, or from a recording that they shared."""
        if source.take_id in (row.take_id for row in self.sharing):
            return source._replace(take="")
        is_mistake = self.theirs.is_called(source.dancer) and not self.theirs.may_have(source_id(source))
        return source._replace(dancer="") if is_mistake and source.key else source

    def _takes_of(self, template: Template) -> list[LabelledTake]:
        """List the takes behind a standard, or none unless the studio still has all of them."""
        listed = {row.take_id: row for row in self.others}
        meant = [self.contents.register.takes_meant(source_id(source)) & listed.keys() for source in template.sources]
        is_whole = all(len(each) == 1 for each in meant)
        return [LabelledTake(listed[key], take_id=key) for (key,) in meant] if is_whole else []

    def _remake(self, path: Path, old: Template, takes: list[LabelledTake]) -> None:
        if not (new := attempt(lambda: with_settings_of(old, make_standard(takes, old.name))).value):
            self.erasure.remade.remove(path)
            self._leave(_NOT_REMADE, name=path.stem)
        is_filmed = not new or self.theirs.is_filmed_in(ids_behind(new))
        write_atomically(path, (_without_video(new or old) if is_filmed else (new or old)).pack())

    def _trials(self) -> None:
        theirs = self.theirs
        for trial, plan in trials_of(self.studio, self.erasure.left.append):
            codes, is_unclear = [], False
            for code, dancer in plan.dancers.items():
                takes, person = participant_takes(plan, code), person_of(theirs.register, plan, code)
                unclear = any(map(theirs.may_have, takes))
                is_like = bool(takes) and all(map(theirs.has, takes))
                is_like |= theirs.is_called(dancer.name) and not dancer.person_id and not unclear
                if person == theirs.person or (not person and is_like):
                    codes.append(code)
                else:
                    is_unclear |= unclear
            figures = [key for key in plan.stimuli if any(map(theirs.has, figure_takes(plan, key)))]
            results = *trial.derived_files(), trial.export / "index.html"
            self._account_for([trial.plan_file, *trial.answers_folder("").glob("*/*"), *results])
            self._account_for(map(trial.stimulus_file, plan.stimuli))
            if codes or figures:
                self.erasure.trials.append(trial.folder)
                self.steps.append(partial(withdraw, trial, codes, figures, theirs.names))
            if is_unclear:
                self._leave("The trial {name} may hold them. Withdraw them from it if so.", name=trial.folder.name)

    def _recorded_files(self) -> None:
        """Find what the ledgers list, wherever in the studio it has been moved or copied to."""
        ledgers = [Ledger(path.parent) for path in self._files if path.name == LEDGER_NAME]
        by_size: dict[int, list[Entry]] = {}
        tidying = []
        for ledger in ledgers:
            if (entries := attempt(ledger.entries).value_or_note(self.erasure.left.append)) is None:
                continue
            for entry in entries:
                by_size.setdefault(entry.size, []).append(entry)
            kept = [replace(e, origin=self.theirs.left_out_of(e.origin)) for e in entries if not self._holds_them(e)]
            if kept != entries:
                tidying.append(partial(ledger.save, kept) if kept else ledger.path.unlink)
        for path in sorted(self._unknown):
            if found := [entry for entry in by_size.get(path.stat().st_size, ()) if entry.describes(path)]:
                self._account_for([path])
                if any(map(self._holds_them, found)):
                    self._delete(path, self.erasure.files)
        self.steps += tidying

    def _holds_them(self, entry: Entry) -> bool:
        """A classmate's pictures count if they are cut from a video that shows both, although they are blurred."""
        takes = self.contents.register.takes
        videos = {d for take in self.theirs.takes.values() for key, d in take.digests.items() if is_video(Path(key))}
        is_filmed = any(each in takes and videos & takes[each].contents for each in entry.origin.takes)
        return self.theirs.is_in(entry.origin) or (is_filmed and Path(entry.name).suffix in _PICTURE_SUFFIXES)

    def _first_release_files(self) -> None:
        """Find the reports, videos and models that no ledger lists."""
        logs = []
        for path in self._files:
            if path.name == "index.html" and path in self._unknown and not Ledger(path.parent).path.exists():
                for file in first_release_report(path.parent):
                    self._delete(file, self.erasure.files)
            elif path == (log := VideoLog(path.parent)).path:
                self._account_for([path])
                if (entries := attempt(log.entries).value_or_note(self.erasure.left.append)) is not None:
                    logs.append(log.forget_deleted)
                    for name, entry in entries.items():
                        if path.with_name(name) in self._unknown and self._is_in_video(name, entry.get("shows")):
                            self._delete(path.with_name(name), self.erasure.files)
                        elif entry.get("shows") is not None:
                            self._account_for([path.with_name(name)])
            elif path.suffix.lower() in _MODEL_SUFFIXES and path in self._unknown:
                self._model(path)
        self.steps += logs

    def _is_in_video(self, name: str, shows: list[str] | None) -> bool:
        if shows is None:
            return False
        if name.endswith("side-by-side.mp4") or len(shows) < 2:
            takes = [id_from_labels(label, label) for label in shows]
        else:
            takes = [id_from_labels(shows[0], Path(file).stem) for file in shows[1:]]
        titles = (f" - {safe_name(Template.unpack(path).name)} - " for path in self.erasure.standards)
        return any(map(self.theirs.has, takes)) or any(title in f" - {name}" for title in titles)

    def _model(self, path: Path) -> None:
        roster = attempt(partial(Roster.load, path)).value
        owners = [self.contents.register.owners(id_from_labels(name)) for name in roster.dancers] if roster else [set()]
        # The studio's own two can be made again with one button, so they go unless they are known to be others'.
        is_own = path in (self.studio.network, self.studio.roster)
        if {self.theirs.person} in owners or (is_own and not all(owners)):
            self._delete(path, self.erasure.files)
        elif all(owners):
            self._account_for([path])

    def _recordings(self) -> None:
        self._account_for(self.theirs.recordings)
        copies, shared = self._copies()
        recordings = [*self.theirs.recordings, *self._shared, *filter(Path.is_dir, copies)]
        deletable = [*self.studio.deletable(recordings, self._needed), *filter(Path.is_file, copies)]
        if self.sharing:
            self.steps.append(partial(separate, self.studio, self.sharing, self._shared))
        for file in dict.fromkeys(deletable):
            self._delete(file, self.erasure.recordings)
        gone = {*deletable, *(file.parent for file in deletable)}
        if kept := [self.studio.key(file) for file in dict.fromkeys([*recordings, *shared]) if file not in gone]:
            words = "These recordings are kept, because another row needs them or they are outside the studio: {names}."
            self._leave(words, names=_some(kept))
        self.steps += [partial(delete, path) for path in self.studio.folder.rglob(f"{PARTIAL}*")]
        self.steps += [partial(shutil.rmtree, self.studio.cache, ignore_errors=True), MEMORY.clear]

    def _companions(self) -> None:
        """Find their videos' kept tracking and proxies, and any that a video has left behind, which may be theirs."""
        takes = self.theirs.takes.values()
        named = {self.studio.folder / key for take in takes for key in take.digests}
        digests = {digest for take in takes for digest in take.contents}
        for path in self._files:
            if not (video := video_of(path)):
                continue
            self._account_for([path])
            is_theirs = video in self.erasure.recordings or not is_present(video)
            if not is_theirs and video in named:  # It is shared, or another video has taken the name.
                kept = attempt(partial(read_kept, path)).value if path.suffix == KEPT_SUFFIX else None
                is_theirs = not kept or (kept[0] in digests and kept[0] != recording_digest(video))
            if is_theirs:
                self.steps.append(partial(delete, path))

    def _copies(self) -> tuple[list[Path], list[Path]]:
        """Find their recordings by contents, whatever they are now called: theirs alone, and those of others too."""
        register, owners = self.contents.register, defaultdict[str, set[str]](set)
        for take in register.takes.values():
            # A row may name a file that is no recording at all.
            digests = (d for key, d in take.digests.items() if Path(key).suffix.lower() in ("", *SUFFIXES))
            for digest in {*digests, *take.sources, *take.converted} - self.theirs.shared_with(take):
                if digest != digest_of(b""):
                    owners[digest].add(take.person)
        sizes = {size for take in self.theirs.takes.values() for size in take.sizes.values()}
        files = [path for path in self._unknown if path.suffix.lower() in SUFFIXES or path.stat().st_size in sizes]
        folders = filter(is_frame_folder, {path.parent for path in files} - {self.studio.folder})
        found = register.digests_of(map(self.studio.key, sorted([*files, *folders])))
        self._account_for(self.studio.folder / key for key, digest in found.items() if digest in owners)
        listed = (register.takes[row.take_id] for row in self.others)
        found |= {key: each for take in listed for key, each in take.digests.items() if key in take.files}
        whose, person = {self.studio.folder / key: owners[each] for key, each in found.items()}, {self.theirs.person}
        return (
            [path for path in whose if whose[path] == person and path not in (*self._needed, *self._shared)],
            [path for path in whose if whose[path] > person and is_present(path)],
        )

    def _names_them(self, text: str) -> bool:
        return bool(name_pattern(self.theirs.names).search(text))

    def _what_is_left(self) -> None:
        def may_hold_them(path: Path) -> bool:
            if self._names_them(self.studio.key(path)):
                return True
            if path.suffix.lower() not in _PROSE_SUFFIXES or path.stat().st_size > _LARGEST_TEXT:
                return path.suffix.lower() in (*_SEALED_SUFFIXES, *_PROSE_SUFFIXES, *SUFFIXES)
            text = path.read_text("utf-8", "replace")
            is_recording = 3 * sum(map(str.isdigit, text)) > len(text)
            return is_recording or self._names_them(text)

        visible = (
            path for path in sorted(self._unknown) if not self.studio.key(path).startswith(".") and path.name[0] != "."
        )
        suspects = list(filter(may_hold_them, visible))
        counts = Counter(path.parent for path in suspects if path.parent != self.studio.folder)
        found = list(
            dict.fromkeys(self.studio.key(p.parent if counts[p.parent] > _MOST_NAMED else p) for p in suspects)
        )
        found += [
            self.studio.key(row.file) for row in self.others if not row.dancer and self._names_them(row.file.name)
        ]
        words = [text for row in self.others for text in (row.note, *row.others.values())]
        grid, cleared = self.contents.grid, lines_without_takes(self.contents, self.erasure.dancer)
        words += [" ".join(line) for line in grid.lines if not grid.get(line, "file") and line not in cleared]
        if self._names_them("\n".join([*words, *map(" ".join, grid.titles)])):
            found.append(self.studio.sheet.name)
        if found:
            self._leave("These are kept, but may mention them. Look through them: {names}.", names=comma_list(found))
        elsewhere = self.contents.register.elsewhere.items()
        if made := [path for path, origin in elsewhere if self.theirs.is_in(origin) and Path(path).exists()]:
            self._leave(
                "These were made from them outside the studio. Delete them yourself: {names}.", names=comma_list(made)
            )
