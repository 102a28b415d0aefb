"""Options that follow from what a command does, so that none can forget them."""

import click

_READ_A_PAST_STATE = {"mine", "export", "publish", "papers", "query", "describe", "table"}


def _remember(ctx: click.Context, option: click.Parameter, value: object) -> None:
    ctx.meta[str(option.name)] = value


def add_to(command: click.Command, name: str) -> None:
    taken = {parameter.name for parameter in command.params}
    if "force" not in taken and name != "init" and any(map(_is_output, command.params)):
        _add(command, "--force", "Overwrite files that exist.", is_flag=True)
    if "as_of" not in taken and name in _READ_A_PAST_STATE:
        _add(command, "--as-of", "Use the study as it was at a tag or change.", metavar="TAG")
    for each in command.commands.values() if isinstance(command, click.Group) else ():
        add_to(each, "")


def _is_output(parameter: click.Parameter) -> bool:
    """One path that need not exist. Several are inputs, of which each missing one is reported."""
    path = parameter.type
    return isinstance(path, click.Path) and not path.exists and parameter.nargs == 1


def _add(
    command: click.Command, flag: str, help: str, is_flag: bool = False, metavar: str | None = None
) -> None:
    click.option(
        flag, help=help, is_flag=is_flag, metavar=metavar, expose_value=False, callback=_remember
    )(command)
