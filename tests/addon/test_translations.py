import ast
import inspect
import re
import tomllib
from collections import Counter
from functools import cache
from itertools import chain
from pathlib import Path

import bpy

from choreoscope.addon.language import LOCALES, translated
from choreoscope.addon.scene.colouring import SCALES
from choreoscope.addon.ui import CLASSES
from choreoscope.addon.ui.framework.translations import CONTEXT
from choreoscope.engine.compare.angles import ANGLES
from choreoscope.engine.compare.words import wording
from choreoscope.engine.formats import JOINT_ORDERS, UNITS, UP_AXES
from choreoscope.engine.messages import catalogue
from choreoscope.engine.motion.skeleton import PARTS, SIDES
from choreoscope.engine.network.hypergraph import HYPEREDGES
from languages import english_in

ROOT = Path(__file__).parents[2]
PLACEHOLDER = re.compile(r"\{[^{}]+\}")
SAME_EVERYWHERE = {"", "Choreoscope", "Kinect", *JOINT_ORDERS, *UNITS, *map(str.upper, UP_AXES)}
SOURCE = ("engine", "addon", "cli")
TEXT_ARGUMENT = {"Message": 0, "Refusal": 0, "Unreadable": 0, "say": 0, "translated": 0, "progress": 1}
TEXT_ARGUMENT |= {"with_progress": 2, "try_each": 3, "map_in_threads": 3, "try_each_take": 4}
"""For each function that takes text for users, which argument that is."""


def shown_properties(kind):
    declared = (
        getattr(each, "keywords", {}) for base in kind.__mro__ for each in inspect.get_annotations(base).values()
    )
    return [each for each in declared if "name" in each]


def labels_and_tooltips():
    found = set()
    for kind in CLASSES:
        found |= {getattr(kind, "bl_label", ""), getattr(kind, "bl_description", ""), getattr(kind, "verb", "")}
        found.add(kind.__doc__ or "" if issubclass(kind, bpy.types.Operator) else "")
        for each in shown_properties(kind):
            found |= {each["name"], each["description"], *(t for item in each.get("items", ()) for t in item[1:3])}
    return found - SAME_EVERYWHERE


@cache
def syntax_of(*folders):
    paths = (path for folder in folders for path in (ROOT / folder).rglob("*.py"))
    return [node for path in paths for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))]


def test_the_catalogues_have_the_same_keys_and_placeholders():
    first, *others = map(catalogue, LOCALES)
    assert all(list(other) == list(first) for other in others)
    for english in first:
        wanted = sorted(PLACEHOLDER.findall(english))
        assert len(set(wanted)) == len(wanted), english
        assert all(sorted(PLACEHOLDER.findall(each[english])) == wanted for each in (first, *others)), english


def alternatives(node):
    """The expressions that a conditional or an `or` chooses between."""
    if isinstance(node, ast.IfExp):
        return alternatives(node.body) + alternatives(node.orelse)
    return [each for part in node.values for each in alternatives(part)] if isinstance(node, ast.BoolOp) else [node]


def is_text(node):
    return isinstance(node, ast.Constant) and isinstance(node.value, str)


def texts_given_to_calls():
    """Each call that takes a format string or a fixed label, with what it is given."""
    for call in (node for node in syntax_of(*SOURCE) if isinstance(node, ast.Call)):
        position = TEXT_ARGUMENT.get(ast.unparse(call.func).rpartition(".")[2])
        if position is not None and position < len(call.args):
            yield from ((call, text) for text in alternatives(call.args[position]))


def built_keys():
    """The words of corrections and charts, which `wording` builds from the names of limbs and directions."""
    limbs = [name for limb, within in wording.LIMB_SUBJECTS.items() for name in (limb, *within)]
    names = [f"{side}_{limb}" for side in SIDES for limb in limbs] + [f"both_{limb}s" for limb in limbs]
    names += [*(f"{side}_{end}" for side in SIDES for end in ("hand", "foot")), "both_hands", "both_feet"]
    plain = [wording.body_words(name) for name in (*names, *PARTS, "body_leaning")]
    fractions = [f"{fraction} {unit}" for fraction in wording._FRACTIONS.values() for unit in ("beat", "second")]
    capitals = [wording.body_words(name, capital=True) for name in (*ANGLES, *chain(*HYPEREDGES.values()))]
    return {*plain, *fractions, *capitals, *wording.SHAPE_DIRECTIONS.values()}


def test_no_message_is_put_together_from_pieces():
    pieced = [text for _, text in texts_given_to_calls() if isinstance(text, ast.JoinedStr | ast.BinOp)]
    assert list(map(ast.unparse, pieced)) == []


def test_every_format_string_has_an_entry():
    written = {text.value for _, text in texts_given_to_calls() if is_text(text) and text.value}
    assert len(written) > 300
    assert (written | built_keys()) - set(catalogue("ja")) == set()


def test_every_format_string_is_given_the_values_that_it_names():
    for call, text in texts_given_to_calls():
        given = {keyword.arg for keyword in call.keywords}
        if is_text(text) and text in alternatives(call.args[0]) and None not in given:
            assert set(re.findall(r"\{(\w+)", text.value)) == given, text.value


def test_no_key_is_in_two_files():
    files = (ROOT / "assets" / "translations").glob("*.toml")
    counts = Counter((path.suffixes[0], key) for path in files for key in tomllib.loads(path.read_text("utf-8")))
    assert [key for key, count in counts.items() if count > 1] == []


def test_no_entry_is_stale():
    written = {node.value for node in syntax_of(*SOURCE) if is_text(node)}
    assert set(catalogue("ja")) - written - labels_and_tooltips() - built_keys() == set()


def test_every_label_and_tooltip_has_an_entry():
    assert len(labels_and_tooltips()) > 300
    assert labels_and_tooltips() - set(catalogue("ja")) == set()


def test_every_button_has_a_tooltip_and_is_in_our_context(addon):
    operators = [kind for kind in CLASSES if issubclass(kind, bpy.types.Operator)]
    assert [kind for kind in operators if not (kind.__doc__ or "description" in vars(kind))] == []
    assert bpy.ops.choreoscope.compare.get_rna_type().translation_context == CONTEXT
    assert bpy.context.scene.choreoscope.bl_rna.properties["step"].translation_context == CONTEXT


def test_what_is_written_for_the_screen_has_an_entry(spoken):
    shown = []
    for node in syntax_of("addon"):
        if isinstance(node, ast.FunctionDef) and re.match(
            "disabled_reason|lacks|_?needs_|next_step|_result", node.name
        ):
            shown += [each.value for each in ast.walk(node) if isinstance(each, ast.Return)]
        elif isinstance(node, ast.Call):
            shown += [each.value for each in node.keywords if each.arg in ("text", "placeholder", "heading")]
            if re.search(r"(paragraph|as_sentence|inform|button|notice|translated|\.text)$", ast.unparse(node.func)):
                shown += node.args
    texts = {each.value for node in shown for each in alternatives(node) if is_text(each)}
    texts = {text for text in texts if re.search("[a-z]{2}", text)}  # Not an icon's name.
    texts |= {text for scale in SCALES.values() for text in (scale.title, *dict(scale.ticks).values())}
    assert len(texts) > 100
    assert {text for text in texts if english_in(text) and translated(text) == text} == set()


def test_only_an_exact_key_is_translated(spoken):
    assert translated("Make a standard first") != "Make a standard first"
    for text in ("make a standard first", "a.csv: Check the path."):
        assert translated(text) == text
