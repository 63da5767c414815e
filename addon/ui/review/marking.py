"""The pass mark, bands and letter grades, and hiding numbers and names."""

from dataclasses import replace
from typing import Any

import bpy
from bpy.props import CollectionProperty, EnumProperty, IntProperty, StringProperty

from ....engine.messages import Message, comma_list
from ....engine.studio.review.files import marking_of, save_marking
from ....engine.studio.review.marking import MOST_BANDS, Band, Marking, letter_bands, word_bands
from ...language import translated
from ...scene.reviews import staged_marking
from ..framework import listing, refreshing
from ..framework.sidebar import Panel, paragraph
from ..framework.task import HIDDEN, ONCE, BaseOperator, Dialog

_PRESETS = {"WORDS": word_bands, "LETTERS": letter_bands}


def _save(scene: bpy.types.Scene, marking: Marking) -> None:
    save_marking(listing.studio_of(scene), marking)
    refreshing.update_scene(scene)


def _suggested(style: str, pass_mark: float) -> tuple[Band, ...]:
    return _PRESETS[style](pass_mark) if style in _PRESETS else ()


def _fill(settings: Any, bands: tuple[Band, ...]) -> None:
    """Put bands into the dialog's rows, of which the rest are left empty for the teacher's own."""
    settings.bands.clear()
    for name, lowest in (*bands, *[Band("", 0)] * (MOST_BANDS - len(bands))):
        row = settings.bands.add()
        row.name, row.lowest = translated(Message("{words}", words=name)), round(lowest)
    settings.filled_for = settings.pass_mark


def _typed(settings: Any) -> tuple[Band, ...]:
    """Read the dialog's rows. A suggested word stays a message, so that each student gets it in their language."""
    known = {translated(band.name): band.name for band in word_bands(50)}
    rows = sorted((row for row in settings.bands if row.name.strip()), key=lambda row: -row.lowest)
    return tuple(Band(known.get(row.name.strip(), row.name.strip()), row.lowest) for row in rows)


def _style_chosen(settings: Any, context: bpy.types.Context) -> None:
    is_given = settings.is_property_set("pass_mark")  # A script may choose a style alone.
    _fill(settings, _suggested(settings.style, (settings if is_given else staged_marking(context.scene)).pass_mark))


def _pass_mark_chosen(settings: Any, context: bpy.types.Context) -> None:
    if _typed(settings) == _suggested(settings.style, settings.filled_for):  # Bands that were typed in are left alone.
        _style_chosen(settings, context)


class BandEntry(bpy.types.PropertyGroup):
    """A band in the dialog."""

    name: StringProperty(name="Band", description="What these scores are called. Empty it to remove the band")
    lowest: IntProperty(name="From", description="The lowest score in this band", min=0, max=100)


class CHOREOSCOPE_OT_set_marking(Dialog, bpy.types.Operator):
    """Set the pass mark, and show scores as bands or letter grades. It holds for the whole studio"""

    bl_idname, bl_label = "choreoscope.set_marking", "Pass Mark and Grades"
    bl_options: set[str] = set()
    verb = "Save"

    pass_mark: IntProperty(
        name="Pass Mark",
        description="The lowest score that passes",
        min=0,
        max=100,
        update=_pass_mark_chosen,
        options=ONCE,
    )
    style: EnumProperty(
        name="Show As",
        description="What a student is shown",
        items=[
            ("NUMBERS", "Score", "The score alone"),
            ("WORDS", "Bands", "A word, such as Good"),
            ("LETTERS", "Letters", "A letter grade, such as B"),
        ],
        update=_style_chosen,
        options=ONCE,
    )
    bands: CollectionProperty(type=BandEntry, options=HIDDEN)
    filled_for: IntProperty(description="The pass mark that the bands were suggested for", options=HIDDEN)

    def prepare(self, scene: bpy.types.Scene) -> None:
        marking = staged_marking(scene)
        self.pass_mark = round(marking.pass_mark)
        is_lettered = all(len(band.name) <= 2 and band.name.isascii() for band in marking.bands)
        self.style = "NUMBERS" if not marking.bands else "LETTERS" if is_lettered else "WORDS"
        _fill(self, marking.bands)

    def draw(self, context: bpy.types.Context) -> None:
        self.layout.prop(self, "pass_mark")
        self.layout.row().prop(self, "style", expand=True)
        if self.style in _PRESETS:
            used = max((at + 1 for at, band in enumerate(self.bands) if band.name), default=0)
            column = self.layout.column(align=True)
            for band in self.bands[: used + 1]:
                row = column.row(align=True)
                row.prop(band, "name", text="", placeholder=translated("Another band"))
                row.prop(band, "lowest")

    def run(self, scene: bpy.types.Scene) -> None:
        marking, is_set = marking_of(listing.studio_of(scene)), self.properties.is_property_set
        marking = replace(marking, pass_mark=self.pass_mark) if is_set("pass_mark") else marking
        if is_set("style"):
            typed = _typed(self) if self.style in _PRESETS else ()
            marking = replace(marking, bands=typed or _suggested(self.style, marking.pass_mark))
        _save(scene, marking)


class CHOREOSCOPE_OT_toggle_hidden(BaseOperator, bpy.types.Operator):
    bl_idname, bl_label = "choreoscope.toggle_hidden", "Hide or Show"
    bl_options: set[str] = set()

    what: EnumProperty(items=[("hide_numbers", "Numbers", ""), ("hide_names", "Names", "")], options=HIDDEN)

    @classmethod
    def description(cls, context: bpy.types.Context, properties: Any) -> str:
        if properties.what == "hide_names":
            return translated("Name nobody on this screen, while the class can see it")
        return translated("Show no score as a number: on this screen, in videos, or on students' pages")

    def run(self, scene: bpy.types.Scene) -> None:
        marking = marking_of(listing.studio_of(scene))
        change: dict[str, Any] = {self.what: not getattr(marking, self.what)}
        _save(scene, replace(marking, **change))


class CHOREOSCOPE_PT_marking(Panel, bpy.types.Panel):
    bl_label, bl_options, step = "Marking", {"DEFAULT_CLOSED"}, "COMPARE"

    def draw(self, context: bpy.types.Context) -> None:
        layout, marking = self.layout, staged_marking(context.scene)
        words = Message("Pass mark: {mark:g}", mark=marking.pass_mark)
        layout.operator(CHOREOSCOPE_OT_set_marking.bl_idname, text=translated(words), icon="GREASEPENCIL")
        bands = (Message("{band} from {score:g}", band=name, score=lowest) for name, lowest in marking.bands)
        paragraph(layout, comma_list(bands) or "Click it to use bands or letter grades.", faint=True)
        column = layout.column(align=True)
        for what, text in (("hide_numbers", Message("Hide Numbers")), ("hide_names", Message("Hide Names"))):
            is_on = getattr(marking, what)
            icon = "CHECKBOX_HLT" if is_on else "CHECKBOX_DEHLT"
            column.operator(
                CHOREOSCOPE_OT_toggle_hidden.bl_idname, text=translated(text), icon=icon, depress=is_on
            ).what = what
