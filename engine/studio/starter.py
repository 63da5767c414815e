"""The synthetic standards that a new studio starts with."""

from dataclasses import replace

from ..compare.learning import make_template
from ..compare.template import Beat, SourceTake, Template
from ..motion.group import Group
from ..sample import Choreography, Dancer, TeamChoreography, perform, perform_team
from ..teams.standard import make_team_template

FEATURED = "Hip-hop phrase"
TEACHER = Dancer("Sample teacher (synthetic)", looseness=0.6)


def starter_template(dance: Choreography) -> Template:
    """Make a choreography's standard, with its phrases and beat, from three of the sample teacher's takes."""
    takes = [perform(dance, TEACHER, seed) for seed in range(3)]
    template = make_template(takes, dance.name, [SourceTake(take.name, TEACHER.name) for take in takes], lead=0)
    return _as_written(template, dance)


def starter_team_template(dance: TeamChoreography) -> Template:
    """Make a team choreography's standard, with its roles, prop, phrases and beat."""
    takes = perform_team(dance, [replace(TEACHER, name=f"{role} (synthetic)") for role in dance.roles])
    group = Group.of(takes, roles=dance.roles)
    return _as_written(make_team_template(group, dance.name, prop=dance.prop), dance.parts[0])


def _as_written(template: Template, dance: Choreography) -> Template:
    starts = {start - template.origin: name for name, (start, _) in dance.phrases.items()}
    take, *partners = (replace(each, layout="synthetic") for each in (template.take, *template.partners))
    beat = Beat(dance.tempo, -template.origin)
    return replace(template.with_phrases(starts), beat=beat, take=take, partners=tuple(partners))
