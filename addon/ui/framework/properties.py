"""What the sidebar shows and edits."""

from collections.abc import Callable
from typing import Any

import bpy
from bpy.props import BoolProperty, CollectionProperty, EnumProperty, FloatProperty, IntProperty, StringProperty

from ....engine.compare.angles import ANGLES
from ....engine.errors import Refusal, explain
from ....engine.formats.sheet.rows import parse_grade
from ....engine.studio.name_dates import typed_date
from ...scene import stage
from ...scene.figure import figures, find_figure
from ...scene.footage import MOST_BESIDE, has_footage
from ...scene.staging import staging_of, update_staging
from . import listing, refreshing
from .scores import UNSCORED
from .task import STATUS

LESSON = ("TAKE", "STANDARD", "COMPARE", "SHARE")
"""The steps of a lesson, in order. The others are in a menu."""
STEPS = [
    ("TAKE", "Class", "Bring in the takes, name them, and see what was repaired in each"),
    ("STANDARD", "Standard", "Make a standard from good takes, or choose one"),
    ("COMPARE", "Review", "Score the dancers, and see their corrections"),
    ("STAGE", "Stage", "Set dancers side by side: ghosts, views, slow motion and charts"),
    ("NETWORK", "Network", "Train the network, and score with it"),
    ("IDENTITY", "Who", "Name the dancer in a take"),
    ("SHARE", "Send", "Teaching videos and the class report"),
    ("TRIAL", "Trial", "Blind trials: can dancers pick out their own movement?"),
    ("RECORD", "Record", "Record from a camera or a Kinect, or practise against the standard live"),
    ("TEAM", "Team", "Pairs and teams: roles, unison and formation"),
]
"""A .blend file stores a step by its place here, so a new one goes at the end."""
_OF_A_TEAM = ("action", "class_name", "date", "standard")
"""The labels that all the members of a team's take share."""


def _relabel(name: str) -> Callable[[Any, bpy.types.Context], None]:
    def update(entry: Any, context: bpy.types.Context) -> None:
        if refreshing.is_filling():
            return
        scene, value = entry.id_data, getattr(entry, name)
        value = value.strip() if isinstance(value, str) else value
        if name == "dancer":
            entry.suggestion = ""
        entries = listing.with_partners(scene, entry) if name in _OF_A_TEAM else [entry]
        try:
            if entry.key:
                listing.studio_of(scene).label(*(e.take_id or e.key for e in entries), **_sheet_labels(name, value))
            for figure in () if entry.key else filter(None, (find_figure(scene, each.figure) for each in entries)):
                figure.labels |= {name: value}
        except (Refusal, OSError) as error:
            STATUS.problems = [explain(error)]
        # Not refreshed here: that would free the entry that Blender is still editing.
        scene.choreoscope.files_stamp = "changed"

    return update


def _sheet_labels(name: str, value: Any) -> dict[str, Any]:
    if name != "grade":
        return {name: typed_date(value) if name == "date" else value}
    score, worded_grade = parse_grade(value)
    return {"score": score, "worded_grade": worded_grade}


class TakeEntry(bpy.types.PropertyGroup):
    """A take in the list."""

    key: StringProperty(description="Its file in the studio; empty for a take that is only on stage")
    take_id: StringProperty()
    person_id: StringProperty()
    body: IntProperty(description="Which person in its recording is followed", default=1)
    bodies: IntProperty(description="How many people its recording showed, once it is on stage", default=1)
    can_follow: BoolProperty(description="Whether another of those can be followed")
    is_chosen: BoolProperty(description="Whether somebody has said which of those it is")
    has_original: BoolProperty(description="Whether it is a trimmed or turned copy")
    mirror: BoolProperty(description="Whether it is the mirror image of its recording")
    problem: BoolProperty(description="Whether its row has a bad cell")
    figure: StringProperty(description="Its figure, while it is on stage")
    score: StringProperty(description="As the studio's marking shows it")
    points: FloatProperty(description="The measured score, to sort by", default=UNSCORED)
    is_below: BoolProperty(description="Whether it is under the pass mark")
    shown_name: StringProperty(description="Its dancer, or a number while names are hidden")
    suggestion: StringProperty()
    dancer: StringProperty(name="Dancer", description="Who is dancing", update=_relabel("dancer"))
    action: StringProperty(name="Action", description="What they are dancing", update=_relabel("action"))
    class_name: StringProperty(
        name="Class", description="Which of your classes it is from, if you have several", update=_relabel("class_name")
    )
    date: StringProperty(name="Date", description="When it was recorded, as in 2026-09-21", update=_relabel("date"))
    grade: StringProperty(
        name="Grade",
        description="Your own grade, such as 85 or B+. The report shows it, and the network learns from a number",
        update=_relabel("grade"),
    )
    note: StringProperty(name="Note", description="For the student, in the report", update=_relabel("note"))
    language: StringProperty()
    together: StringProperty(description="The same for all the members of a team's take")
    role: StringProperty(name="Role", description="Their part in the team, such as Head", update=_relabel("role"))
    standard: BoolProperty(
        name="Good Take", description="Star a take that shows how it should be done", update=_relabel("standard")
    )


