"""Everything that touches Blender."""

import atexit

_commands: list[object] = []


def _run_command(arguments: list[str]) -> int:
    """Run `blender -c choreoscope` in a process of its own, so that PyTorch's libraries never meet Blender's."""
    from .ui.framework.preferences import worker_python
    from .worker import launch

    return launch(arguments, worker_python()).wait()


def register() -> None:
    """Add the sidebar and the command to Blender."""
    import bpy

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
