import ast
import inspect
import re
from itertools import product
from pathlib import Path

import bpy
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from participants import planned

from choreoscope.addon import language
from choreoscope.addon.language import LOCALES, catalogue, translated
from choreoscope.addon.scene import stage
from choreoscope.addon.scene.colouring import SCALES
from choreoscope.addon.scene.overlays.drawing import Drawing
from choreoscope.addon.scene.overlays.wrapping import wrapped
from choreoscope.addon.trial.screens import Screens
from choreoscope.addon.ui import CLASSES
from choreoscope.addon.ui.translations import CONTEXT
from choreoscope.cli.stage_jobs import _staged
from choreoscope.engine.compare import corrections
from choreoscope.engine.compare.comparison import compare
from choreoscope.engine.compare.learning import make_template
from choreoscope.engine.compare.result import Correction
from choreoscope.engine.compare.template import Beat
from choreoscope.engine.compare.wording import duration, misplacement
from choreoscope.engine.formats import JOINT_ORDERS, UNITS, UP_AXES
from choreoscope.engine.identity import sentences
from choreoscope.engine.identity.traits import TRAITS
from choreoscope.engine.motion.segments import SEGMENT
from choreoscope.engine.motion.series import unit
from choreoscope.engine.motion.skeleton import PARTS
from choreoscope.engine.sample import Fault, choreography, perform, sample_dancer
from choreoscope.engine.trials.session import Screen, Session

ROOT = Path(__file__).parents[2]
PLACEHOLDER = re.compile(r"\{\w+\}")
SAME_EVERYWHERE = {"", "Choreoscope", "Kinect", *JOINT_ORDERS, *UNITS, *map(str.upper, UP_AXES)}
AWKWARD_NAMES = ("Standard", "left knee", "in Bow, 1.0 to 2.0 s", "{number} left out.", "弓步")
"""For phrases: a user's words that look like ours."""


@pytest.fixture(params=LOCALES)
def spoken(request, monkeypatch):
    monkeypatch.setattr(language, "_chosen", request.param)
    return request.param


def english_in(text, *names):
    for name in names:
        text = text.replace(name, "")
    return re.findall("[A-Za-z]{2,}", text)


def shown_properties(kind):
    declared = (getattr(each, "keywords", {}) for each in inspect.get_annotations(kind).values())
    return [each for each in declared if "name" in each]


def labels_and_tooltips():
    found = set()
    for kind in CLASSES:
        found |= {getattr(kind, "bl_label", ""), getattr(kind, "bl_description", "")}
        found.add(kind.__doc__ or "" if issubclass(kind, bpy.types.Operator) else "")
        for each in shown_properties(kind):
            found |= {each["name"], each["description"], *(t for item in each.get("items", ()) for t in item[1:3])}
    return found - SAME_EVERYWHERE


def syntax_of(*folders):
    paths = (path for folder in folders for path in (ROOT / folder).rglob("*.py"))
    return [node for path in paths for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))]


def faults_of_shape():
    poses = unit(np.random.default_rng(0).normal(size=(1500, 2, 1, len(SEGMENT), 3)))
    return {misplacement(part, *pair)[:2] for part in PARTS for pair in poses}


def corrections_in(phrase, faults):
    where = corrections._where(phrase, 1, 2.5)
    texts = [f"{subject} 20° {way}{where}" for subject, way in faults]
    for subject, way in (fault for fault in faults if fault[0].startswith("left")):
        one_side = Correction("left_arm", 1, 2.5, "", "shape", f"{subject} {way}", 20, phrase)
        texts.append(corrections._both_sides(one_side, one_side).text)
    lags = product((0.25, 0.5, 0.75, 1, 2.3), (None, Beat(60, 0)), ("late", "early"))
    return texts + [f"{duration(seconds, beat)} {fault}{where}" for seconds, beat, fault in lags]


def signature_sentences():
    return [
        sentences._sentence(subject, sentences._Habit(trait, difference, 1, frames))
        for trait, difference, frames in product(TRAITS.values(), (12, -12), (None, (30, 60)))
        for subject in (f"{trait.side} {trait.subject}".strip(), trait.subject + "s" * bool(trait.side))
        if not trait.side or subject != trait.subject
    ]


