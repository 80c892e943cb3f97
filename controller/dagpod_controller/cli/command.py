"""What all subcommands share: kubectl's flags, an event loop, and errors of one line."""

from collections.abc import Callable, Coroutine, Sequence
from typing import Any

import click

from dagpod_controller.cli.flags import current_flags, shared_options
from dagpod_controller.cluster.interface import ClusterError, NotFound, Unavailable

DATA = ("json", "yaml")
RESOURCE = (*DATA, "name")
TABLE = (*RESOURCE, "wide")

_NO_SUCH_KIND = ("404 page not found", "the server could not find the requested resource")


class Command(click.Command):
    """Its function may be a coroutine."""

    def __init__(
        self,
        *args: Any,
        cluster: bool = True,
        all_namespaces: bool = False,
        formats: Sequence[str] = (),
        **kwargs: Any,
    ) -> None:
        super().__init__(*args, **kwargs)
        self.params += shared_options(cluster=cluster, all_namespaces=all_namespaces, formats=formats)
        self._all_namespaces = all_namespaces
        self._formats = formats

    def invoke(self, ctx: click.Context) -> None:
        flags = current_flags()
        if flags.output and flags.output not in self._formats:
            choices = f"one of {', '.join(self._formats)}" if self._formats else "no -o"
            ctx.fail(f"{self.name} cannot print {flags.output!r}: it takes {choices}")
        if flags.all_namespaces and not self._all_namespaces:
            ctx.fail(f"{self.name} works in one namespace, so it takes no -A")
        try:
            if isinstance(work := super().invoke(ctx), Coroutine):
                import asyncio

                asyncio.run(work)
        except BrokenPipeError:
            raise
        except (ClusterError, OSError) as error:
            raise click.ClickException(_explained(error)) from None


def _explained(error: Exception) -> str:
    if isinstance(error, NotFound) and str(error) in _NO_SUCH_KIND:
        return "the cluster does not know dagpod's resources: install the chart, or try `dagpod standalone`"
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}"
    return f"{error}; `dagpod doctor` may say why" if isinstance(error, Unavailable) else str(error)


def command(name: str, **options: Any) -> Callable[[Callable[..., Any]], click.Command]:
    return click.command(name, cls=Command, **options)


class Group(click.Group):
    """A command that has subcommands of its own."""

    command_class = Command

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.params += shared_options(cluster=True, all_namespaces=False, formats=TABLE)
