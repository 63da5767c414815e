from itertools import product

from choreoscope.addon.language import translated
from choreoscope.engine.identity import sentences
from choreoscope.engine.identity.traits import TRAITS
from languages import english_in


def signature_sentences():
    return [
        sentences._sentence(subject, sentences._Habit(trait, difference, 1, frames))
        for trait, difference, frames in product(TRAITS.values(), (12, -12), (None, (30, 60)))
        for subject in (f"{trait.side} {trait.subject}".strip(), trait.subject + "s" * bool(trait.side))
        if not trait.side or subject != trait.subject
    ]


def test_every_signature_sentence_is_translated(spoken):
    assert [text for text in signature_sentences() if english_in(translated(text))] == []