class StandardEntry(bpy.types.PropertyGroup):
    """A standard in the library's list."""

    file: StringProperty()
    about: StringProperty()
    stamp: StringProperty(description="It changes whenever the file does")
    action: StringProperty()
    roles: StringProperty(description="A team's, as JSON", default="[]")
    synthetic: BoolProperty()
    on_stage: BoolProperty()


def _switch(field: str, name: str, description: str) -> Any:
    return BoolProperty(
        name=name,
        description=description,
        get=lambda self: getattr(staging_of(self.id_data), field),
        set=lambda self, value: stage.arrange(self.id_data, **{field: value}),
    )


def _choice(field: str, name: str, description: str, *options: tuple[Any, str, str]) -> Any:
    """Declare a menu for a field of `Staging`. Each option is the field's value, a label and a tooltip."""
    values = [value for value, _, _ in options]
    items = [(v if isinstance(v, str) else label.upper(), label, tip) for v, label, tip in options]

    def chosen(self: Any) -> int:
        value = getattr(staging_of(self.id_data), field)
        return values.index(value) if value in values else 0

    return EnumProperty(
        name=name,
        description=description,
        items=items,
        get=chosen,
        set=lambda self, i: stage.arrange(self.id_data, **{field: values[i]}),
    )


def _take_chosen(lists: Any, context: bpy.types.Context) -> None:
    scene = lists.id_data
    if refreshing.is_filling():
        return
    figure, last = listing.active_figure(scene), find_figure(scene, staging_of(scene).active)
    if not figure and not last:
        return
    # In a class, the selected take's video stands beside everybody, and needs room when it first appears.
    is_filmed = figure and has_footage(figure) and not (last and has_footage(last))
    is_wider = bool(is_filmed and len(figures(scene)) > MOST_BESIDE)
    is_wider |= bool(figure and figure.body.hide_viewport)  # The take that is the standard comes back on stage.
    if update_staging(scene, active=figure.uid if figure else "").focus:
        stage.end_focus(scene)
    elif is_wider or figure != last:
        stage.arrange(scene, move_view=is_wider)


def _action_chosen(lists: Any, context: bpy.types.Context) -> None:
    if not refreshing.is_filling():
        standard = listing.standard_for(lists.id_data, lists.action)
        listing.select_standard(lists.id_data, standard.name if standard else lists.action)


def _studio_chosen(lists: Any, context: bpy.types.Context) -> None:
    lists.grids = ""
    refreshing.refresh(lists.id_data)


