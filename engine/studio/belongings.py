"""Telling whether a take, or something made from takes, is one person's."""

from pathlib import PurePosixPath

from ..formats.sheet.grid import normalise
from ..ledger import Origin
from .register import Register, erased_mark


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

    def is_in(self, origin: Origin) -> bool:
        """Tell whether something holds a take of theirs, their name, or a standard made from them alone."""
        named = (
            self.register.present_id(person) == self.person if person else self.is_called(name)
            for name, person in origin.people.items()
        )
        alone = (takes and all(map(self.has, takes)) for takes in origin.standards)
        return any(map(self.has, origin.takes)) or any(named) or any(alone)

    def left_out_of(self, origin: Origin) -> Origin:
        """Drop their takes from the standards of something that is kept."""
        standards = [[take for take in takes if not self.has(take)] for takes in origin.standards]
        return Origin(origin.takes, origin.people, standards)

    def forget(self) -> None:
        """Remove them from the register."""
        register = self.register
        register.elsewhere = {
            path: self.left_out_of(origin) for path, origin in register.elsewhere.items() if not self.is_in(origin)
        }
        register.takes = {key: take for key, take in register.takes.items() if key not in self.takes}
        del register.people[self.person]
        register.erased += map(erased_mark, (self.person, *self.takes))
        others = {normalise(name) for each in register.people.values() for name in each.names}
        for take in register.takes.values():
            if self.is_called(take.first_name) and normalise(take.first_name) not in others:
                take.first_name = ""