@pytest.fixture(scope="module")
def faults():
    return faults_of_shape()


def test_the_catalogues_have_the_same_keys_and_placeholders():
    first, *others = map(catalogue, LOCALES)
    assert all(list(other) == list(first) for other in others)
    for english in first:
        wanted = sorted(PLACEHOLDER.findall(english))
        assert len(set(wanted)) == len(wanted), english
        assert all(sorted(PLACEHOLDER.findall(each[english])) == wanted for each in (first, *others)), english


def test_every_label_and_tooltip_has_an_entry():
    assert len(labels_and_tooltips()) > 300
    assert labels_and_tooltips() - set(catalogue("ja")) == set()


def test_every_button_has_a_tooltip_and_is_in_our_context(addon):
    operators = [kind for kind in CLASSES if issubclass(kind, bpy.types.Operator)]
    assert [kind for kind in operators if not (kind.__doc__ or "description" in vars(kind))] == []
    assert bpy.ops.choreoscope.compare.get_rna_type().translation_context == CONTEXT
    assert bpy.context.scene.choreoscope.bl_rna.properties["step"].translation_context == CONTEXT


def test_what_is_written_for_the_screen_has_an_entry(spoken):
    def fixed_texts(node):
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            yield node.value
        for part in ("body", "orelse") if isinstance(node, ast.IfExp) else ():
            yield from fixed_texts(getattr(node, part))
        for part in node.values if isinstance(node, ast.BoolOp) else ():
            yield from fixed_texts(part)

    shown = []
    for node in syntax_of("addon"):
        if isinstance(node, ast.FunctionDef) and re.match("obstacle|lacks|_?needs_|_next_step|_result", node.name):
            shown += [each.value for each in ast.walk(node) if isinstance(each, ast.Return)]
        elif isinstance(node, ast.Call):
            shown += [each.value for each in node.keywords if each.arg in ("text", "placeholder", "heading")]
            if re.search(r"(paragraph|button|notice|translated|\.ask|\.text)$", ast.unparse(node.func)):
                shown += node.args
    texts = {text for node in shown for text in fixed_texts(node) if re.search("[a-z]{2}", text)}
    texts |= {text for scale in SCALES.values() for text in (scale.title, *dict(scale.ticks).values())}
    assert len(texts) > 100
    assert {text for text in texts if english_in(text) and translated(text) == text} == set()


def test_no_entry_is_stale(faults):
    written = [node.value for node in syntax_of("addon", "cli", "engine") if isinstance(node, ast.Constant)]
    composed = [*labels_and_tooltips(), *corrections_in("Bow", faults), *signature_sentences()]
    everything = "\n".join(map(str, [*written, *composed])).lower()
    clauses = {key: re.split(r"\{\w+\}|[?.:(%] ?", key.lower()) for key in catalogue("ja")}
    stale = {key for key, parts in clauses.items() if any(part.strip(" ,") not in everything for part in parts)}
    # These are put together from words that are written apart.
    assert stale <= {
        *("Record More", "To record, {reason}", "To practise, {reason}", "Welcome back, {name}"),
        *("{name} (standard)", "{name} (synthetic standard)", "{start} to {end} s of the standard left out"),
        *("Which figure moves most like you?", "Which figure looks most like you?"),
        *("{number}% too slow throughout", "{number}% too fast throughout"),
        "{start} to {end} s of the standard danced out of order",
    }


@pytest.mark.parametrize("phrase", ["", *AWKWARD_NAMES])
def test_every_correction_is_translated_but_not_its_phrase(spoken, faults, phrase):
    assert len(faults) == 2 * 2 * (2 + 3 * 6) + 4 * 4
    texts = corrections_in(phrase, faults)
    if phrase:
        texts += [f"this looks like another movement, not {phrase}"]
    else:
        texts += ["12% too slow throughout", "12% too fast throughout"]
    kinds = dict.fromkeys(texts, "shape")
    for what in (phrase, f"part of {phrase}") if phrase else ("1.0 to 2.5 s of the standard",):
        kinds |= {f"{what} left out": "left_out", f"{what} danced out of order": "order"}
    for text, kind in kinds.items():
        caption = translated(stage.caption_of({"text": text, "kind": kind}))
        assert (phrase in caption, english_in(caption, phrase)) == (True, []), text


