"""The build backend: setuptools, once the pose models have been fetched."""

from collections.abc import Callable
from typing import Any

from setuptools import build_meta

from pose_models import fetch_models


def _with_models(hook: Callable[..., str]) -> Callable[..., str]:
    def build(*args: Any, **options: Any) -> str:
        fetch_models()
        return hook(*args, **options)

    return build


build_wheel = _with_models(build_meta.build_wheel)
build_sdist = _with_models(build_meta.build_sdist)
build_editable = _with_models(build_meta.build_editable)


def get_requires_for_build_editable(config_settings: object = None) -> list[str]:
    """Need nothing more. setuptools would write metadata into the checkout to find that out, so two could not run."""
    return []


def __getattr__(hook: str) -> Any:
    return getattr(build_meta, hook)
