"""Who a studio's people are, and whose each take is or was. People and takes have ids, and names are only labels."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath

from ..batch import attempt
from ..formats import ReadOptions
from ..formats.sheet import SheetRow
from ..formats.sheet.grid import is_present, normalise
from ..formats.sheet.merging import RowKey, match_rows
from ..ledger import Origin, digest_of
from ..storage import Facts, JsonFormat
from ..video.decoding import video_digest

FACTS_NAME = "studio.json"
FACTS_FORMAT = JsonFormat("studio", 2, "Restore it from a backup, or delete it.")
"""Version 1 had no ids, and listed the names that each model learned from."""
FOOTAGE_ID = "footage\n"
"""Before a video's digest, this stands in for the id of whichever take a standard shows on film."""
_BY_LABELS = "labels\n"


def recording_digest(path: Path) -> str:
    """Hash a recording. A large one is sampled as its footage is, so that a class's videos keep nobody waiting."""
    return digest_of(path) if path.is_dir() else video_digest(path)


def id_from_labels(dancer: str, take: str = "", key: str = "") -> str:
    """Stand in for the id of a take of which the first release recorded only a dancer, a name or a file."""
    return _BY_LABELS + "\n".join(each.replace("\n", " ") for each in (take, key, dancer))


def id_from_contents(digest: str, body: int | None) -> str:
    """Stand in for the id of a recording outside any studio. It also fits a studio's copy of that recording."""
    return f"{digest[:24]}-{body or 1}"


def erased_mark(erased_id: str) -> str:
    """Return all that is kept of an id once it is erased. It says nothing of whose that was."""
    return digest_of(ascii(erased_id).encode())[:16]


@dataclass
class Person:
    """Somebody who has danced in the studio."""

    names: list[str]
    """All that they have been called, the present one last."""
    former_ids: list[str] = field(default_factory=list)
    """Of those who turned out to be the same person."""
    split_from: str = ""
    """The person whose take was given this name first."""


@dataclass
class TakeRecord:
    """A take that is listed, or once was. It outlives its row, so that what was made from it can still be found."""

    person: str = ""
    files: list[str] = field(default_factory=list)
    """Its keys: the row's file, then any original, and then those that the row had earlier."""
    body: int | None = None
    listed: bool = False
    digests: dict[str, str] = field(default_factory=dict)
    """Of its files as they were last listed, which finds them under other names, and tells a later namesake apart."""
    first_name: str = ""
    first_files: list[str] = field(default_factory=list)
    """These two are its labels when the studio was given ids, which is all that anything made earlier knows."""
    sizes: dict[str, int] = field(default_factory=dict)
    """Of those files, so that one is hashed again only when it has changed, as a live recording does."""
    converted: list[str] = field(default_factory=list)
    """The digests of the files that it has been converted to."""
    sources: list[str] = field(default_factory=list)
    """The digest of the video that was added, whose copy differs from it if a location was blanked."""

    @property
    def contents(self) -> set[str]:
        """The digests by which its recordings are known."""
        return {*self.digests.values(), *self.sources}


