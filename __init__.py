"""Choreoscope: the Blender extension and the Python package. Importing it loads neither Blender nor numpy."""


def register() -> None:
    from . import addon

    addon.register()


def unregister() -> None:
    from . import addon

    addon.unregister()
