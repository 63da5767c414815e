"""The page that goes home: one student's latest take of each dance. It holds nothing of a classmate."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from ...compare.result import WELL_SEEN
from ...compare.words.phrase_names import phrase_words
from ...messages import Message
from ...motion.damage import damage_notes
from ...reports.page import Markup, embedded, tag
from ..pictures import Pictures
from ..provenance import results_provenance
from ..results import StudentResult, by_student
from ..verdict import headline, is_marked, is_poorly_tracked, measured_words, why_set_apart
from .progress import progress_chart
from .writer import Writer, dotted

_UNTRACKED = Message(
    "This recording could not be marked, because the camera did not see you well enough. "
    "That says nothing about your dancing."
)
_PICTURE_KEY = Message("In each picture the standard is on the left, and you are on the right.")
_COLOURED_KEY = Message(
    "In each picture the standard is on the left, and you are on the right. Blue is like the standard."
)


class PageVideo(NamedTuple):
    """A student's video, by its file's name. One that is too large for the page has no `content`."""

    name: str
    content: bytes = b""
    poster: bytes = b""


def student_page(
    takes: Sequence[StudentResult],
    language: str,
    pictures: Callable[[StudentResult], Pictures] = Pictures,
    videos: Mapping[str, PageVideo] | None = None,
) -> bytes:
    """Make a student's page from their takes, which are in order of date. `videos` are by the standard's name.

    It is in the student's own language if they have one.
    """
    latest, videos = takes[-1], videos or {}
    writer = Writer(latest.row.language or language)
    dances = sorted(by_student(takes).values(), key=lambda each: -takes.index(each[-1]))
    sections = [_dance(writer, each, pictures(each[-1]), videos.get(each[-1].template.name)) for each in dances]
    above = tag("p", dotted(writer.say("Dance feedback"), latest.row.class_name), class_="faint")
    return writer.page(latest.dancer, [above, tag("h1", latest.dancer)], sections, results_provenance(takes))


def _dance(writer: Writer, takes: Sequence[StudentResult], pictures: Pictures, video: PageVideo | None) -> Markup:
    result = takes[-1]
    comparison, feedback, marking = result.comparison, result.feedback, result.marking
    title = tag("div", tag("h2", writer.standard(result)), tag("p", writer.date(result.row.date), class_="faint"))
    blocks = [tag("header", title, *_badge(writer, result)), *writer.went_well(result), *writer.note(result)]
    if (is_set_apart := why_set_apart(comparison)) and not result.row.grade:
        reason = _UNTRACKED if is_poorly_tracked(comparison) else Message("This recording could not be marked.")
        blocks.append(tag("p", writer.words(reason), class_="warning"))
    blocks += video_block(writer, video) if video else []
    blocks += writer.corrections(pictures, [(each, measured_words(each, marking)) for each in feedback.advice])
    if not is_set_apart and not feedback.advice:
        blocks += [tag("h3", writer.say("To work on")), tag("p", writer.say("Nothing to correct."))]
    blocks += writer.pins(pictures, feedback.pins)
    if feedback.pins or not all(map(pictures.is_from_above, feedback.advice)):
        blocks.append(
            tag("p", writer.words(_COLOURED_KEY if pictures.are_coloured else _PICTURE_KEY), class_="faint key")
        )
    scores = [(phrase_words(each.name), each.score) for each in comparison.phrase_marks if each.score is not None]
    if not is_set_apart and len(scores) > 1:
        bars = [(name, score, "", bool(marking.mark(score).passed)) for name, score in scores]
        blocks += writer.bars(Message("Phrase by phrase"), bars)
    return tag("section", *blocks, *progress_chart(writer, takes, marking), writer.small_print(_cautions(result)))


def _badge(writer: Writer, result: StudentResult) -> list[Markup]:
    if not (mark := headline(result.comparison, result.row.grade, result.marking)):
        return []
    if result.row.grade:
        return [writer.badge(mark, Message("teacher's grade"), True)]
    measured = result.marking.mark(result.comparison.score)
    about = Message("{number} out of 100", number=measured.number) if measured.band else Message("out of 100")
    return [writer.badge(measured.band or mark, about if measured.number else "", bool(measured.passed))]


def video_block(writer: Writer, video: PageVideo) -> list[Markup]:
    """Show a video, or name its file where it is too large for the page."""
    if video.content:
        poster, source = embedded(video.poster, "image/jpeg"), embedded(video.content, "video/mp4")
        shown = tag("video", controls="", playsinline="", preload="metadata", poster=poster, src=source)
    else:
        shown = tag("p", writer.say("It comes as a file of its own: {file}", file=video.name))
    return [tag("div", tag("h3", writer.say("Your video")), shown, class_="video")]


def _cautions(result: StudentResult) -> list[str]:
    """List what a student should know before trusting the result."""
    comparison, bodies = result.comparison, result.take.bodies
    cautions = damage_notes(comparison.notes)
    if comparison.seen < WELL_SEEN:
        cautions.append(Message("Part of the body could not be seen for much of this recording."))
    if comparison.mirrored and is_marked(comparison):
        cautions.append(Message("Danced with the other side, and scored as its mirror image."))
    if bodies > 1:
        cautions += [Message("{count} people in view", count=bodies), *result.others_seen]
    return cautions
