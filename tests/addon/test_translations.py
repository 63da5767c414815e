import ast
import inspect
import re
from pathlib import Path

import bpy

from choreoscope.addon.language import LOCALES, catalogue, translated
from choreoscope.addon.scene.colouring import SCALES
from choreoscope.addon.ui import CLASSES
from choreoscope.addon.ui.framework.translations import CONTEXT
from choreoscope.engine.formats import JOINT_ORDERS, UNITS, UP_AXES
from languages import english_in

ROOT = Path(__file__).parents[2]
PLACEHOLDER = re.compile(r"\{[^{}]+\}")
SAME_EVERYWHERE = {"", "Choreoscope", "Kinect", *JOINT_ORDERS, *UNITS, *map(str.upper, UP_AXES)}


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


def test_the_catalogues_have_the_same_keys_and_placeholders():
    first, *others = map(catalogue, LOCALES)
    assert all(list(other) == list(first) for other in others)
    for english in first:
        wanted = sorted(PLACEHOLDER.findall(english))
        assert len(set(wanted)) == len(wanted), english
        assert all(sorted(PLACEHOLDER.findall(each[english])) == wanted for each in (first, *others)), english


def test_every_message_and_refusal_is_a_format_string_with_an_entry():
    calls = [node for node in syntax_of("engine", "addon", "cli") if isinstance(node, ast.Call) and node.args]
    templates = [call.args[0] for call in calls if re.fullmatch(r"Message|Refusal|\w+\.say", ast.unparse(call.func))]
    assert [ast.unparse(each) for each in templates if isinstance(each, ast.JoinedStr | ast.BinOp)] == []
    literal = {each.value for each in templates if isinstance(each, ast.Constant)}
    assert len(literal) > 200
    assert literal - set(catalogue("ja")) == set()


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
        if isinstance(node, ast.FunctionDef) and re.match(
            "disabled_reason|lacks|_?needs_|_next_step|_result", node.name
        ):
            shown += [each.value for each in ast.walk(node) if isinstance(each, ast.Return)]
        elif isinstance(node, ast.Call):
            shown += [each.value for each in node.keywords if each.arg in ("text", "placeholder", "heading")]
            if re.search(r"(paragraph|button|notice|translated|\.ask|\.text)$", ast.unparse(node.func)):
                shown += node.args
    texts = {text for node in shown for text in fixed_texts(node) if re.search("[a-z]{2}", text)}
    texts |= {text for scale in SCALES.values() for text in (scale.title, *dict(scale.ticks).values())}
    assert len(texts) > 100
    assert {text for text in texts if english_in(text) and translated(text) == text} == set()


def test_a_line_is_translated_whole_or_not_at_all(spoken):
    refusal = "a.csv: it is empty. Make a standard first."
    assert translated(refusal) == refusal
