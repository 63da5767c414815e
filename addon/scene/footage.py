"""Chooses whose footage plays on stage, and finds it."""

from dataclasses import dataclass
from pathlib import Path

import bpy

from ...engine.film.proxy import Proxy
from .figure import Figure, figures
from .staging import Staging

MOST_BESIDE = 3
"""With more figures on stage than this, only the standard and the selected take have their footage shown."""


@dataclass(frozen=True, eq=False)
class Screen:
    """A figure's footage, ready to play."""

    figure: Figure
    proxy: Proxy
    path: Path

    @property
    def aspect(self) -> float:
        return self.proxy.size[0] / self.proxy.size[1]


def spare_folder() -> Path:
    """Return the folder for proxies that cannot lie beside their videos. Blender empties it when it quits."""
    return Path(bpy.app.tempdir)


def has_footage(figure: Figure) -> bool:
    """Say whether a figure's take was tracked in a video. This unpacks nothing, so a panel may call it."""
    return bool(figure.summary("take").get("video"))


def _screen(figure: Figure) -> Screen | None:
    footage = figure.take().footage if has_footage(figure) else None
    proxy = footage and Proxy(footage, spare_folder())
    return Screen(figure, proxy, path) if proxy and (path := proxy.find()) else None


def screens_for(shown: list[Figure], staging: Staging) -> dict[Figure, Screen | None]:
    """Find the footage to show among some figures. None stands for footage that cannot be played."""
    filmed = [figure for figure in shown if staging.footage and has_footage(figure)]
    if len(shown) > MOST_BESIDE:
        filmed = [figure for figure in filmed if figure.is_standard or figure.uid == staging.active]
    return {figure: _screen(figure) for figure in filmed}


def unprepared(scene: bpy.types.Scene) -> list[Figure]:
    """List the figures whose footage cannot be played until the worker has made its proxy."""
    return [figure for figure in figures(scene) if has_footage(figure) and not _screen(figure)]
