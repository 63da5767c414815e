"""Listing and renaming a studio's dancers."""

from collections.abc import Iterator
from dataclasses import replace

from ..batch import Notify, attempt, ignore
from ..errors import Refusal
from ..formats.sheet.grid import Line, normalise
from ..studio.origins import source_id
from ..studio.register import Register, id_from_labels
from ..studio.studio import Contents, Studio
from ..trials.folder import Trial
from ..trials.plan import Plan
from ..trials.withdrawal import rename_participants


def trials_of(studio: Studio, note: Notify = ignore) -> Iterator[tuple[Trial, Plan]]:
    """Yield each trial anywhere in a studio with its plan, and note each that cannot be read."""
    for trial in (Trial(path.parent) for path in studio.all_files() if path == Trial(path.parent).plan_file):
        if plan := attempt(trial.plan).value_or_note(note):
            yield trial, plan


def figure_takes(plan: Plan, key: str) -> list[str]:
    """Return the ids of the takes behind one of a trial's figures. A practice figure has none."""
    stimulus = plan.stimuli[key]
    if not (dancer := plan.dancers.get(stimulus.dancer)):
        return []
    return stimulus.take_ids or [id_from_labels(dancer.name, take) for take in stimulus.takes]


def participant_takes(plan: Plan, code: str) -> list[str]:
    """Return the ids of the takes behind a participant's figures."""
    return [take for key, each in plan.stimuli.items() if each.dancer == code for take in figure_takes(plan, key)]


def person_of(register: Register, plan: Plan, code: str) -> str:
    """Return who a participant is: by their id, or else by whose takes they were shown in. It may be nobody."""
    if person := register.present_id(plan.dancers[code].person_id):
        return person
    owners = {
        each for found in map(register.owners, participant_takes(plan, code)) if len(found) == 1 for each in found
    }
    if len(owners) > 1:
        owners &= register.owners(id_from_labels(plan.dancers[code].name))
    return owners.pop() if len(owners) == 1 else ""


def dancers_of(studio: Studio) -> list[str]:
    """Name everyone of whom a studio may hold anything, including those whose takes have all been deleted."""
    if not studio.sheet.exists():
        raise Refusal(
            "{file}: there is no studio here. Choose the folder that holds its takes.csv.", file=studio.folder
        )
    studio.merge_workbooks()
    with studio.editing_register() as contents:
        register = contents.register
        standards = [each for each in studio.library.contents().values() if not each.is_synthetic]
        earlier = [source_id(source) for each in standards for source in each.sources]
        earlier += [
            take for _, plan in trials_of(studio) for code in plan.dancers for take in participant_takes(plan, code)
        ]
        for take_id in dict.fromkeys(earlier):
            register.adopt(take_id)
    return sorted(map(register.name_of, register.people), key=str.casefold)


def required_person(register: Register, name: str) -> str:
    """Return the id of the dancer of this name, or refuse."""
    if not (person := register.called(name)):
        raise Refusal("The studio has no dancer called '{name}'. Spell the name as its list does.", name=name)
    return person


def lines_without_takes(contents: Contents, name: str) -> list[Line]:
    """List the sheet's lines that name a dancer but no recording, as a class list does."""
    grid = contents.grid
    return [x for x in grid.lines if not grid.get(x, "file") and normalise(grid.get(x, "dancer")) == normalise(name)]


def rename_dancer(studio: Studio, old: str, new: str, merge: bool = False) -> bool:
    """Rename a dancer, and return whether that merged them with somebody of the new name, which `merge` must allow."""
    if not (new := " ".join(new.split())):
        raise Refusal("A dancer needs a name. Type one.")
    dancers_of(studio)
    with studio.changing() as contents:
        register = contents.register
        person, namesake = required_person(register, old), register.called(new)
        if not (merging := namesake not in ("", person)):
            register.rename(person, new)
        elif merge:
            register.merge(person, namesake)
        else:
            words = "There is already a dancer called {name}. To make the two one person for good, add --yes."
            raise Refusal(words, name=register.name_of(namesake))
        new = register.name_of(register.called(new))
        contents.rows[:] = [replace(r, dancer=new) if r.dancer and r.person_id == person else r for r in contents.rows]
        for line in lines_without_takes(contents, old):
            contents.grid.put(line, "dancer", new)
    update_trial_names(studio)
    return merging


def update_trial_names(studio: Studio) -> None:
    """Give each trial's participants their present names, however they were renamed."""
    register = studio.register()
    for trial, plan in trials_of(studio):
        people = {code: person_of(register, plan, code) for code in plan.dancers}
        names = {code: register.name_of(people[code]) or each.name for code, each in plan.dancers.items()}
        # Two who were merged keep their own names there, so that each set of answers can still be told by name.
        renamed = {
            code: replace(each, name=names[code], person_id=people[code])
            for code, each in plan.dancers.items()
            if names[code] != each.name and list(names.values()).count(names[code]) == 1
        }
        if renamed:
            rename_participants(trial, renamed)