@dataclass
class Register:
    """The people and takes of the studio in `folder`, by their ids."""

    folder: Path
    identity: str
    people: dict[str, Person] = field(default_factory=dict)
    takes: dict[str, TakeRecord] = field(default_factory=dict)
    elsewhere: dict[str, Origin] = field(default_factory=dict)
    """What was made from its takes outside the studio, by path."""
    issued: int = 0
    erased: list[str] = field(default_factory=list)
    """A digest of each id that was erased, by which a figure that an undo or a .blend file has kept is known."""

    def to_json(self) -> Facts:
        """Return the keys that it has in studio.json."""
        people = {
            key: {"names": [*p.names], "former_ids": [*p.former_ids], "split_from": p.split_from}
            for key, p in self.people.items()
        }
        takes = {
            key: {"person": t.person, "files": [*t.files], "body": t.body, "listed": t.listed, "digests": {**t.digests}}
            | {"sizes": {**t.sizes}, "converted": [*t.converted]}
            | ({"sources": [*t.sources]} if t.sources else {})
            | ({"first_name": t.first_name, "first_files": [*t.first_files]} if t.first_files else {})
            for key, t in self.takes.items()
        }
        elsewhere = {path: origin.to_json() for path, origin in self.elsewhere.items()}
        return {
            "identity": self.identity,
            "issued": self.issued,
            "people": people,
            "takes": takes,
            "elsewhere": elsewhere,
            "erased": [*self.erased],
        }

    @staticmethod
    def from_json(folder: Path, facts: Facts) -> "Register":
        """Read studio.json's contents, of which version 1 has none but the identity."""
        register = Register(folder, str(facts.get("identity", folder.absolute())), issued=int(facts.get("issued", 0)))
        for key, p in facts.get("people", {}).items():
            names = [*map(str, p["names"][:-1]), str(p["names"][-1])]
            register.people[key] = Person(names, list(map(str, p["former_ids"])), str(p["split_from"]))
        for key, t in facts.get("takes", {}).items():
            files, first = (
                list(map(str, t["files"])),
                (str(t.get("first_name", "")), [*map(str, t.get("first_files", ()))]),
            )
            person = t["person"] if t["person"] in register.people else ""
            digests, sizes = {k: str(v) for k, v in t["digests"].items()}, dict(t.get("sizes", {}))
            converted, sources = (list(map(str, t.get(name, ()))) for name in ("converted", "sources"))
            register.takes[key] = TakeRecord(
                person, files, t["body"], bool(t["listed"]), digests, *first, sizes, converted, sources
            )
        register.erased = list(map(str, facts.get("erased", ())))
        register.elsewhere = {path: Origin.from_json(each) for path, each in facts.get("elsewhere", {}).items()}
        return register

    def _new_id(self, kind: str, label: str) -> str:
        # Not random, so that a studio that cannot be written to gives the same ids each time. The letter in front
        # keeps a spreadsheet from reading one as a number.
        self.issued += 1
        return kind + hashlib.sha256(ascii((self.identity, self.issued, label)).encode()).hexdigest()[:12]

    def name_of(self, person: str) -> str:
        """Return somebody's present name, or nothing for an id that is nobody's."""
        return self.people[person].names[-1] if person in self.people else ""

    def called(self, name: str) -> str:
        """Return the id of whoever now has this name, or nothing."""
        return next((key for key in self.people if normalise(self.name_of(key)) == normalise(name)), "")

    def add_person(self, name: str) -> str:
        """Return the id of whoever has this name, who is new if nobody has. No name is nobody."""
        return self.called(name) or (self._new_person(name) if name else "")

    def _new_person(self, name: str, split_from: str = "") -> str:
        self.people[person := self._new_id("p", name)] = Person([name], split_from=split_from)
        return person

    def present_id(self, person: str) -> str:
        """Return the id that somebody has now that they may have been merged, or nothing."""
        return next((key for key, each in self.people.items() if person in (key, *each.former_ids)), "")

    def rename(self, person: str, name: str) -> None:
        """Give somebody a name that nobody else has."""
        names = self.people[person].names
        names[:] = [*(each for each in names if each != name), name]

    def merge(self, person: str, into: str) -> None:
        """Make two people one, under the second's name."""
        gone, kept = self.people.pop(person), self.people[into]
        kept.names[:0] = [name for name in gone.names if name not in kept.names]
        kept.former_ids += [person, *gone.former_ids]
        for take in self.takes.values():
            take.person = into if take.person == person else take.person

    def follow(self, rows: Sequence[SheetRow], key_of: Callable[[Path], str], is_first: bool = False) -> list[SheetRow]:
        """Catch up with the sheet, however it was edited, and return its rows with their ids."""
        ids = self._take_ids(rows, key_of)
        self._follow_renames(rows, ids)
        people, heirs = {normalise(self.name_of(key)): key for key in self.people} | {"": ""}, dict[str, str]()
        followed = []
        for row, take_id in zip(rows, ids, strict=True):
            take = self.takes.setdefault(take_id, TakeRecord())
            if (name := normalise(row.dancer)) not in people:
                people[name] = self._new_person(row.dancer, take.person)
            if take.person not in ("", people[name]) and name:
                heirs[take.person] = people[name]
            # A blank cell, or a heading that was retyped, does not make a take nobody's.
            take.person, take.body, take.listed = people[name] or take.person, row.reading.body, True
            # A sort, or typing over a row, leaves another take's original behind with its id.
            original, of_id = key_of(row.original) if row.original else "", self.takes.get(row.take_id, take)
            is_astray = original in of_id.files and original not in take.files
            followed.append(replace(row, original=None) if is_astray else row)
            self._follow_files(take, list(map(key_of, followed[-1].files)))
            if is_first:
                take.first_name, take.first_files = row.dancer, take.files
        for take in (self.takes[key] for key in self.takes.keys() - set(ids)):
            take.listed, take.digests = False, self.known_digests(take)
        for person, heir in heirs.items():
            left = [take.listed for take in self.takes.values() if take.person == person]
            if heir in self.people and (not left or (not any(left) and self.people[heir].split_from == person)):
                self.merge(person, heir)  # They were renamed one take at a time.
        pairs = zip(followed, ids, strict=True)
        return [replace(row, take_id=key, person_id=self.takes[key].person, studio=self.folder) for row, key in pairs]

    def _follow_files(self, take: TakeRecord, keys: list[str]) -> None:
        """Give a take its row's files. Those that it had before stay its own."""
        sizes = {key: path.stat().st_size for key in (*keys, *take.files) if is_present(path := self.folder / key)}
        if take.digests and keys[0] not in take.files and keys[0] not in sizes:
            return  # Until a file of that name turns up, it may be a slip of the keyboard.
        # An earlier name is given up with its file, since somebody else's may take it.
        take.files = list(
            dict.fromkeys([*keys, *(key for key in sizes if sizes[key] == take.sizes.get(key, sizes[key]))])
        )
        for key in take.files:
            if key in sizes and sizes[key] != take.sizes.get(key):
                take.sizes[key] = sizes[key]
                take.digests.pop(key, None)

    def _take_ids(self, rows: Sequence[SheetRow], key_of: Callable[[Path], str]) -> list[str]:
        keys = [
            RowKey(row.take_id if row.take_id in self.takes else "", key_of(row.file), row.dancer, _body(row.reading))
            for row in rows
        ]
        known = [
            RowKey(key, take.files[0] if take.listed and take.files else "", self.name_of(take.person), _body(take))
            for key, take in self.takes.items()
        ]
        matches = zip(keys, match_rows(keys, known), strict=True)
        ids = [known[at].take_id if at is not None and known[at].file == key.file else "" for key, at in matches]
        claimed = set(ids)
        spare = {key: take for key, take in self.takes.items() if key not in claimed}
        used = set(self.takes)
        for index, (row, key) in enumerate(zip(rows, keys, strict=True)):
            if ids[index]:
                continue
            if found := self._take_behind(row, key.file, spare):
                del spare[found]
            is_free = row.take_id.isalnum() and row.take_id not in used
            ids[index] = found or (row.take_id if is_free else self._new_id("t", key.file))
            used.add(ids[index])
        return ids

    def _take_behind(self, row: SheetRow, file: str, spare: dict[str, TakeRecord]) -> str:
        """Find which of the `spare` takes a row with a new file is. An id never passes to another recording."""

        def is_dancers(take: TakeRecord) -> bool:
            return normalise(row.dancer) in ("", normalise(self.name_of(take.person)))

        own = spare.get(row.take_id)
        if own and (not own.files or (own.listed and file in own.files)):
            return row.take_id  # An import is being kept, or the take has been trimmed, turned or restored.
        alike = {key: take for key, take in spare.items() if _body(take) == _body(row.reading) and is_dancers(take)}
        digest = self.digests_of([file]).get(file) if own or alike else None
        if own and digest in self.known_digests(own).values():
            return row.take_id
        if found := next((key for key, take in alike.items() if digest in take.digests.values()), ""):
            return found
        # With nothing to compare, it stays the same dancer's take, whose file's name is being mended.
        is_unknown = own and own.listed and (not digest or not self.known_digests(own))
        return row.take_id if own and is_unknown and is_dancers(own) else ""

    def _follow_renames(self, rows: Sequence[SheetRow], ids: Sequence[str]) -> None:
        """Rename whoever has had all their takes given one name that was nobody's. Any other change moves takes."""
        names = defaultdict[str, set[str]](set)
        for row, take_id in zip(rows, ids, strict=True):
            if take_id in self.takes and (person := self.takes[take_id].person):
                names[person].add(row.dancer)
        held = {normalise(self.name_of(person)): person for person in self.people}
        for person, (name, *others) in names.items():
            if name and not others and held.setdefault(normalise(name), person) == person:
                self.rename(person, name)

    def digests_of(self, keys: Iterable[str]) -> dict[str, str]:
        """Hash those of some files that are there."""
        digests = {}
        for key in keys:
            with suppress(OSError, ValueError):
                if (path := self.folder / key).is_file() or path.is_dir():
                    digests[key] = recording_digest(path)
        return digests

    def known_digests(self, take: TakeRecord) -> dict[str, str]:
        """Return a take's digests, with those of any listed files that have not been hashed yet."""
        return take.digests | self.digests_of(key for key in take.files if take.listed and key not in take.digests)

    def hash_new_files(self) -> None:
        """Record what the listed recordings hold. It waits for saving, so that merely reading hashes nothing."""
        for take in self.takes.values():
            take.digests = self.known_digests(take)
        # Everybody in one video has the same source.
        sources = {digest: each.sources for each in self.takes.values() if each.sources for digest in each.contents}
        for take in self.takes.values() if sources else ():
            take.sources = sorted(
                {*take.sources, *(each for d in take.digests.values() for each in sources.get(d, ()))}
            )

    def recordings_of(self, take: TakeRecord) -> list[Path]:
        """List a take's files that are there, and have not been replaced since its row named them."""
        named, digests = take.files[:1] if take.listed else [], self.known_digests(take)
        now = self.digests_of(take.files)
        return [self.folder / key for key, digest in now.items() if key in named or digests.get(key) == digest]

    def is_erased(self, take_id: str) -> bool:
        """Tell whether a take went with a dancer who was deleted."""
        return take_id not in self.takes and erased_mark(take_id) in self.erased

    def takes_meant(self, take_id: str, converted: bool = False) -> set[str]:
        """Return the takes that an id, or a stand-in for one, may mean. With `converted`, a conversion counts too."""
        if take_id in self.takes:
            return {take_id}
        if not take_id.startswith(_BY_LABELS):
            alike = {
                key
                for key, take in self.takes.items()
                if any(id_from_contents(digest, take.body) == take_id for digest in take.contents)
                or (converted and any(id_from_contents(digest, None) == take_id for digest in take.converted))
            }
            return {key for key in alike if self.takes[key].listed} or alike
        stem, key, name = _labels(take_id)
        found = {
            each
            for each, take in self.takes.items()
            if any(file == key if key else PurePosixPath(file).stem == stem for file in take.first_files)
        }
        return {each for each in found if normalise(self.takes[each].first_name) == normalise(name)} or found

    def owners(self, take_id: str) -> set[str]:
        """Return whose a take is. It is several where all that is known is a file and a name, which now disagree."""
        found = {self.takes[each].person for each in self.takes_meant(take_id, converted=True)}
        stem, key, dancer = _labels(take_id) if take_id.startswith(_BY_LABELS) else ("", "", "")
        if name := normalise(dancer or ("" if key or found else stem)):  # A take may be called after its dancer.
            named = {each: t.person for each, t in self.takes.items() if normalise(t.first_name) == name}
            if not named.keys() & self.takes_meant(take_id):
                found |= set(named.values())
            found = found or {person for person, each in self.people.items() if name in map(normalise, each.names)}
        return found - {""}

    def adopt(self, take_id: str) -> None:
        """Add the dancer of an `id_from_labels` whose takes were all deleted before the studio had ids."""
        if take_id.startswith(_BY_LABELS) and not self.owners(take_id) and not self.takes_meant(take_id):
            self.add_person(_labels(take_id)[2])


def stored_register(folder: Path) -> Register | None:
    """Read a folder's register as it was last saved, if it has one that can be read."""
    path = folder / FACTS_NAME
    return attempt(lambda: FACTS_FORMAT.load(path, lambda facts, _: Register.from_json(folder, facts))).value


def _body(followed: TakeRecord | ReadOptions) -> str:
    return str(followed.body or 1)


def _labels(take_id: str) -> list[str]:
    return [*take_id.removeprefix(_BY_LABELS).split("\n"), "", ""][:3]