def test_every_signature_sentence_is_translated(spoken):
    assert [text for text in signature_sentences() if english_in(translated(text))] == []


@pytest.mark.parametrize(
    "text",
    [
        "Epoch 3 of 40, about 25 s left",
        "Video 1 of 22, about 3 min left",
        "Often untracked, and not judged then: head, left leg, right leg.",
        "Record it again with the whole body in view: the left leg is only guessed for 70% of the take.",
        "12 s, Normal, music, synthetic.\nPhrases: none yet.",
        "To record, type the dancer's name.",
        "Score 71, mirrored",
    ],
)
def test_composed_sentences_are_translated(spoken, text):
    assert english_in(translated(text)) == []


def test_a_line_is_translated_whole_or_not_at_all(spoken):
    refusal = "a.csv: it is empty. Make a standard first."
    assert translated(refusal) == refusal


def test_the_stage_is_in_the_language_of_the_cast_and_names_are_untouched(scene, spoken):
    dance = choreography("Horse stance")
    template = make_template([perform(dance, sample_dancer(0))], "Standard").with_phrases({0: "Head"})
    take = perform(dance, sample_dancer(1), faults=[Fault("lower", 40, list(dance.phrases)[1])])
    comparison = compare(take, template)
    dancer = {"label": "Dancer", "take": take.pack(), "comparison": comparison.pack()}
    language.choose_language("")
    scene = _staged({"standard": template.pack(), "dancers": [dancer], "staging": {"charts": True}, "language": spoken})

    def english_on_stage():
        return {word for item in scene.objects if item.type == "FONT" for word in english_in(item.data.body)}

    assert english_on_stage() == {"Dancer", "Head", "Standard"}
    stage.focus_on(scene, stage.dancers(scene)[0], comparison.summary()["corrections"][0])
    assert english_on_stage() == {"Dancer", "Head"}
    language.choose_language("")
    stage.arrange(scene)
    assert {"arm", "low", "Deviation"} <= english_on_stage()


def test_chinese_characters_keep_their_strokes_on_stage(scene):
    words = Drawing(scene.collection, 0).text("使", 0, 0, 1)

    def ink():
        return sum(face.area for face in words.evaluated_get(bpy.context.evaluated_depsgraph_get()).to_mesh().polygons)

    shown, words.data.offset = ink(), 0
    assert shown >= ink() > 0.1


def test_a_participant_meets_no_english(spoken, tmp_path):
    trial = planned(tmp_path, practice=True, time_limit=600, plays=2, view="mirror", rounds=1)
    screens, seen = Screens(Session(trial, "P01")), {}
    sitting = screens.sitting

    def look():
        for sitting.paused in (True, False):
            seen.setdefault(sitting.screen, []).extend(words.text for words in screens.picture().words)

    while Screen.THANKS not in seen:
        look()
        for place in range(len(sitting.attempt.picks)) if sitting.screen == Screen.ROUND else ():
            sitting.pick(place)
            look()
        sitting.proceed()
    assert set(seen) == set(Screen)
    name = sitting.plan.dancers["P01"].name
    left = {word for texts in seen.values() for text in texts for word in english_in(text, name)}
    assert left <= {"Esc", "Enter", "Shift", "Space"}


def test_lines_break_between_characters_but_not_before_punctuation_or_within_a_span():
    assert wrapped("左膝偏低，右膝偏高。", 4, len) == ["左膝偏", "低，右膝", "偏高。"]
    assert wrapped("Late in Bow, 1.0 to 2.5 s", 20, len) == ["Late in Bow,", "1.0 to 2.5 s"]


@given(st.text("ab 。（左テー1.\n"), st.integers(1, 12))
def test_wrapping_loses_nothing_and_always_fits(text, room):
    lines = wrapped(text, room, len)
    assert "".join("".join(lines).split()) == "".join(text.split())
    assert all(len(line) <= room for line in lines)
