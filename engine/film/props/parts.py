"""The meshes that make up a prop, and the parts of its path that they follow."""

from typing import NamedTuple

from ...props import PropPath
from . import dragon, lion, poles
from .shapes import Shape


class Part(NamedTuple):
    """A mesh at an adult's size. A body lies along all of its track's links, and any other is fixed to one."""

    track: str
    link: int
    shape: Shape


def prop_parts(prop: str, path: PropPath) -> list[Part]:
    """Model one of `PROPS` to fit its path. Any other has no parts."""
    parts = []
    if prop in ("pole", "dragon"):
        pole = poles.staff() if prop == "pole" else poles.dragon_pole()
        parts += [Part("grip", link, pole) for link in range(path.tracks["grip"].places.shape[1])]
    if prop in ("lion", "dragon"):
        model, links = (lion if prop == "lion" else dragon), path.tracks["body"].places.shape[1] - 1
        parts += [Part("head", 0, model.head()), Part("body", 0, model.body(links * path.link))]
    return parts
