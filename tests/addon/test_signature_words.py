from itertools import product

from choreoscope.addon.language import translated
from choreoscope.engine.identity.sentences import habit_sentence
from choreoscope.engine.identity.traits import TRAITS
from languages import english_in


def test_every_signature_sentence_is_translated(spoken):
    sentences = [
        habit_sentence(trait, side, difference, frames)
        for trait, difference, frames in product(TRAITS.values(), (12, -12), (None, (30, 60)))
        for side in ((trait.side, "both") if trait.side else ("",))
    ]
    assert [text for text in sentences if english_in(translated(text))] == []
