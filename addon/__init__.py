"""Everything that touches Blender."""

import atexit

_commands: list[object] = []


def _run_command(arguments: list[str]) -> int:
    """Run `blender -c choreoscope` in a process of its own, so that PyTorch's libraries never meet Blender's."""
    from .ui.framework.preferences import worker_python
    from .worker import launch

    return launch(arguments, worker_python()).wait()


def _require_supported(blender: tuple[int, ...], locale: str) -> None:
    """Raise an error for Blender to show, translated here because our catalogues are not registered yet."""
    from ..engine.errors import Refusal
    from ..engine.messages import ENGLISH, translate
    from .compatibility import require_supported_blender, require_supported_macos
    from .language import LOCALES

    try:
        require_supported_blender(blender)
        require_supported_macos()
    except Refusal as refusal:
        language = next((name for name, locales in LOCALES.items() if locale in locales), ENGLISH)
        raise RuntimeError(translate(refusal.message, language)) from None


def register() -> None:
    """Add the sidebar and the command to Blender."""
    import bpy

    _require_supported(bpy.app.version, bpy.app.translations.locale)
    from . import ui

    ui.register()
    _commands.append(bpy.utils.register_cli_command("choreoscope", _run_command))
    if not bpy.app.binary_path:
        atexit.register(unregister)  # The bpy wheel can hang at exit while classes are still registered.


def unregister() -> None:
    """Remove the sidebar and the command."""
    import bpy

    from . import ui

    atexit.unregister(unregister)
    bpy.utils.unregister_cli_command(_commands.pop())
    ui.unregister()
