"""A command with subcommands that also takes files: `dileo keywords FILE` and `... accept`."""

import click


class DefaultGroup(click.Group):
    """Runs its first subcommand when the arguments name none."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if not args or args[0] not in (*self.commands, *ctx.help_option_names):
            args = [next(iter(self.commands)), *args]
        return super().parse_args(ctx, args)

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        next(iter(self.commands.values())).format_options(ctx, formatter)
        self.format_commands(ctx, formatter)
