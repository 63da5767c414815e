"""The synthetic standards that a new studio starts with."""

from dataclasses import replace

from ..compare.learning import make_template
from ..compare.template import Beat, SourceTake, Template
from ..sample import Choreography, Dancer, perform

FEATURED = "Hip-hop phrase"
TEACHER = Dancer("Sample teacher (synthetic)", looseness=0.6)


def starter_template(dance: Choreography) -> Template:
    """Make a choreography's standard, with its phrases and beat, from three of the sample teacher's takes."""
    takes = [perform(dance, TEACHER, seed) for seed in range(3)]
    template = make_template(takes, dance.name, [SourceTake(take.name, TEACHER.name) for take in takes], lead=0)
    starts = {start - template.origin: name for name, (start, _) in dance.phrases.items()}
    take = replace(template.take, layout="synthetic")
    return replace(template.with_phrases(starts), beat=Beat(dance.tempo, -template.origin), take=take)
