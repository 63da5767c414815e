"""The page that goes to a whole team: its marks, its video, its cues, its places and its unison."""

import io
from typing import TYPE_CHECKING

import numpy as np

from ...film.look import member_colour
from ...film.team.plan import TeamPlan
from ...film.team.strip import lane
from ...reports.page import Markup, embedded, tag
from ...reports.palette import LATENESS, UNISON
from ...reports.provenance import Provenance
from ...teams.result import Cue
from ...teams.words import STRIP_TITLE, key_to, lag_words, plan_title, scores_of
from ..team_video import TeamLesson
from ..verdict import is_poorly_tracked, why_set_apart
from .student import PageVideo, video_block
from .writer import Writer, dotted

if TYPE_CHECKING:
    from PIL.Image import Image

_PICTURE = (840, 440)
_LANE = (600, 1)
_CAUSE_SECONDS = 3.0


def team_page(lesson: TeamLesson, about: str, made: Provenance, language: str, video: PageVideo | None = None) -> bytes:
    """Make a team's page. `about` goes over its title."""
    writer, result = Writer(language), lesson.result
    marks = [(what, lesson.marking.mark(score)) for what, score in scores_of(result)]
    badges = tag("div", *(writer.badge(mark.text, what, bool(mark.passed)) for what, mark in marks), class_="badges")
    points = (
        writer.point(_jpeg(_picture(lesson, cue)), None, cue.called(lesson.group.dancers), cue.measured, *key_to(cue))
        for cue in result.cues
    )
    cues = tag("p", writer.say("Nothing to correct.")) if result.is_faultless else tag("div", *points, class_="points")
    # With no score, the notes say why, and so they come first.
    why, notes = (result.notes, ()) if result.score is None else ((), result.notes)
    shown = video_block(writer, video) if video else []
    work = [tag("h3", writer.say("To work on")), cues] if result.cues or result.is_faultless else []
    first = tag("section", badges, *(tag("p", writer.words(each), class_="warning") for each in why), *shown, *work)
    heading = [
        tag("p", dotted(writer.say("Team feedback"), about), class_="faint"),
        tag("h1", writer.words(lesson.title)),
    ]
    together = tag("section", tag("h2", writer.say("Together")), *_unison(writer, lesson), *_plan(writer, lesson))
    each = tag("section", tag("h2", writer.say("Each dancer")), *_members(writer, lesson), writer.small_print(notes))
    return writer.page(writer.words(lesson.title), heading, [first, together, each], made)


def _jpeg(picture: "Image") -> bytes:
    picture.save(content := io.BytesIO(), "JPEG", quality=84, optimize=True)
    return content.getvalue()


def _picture(lesson: TeamLesson, cue: Cue) -> "Image":
    """Show a fault of place from above, and any other on the floor."""
    frame = lesson.worst_frame(cue)
    if cue.kind == "formation":
        before = lesson.frames_round(frame, 2 * _CAUSE_SECONDS).start
        return TeamPlan(lesson.result, lesson.view, _PICTURE, lesson.lettering, slice(before, frame + 1)).paint(frame)
    (crop,) = lesson.floor.crops(_PICTURE[0] / _PICTURE[1], slice(frame, frame + 1), lesson.company(cue, frame), cue)
    return lesson.floor.paint(frame, crop, _PICTURE, cue)


def _number(place: int) -> Markup:
    return tag("span", place + 1, class_="number member", style=f"background:{member_colour(place)}")


def _unison(writer: Writer, lesson: TeamLesson) -> list[Markup]:
    def bar(picture: "Image") -> Markup:
        picture.save(content := io.BytesIO(), "PNG")
        return tag("img", src=embedded(content.getvalue(), "image/png"), alt="")

    result = lesson.result
    cells = [tag("b", writer.say("Everybody")), bar(lane(result.in_unison, UNISON, _LANE))]
    for place, member in enumerate(result.in_role_order):
        name = tag("span", _number(place), tag("span", writer.words(lesson.group.dancers[member])), class_="who")
        cells += [name, bar(lane(result.lags[:, member], LATENESS, _LANE))]
    ticks = (tag("small", writer.say("{seconds:.0f} s", seconds=each)) for each in np.linspace(0, result.times[-1], 3))
    lanes = tag("div", *cells, tag("span"), tag("div", *ticks, class_="ticks"), class_="lanes")
    return [tag("p", writer.words(STRIP_TITLE), class_="faint key"), lanes]


def _plan(writer: Writer, lesson: TeamLesson) -> list[Markup]:
    result = lesson.result
    if not len(known := np.flatnonzero(~np.isnan(result.paths).all(axis=(1, 2)))):
        return []
    judged = np.flatnonzero(~np.isnan(result.in_formation))
    picture = TeamPlan(result, lesson.view, _PICTURE, lesson.lettering).paint((judged if len(judged) else known)[-1])
    title = writer.words(plan_title(result))
    return [
        tag("p", title, class_="faint key"),
        tag("figure", tag("img", src=embedded(_jpeg(picture), "image/jpeg"), alt=title)),
    ]


def _members(writer: Writer, lesson: TeamLesson) -> list[Markup]:
    blocks = []
    for place, index in enumerate(lesson.result.in_role_order):
        member, name = lesson.result.members[index], writer.words(lesson.group.dancers[index])
        doubt = why_set_apart(found) if (found := member.comparison) and is_poorly_tracked(found) else ""
        mark = lesson.marking.mark(found.score if found and not doubt else None)
        role = "" if member.role_name in ("", str(place + 1)) else member.role_name
        kinds = [each.kind for each in found.corrections] if found else []
        facts = tag("small", dotted(role, writer.words(lag_words(member.lag, kinds)), writer.words(doubt)))
        cues = dict.fromkeys(each.cue for each in lesson.feedback[index].advice)
        advice = [tag("ul", *(tag("li", writer.words(cue)) for cue in cues))] if cues else []
        words = tag("div", tag("b", name), " ", facts, *advice)
        blocks.append(tag("div", _number(place), words, tag("b", writer.words(mark.text)), class_="dancer"))
    return blocks
