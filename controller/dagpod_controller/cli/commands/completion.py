"""`dagpod completion`."""

import click
from click.shell_completion import get_completion_class

from dagpod_controller.cli.command import command


@command("completion", cluster=False)
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
def completion_command(shell: str) -> None:
    """Print the script that completes commands, options, and the names of Dags, runs and tasks.

    \b
      eval "$(dagpod completion bash)"     # in ~/.bashrc
      eval "$(dagpod completion zsh)"      # in ~/.zshrc
      dagpod completion fish | source      # in ~/.config/fish/config.fish
    """
    completer = get_completion_class(shell)
    assert completer
    click.echo(
        completer(click.get_current_context().find_root().command, {}, "dagpod", "_DAGPOD_COMPLETE").source()
    )
