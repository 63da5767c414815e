from .output import Commands


def add_commands(commands: Commands) -> None:
    pass
