"""Everything that touches Blender."""

import atexit

_commands: list[object] = []


def _run_command(arguments: list[str]) -> int:
    """`blender -c choreoscope`. It runs beside Blender and not in it, so that PyTorch's libraries never meet its."""
    from .ui.preferences import worker_python
    from .worker import launch

    return launch(arguments, worker_python()).wait()


def register() -> None:
    import bpy

    from . import ui

    ui.register()
    _commands.append(bpy.utils.register_cli_command("choreoscope", _run_command))
    if not bpy.app.binary_path:
        atexit.register(unregister)  # The bpy wheel can hang at exit while classes are still registered.


def unregister() -> None:
    import bpy

    from . import ui

    atexit.unregister(unregister)
    bpy.utils.unregister_cli_command(_commands.pop())
    ui.unregister()