class Lists(bpy.types.PropertyGroup):
    """All that the sidebar keeps on a scene."""

    studio: StringProperty(
        name="Studio",
        description="The folder that holds this class's takes, standards and models. Leave it empty for your usual one",
        subtype="DIR_PATH",
        options={"PATH_SUPPORTS_BLEND_RELATIVE"},
        update=_studio_chosen,
    )
    action: StringProperty(
        name="Action",
        description="List only the takes of one action",
        search=lambda self, context, text: sorted({entry.action for entry in self.takes} - {""}),
        update=_action_chosen,
    )
    class_name: StringProperty(
        name="Class",
        description="Work with only one class's takes",
        search=lambda self, context, text: listing.class_names(self.id_data),
    )
    order: EnumProperty(
        name="Sort",
        description="How the list is sorted",
        items=[
            ("NAME", "By Name", "In order of name", "SORTALPHA", 0),
            ("LOWEST", "Lowest First", "Those who most need help come first", "SORT_ASC", 1),
            ("HIGHEST", "Highest First", "The best scores come first", "SORT_DESC", 2),
        ],
    )
    takes: CollectionProperty(type=TakeEntry)
    kept_scores: StringProperty(description="Each take's score and what it rests on, as JSON", default="{}")
    take_index: IntProperty(name="Take", description="The take that the panels below are about", update=_take_chosen)
    standards: CollectionProperty(type=StandardEntry)
    standard_index: IntProperty(name="Standard", description="The standard to compare with")
    step: EnumProperty(name="Step", description="What to work on", items=STEPS)
    own_studio: StringProperty(description="The studio to go back to from the sample class")
    has_network: BoolProperty()
    has_roster: BoolProperty()
    enrolled: StringProperty(description="The enrolled names, as JSON", default="[]")
    people: StringProperty(description="Everyone of whom the studio holds anything, as JSON", default="[]")
    has_sheet: BoolProperty()
    sheet_problems: StringProperty(description="What wants mending in the sheet, as JSON", default="[]")
    unused_columns: StringProperty(description="The sheet's own columns, which are mentioned only when they change")
    has_videos: BoolProperty()
    grids: StringProperty(description="The last report's scores, as JSON")
    outdated: StringProperty(description="The takes to put back on stage, with their places, as JSON", default="{}")
    erasures: StringProperty(description="How many ids its studio had erased when it was last read")
    files_stamp: StringProperty()
    stage_stamp: StringProperty()

    colouring: _choice(
        "colouring",
        "Colour By",
        "What the dancers' colours show",
        ("DEVIATION", "Deviation", "How far each bone is from the standard, beyond its tolerance"),
        ("ATTENTION", "Attention", "What the network's score rests on. It is not a measured angle"),
        ("SIGNATURE", "Signature", "What sets each dancer apart from the rest of the class"),
        ("CONFIDENCE", "Tracking Confidence", "How sure the sensor was of each bone"),
    )
    layout: _choice(
        "layout",
        "Layout",
        "How the dancers are placed",
        ("ROW", "Row", "Everyone in one row"),
        ("GRID", "Grid", "In rows and columns, for a whole class"),
        ("GHOST", "Ghost", "The standard laid over each compared dancer"),
    )
    view: _choice(
        "view",
        "View",
        "Where every figure is seen from",
        (0.0, "Front", "From the front"),
        (90.0, "Side", "From the dancers' left"),
        (180.0, "Back", "From behind, as when following a teacher"),
    )
    speed: _choice(
        "speed",
        "Speed",
        "How fast the dance plays",
        (1.0, "Full", "True speed"),
        (0.5, "Half", "Half speed"),
        (0.25, "Quarter", "Quarter speed"),
    )
    joint: _choice(
        "joint",
        "Joint",
        "The joint whose angle is charted",
        *((name, name.replace("_", " ").title(), "Chart its angle") for name in ANGLES),
    )
    aligned: _switch("aligned", "In Step", "Keep every compared dancer in step with the standard, to see shape alone")
    common_body: _switch("common_body", "Same Body", "Give everyone the same build")
    mirror: _switch("mirror", "Mirror", "Show everyone as in a mirror")
    footage: _switch(
        "footage", "Video", "Play the video of a take beside its figure, or for a class that of the selected take"
    )
    see_through: _switch("see_through", "See Through", "Let the dancers' colours show through their props")
    plan: _switch("plan", "From Above", "Under a judged team, show its paths and the standard's places from above")
    unison: _switch("unison", "Unison Strip", "Under a judged team, show who is late or early, and when")
    trails: _switch("trails", "Trails", "Draw the paths of the wrists and ankles")
    style_map: _switch("style_map", "Style Map", "Show the class on a map, where those who move alike lie close")
    charts: _switch(
        "charts", "Charts", "Chart the selected take over time: its deviation and a joint's angle, or its attention"
    )
