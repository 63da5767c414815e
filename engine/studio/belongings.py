"""Telling whether a take, or something made from takes, is one person's."""

from pathlib import PurePosixPath

from ..formats.sheet.grid import normalise
from ..ledger import Origin
from .register import FOOTAGE_ID, Register, TakeRecord, erased_mark


class Belongings:
    """One person's takes, listed or deleted, with the recordings and the names that go with them."""

    def __init__(self, register: Register, person: str) -> None:
        self.register, self.person = register, person
        self.takes = {key: take for key, take in register.takes.items() if take.person == person}
        self.recordings = [file for take in self.takes.values() for file in register.recordings_of(take)]
        *former, present = register.people[person].names
        others = {normalise(name) for key, each in register.people.items() if key != person for name in each.names}
        self.names = [present, *(name for name in former if normalise(name) not in others)]
        """What they are called, and have been unless somebody else has been too."""
        self.stems = [PurePosixPath(key).stem for take in self.takes.values() for key in take.files]

    def is_called(self, name: str) -> bool:
        """Tell whether a name is one of theirs."""
        return normalise(name) in map(normalise, self.names)

    def has(self, take_id: str) -> bool:
        """Tell whether a take is surely theirs."""
        return self.register.owners(take_id) == {self.person}

    def may_have(self, take_id: str) -> bool:
        """Tell whether a take that was recorded without its id could be theirs or somebody else's."""
        return self.register.owners(take_id) > {self.person}

    def shared_with(self, other: TakeRecord) -> set[str]:
        """Return the digests of the recordings in which they are one body, and somebody else's take is another."""
        together = [take for take in self.takes.values() if take.contents & other.contents]
        if other.person == self.person or any((take.body or 1) == (other.body or 1) for take in together):
            return set()
        return {digest for take in together for digest in take.contents & other.contents}

    def is_filmed_in(self, standard: list[str]) -> bool:
        """Tell from the ids behind a standard whether its video may show them. An unknown one may be any take's."""
        for digest in (each.removeprefix(FOOTAGE_ID) for each in standard if each.startswith(FOOTAGE_ID)):
            people = {take.person for take in self.register.takes.values() if digest in take.contents}
            if self.person in people or (not people and any(map(self.has, standard))):
                return True
        return False

    def is_in(self, origin: Origin) -> bool:
        """Tell whether something holds a take of theirs, their name, or a standard that is theirs or films them."""
        named = (
            self.register.present_id(person) == self.person if person else self.is_called(name)
            for name, person in origin.people.items()
        )
        sources = ([each for each in ids if not each.startswith(FOOTAGE_ID)] for ids in origin.standards)
        alone = (takes and all(map(self.has, takes)) for takes in sources)
        filmed = map(self.is_filmed_in, origin.standards)
        return any(map(self.has, origin.takes)) or any(named) or any(alone) or any(filmed)

    def left_out_of(self, origin: Origin) -> Origin:
        """Drop their takes from the standards of something that is kept."""
        standards = [[take for take in takes if not self.has(take)] for takes in origin.standards]
        return Origin(origin.takes, origin.people, standards)

    def _is_of_both(self, name: str) -> bool:
        """Tell whether somebody's former name was read from a file that was named after them too."""
        is_longer = not self.is_called(name) and normalise(self.names[0]) in normalise(name)
        return is_longer and any(name in stem for stem in self.stems)

    def forget(self) -> None:
        """Remove them from the register."""
        register = self.register
        register.elsewhere = {
            path: self.left_out_of(origin) for path, origin in register.elsewhere.items() if not self.is_in(origin)
        }
        for take in register.takes.values():
            if not take.listed and self.shared_with(take):  # Its recording has gone, and may be named after both.
                take.files, take.digests, take.sizes, take.sources = [], {}, {}, []
        for other in register.people.values():
            other.names[:-1] = [name for name in other.names[:-1] if not self._is_of_both(name)]
        register.takes = {key: take for key, take in register.takes.items() if key not in self.takes}
        del register.people[self.person]
        register.erased += map(erased_mark, (self.person, *self.takes))
        others = {normalise(name) for each in register.people.values() for name in each.names}
        for take in register.takes.values():
            if self.is_called(take.first_name) and normalise(take.first_name) not in others:
                take.first_name = ""
