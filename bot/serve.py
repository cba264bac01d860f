"""`kb serve`, which imports only the bot that was asked for."""

import click

from kb.cli.main import LazyGroup


@click.group(
    "serve",
    cls=LazyGroup,
    targets={"github": "bot.github.command:command", "discord": "bot.discord.command:command"},
)
def command() -> None:
    """Run a bot that answers on GitHub or Discord.

    \b
    Example:
      kb serve github --dry-run
    """
