"""kubectl's flags, which mean the same before and after the subcommand."""

from collections.abc import Iterator, Sequence

import click


class Flags:
    """One for the whole invocation: the group's options and the subcommand's both write to it."""

    namespace: str | None = None
    all_namespaces: bool = False
    context: str | None = None
    kubeconfig: str | None = None
    output: str | None = None


def current_flags() -> Flags:
    return click.get_current_context().ensure_object(Flags)


def _remember(ctx: click.Context, option: click.Parameter, value: str | bool | None) -> None:
    if value and option.name:
        # kubectl also takes `-o=json`.
        setattr(
            ctx.ensure_object(Flags),
            option.name,
            value.removeprefix("=") if isinstance(value, str) else value,
        )


def shared_options(*, cluster: bool, all_namespaces: bool, formats: Sequence[str]) -> Iterator[click.Option]:
    """Every command takes the cluster's flags, so that an alias can carry them, but may hide them."""

    def option(*names: str, shown: bool, help: str, metavar: str | None = None) -> click.Option:
        return click.Option(
            names,
            help=help,
            metavar=metavar,
            is_flag=metavar is None,
            hidden=not shown,
            expose_value=False,
            callback=_remember,
            shell_complete=(lambda ctx, _, start: [name for name in formats if name.startswith(start)])
            if "-o" in names
            else None,
        )

    yield option(
        "-n", "--namespace", shown=cluster, metavar="NAME", help="The namespace. Default: the context's."
    )
    yield option("-A", "--all-namespaces", shown=all_namespaces, help="Look in every namespace.")
    yield option("--context", shown=cluster, metavar="NAME", help="The kubeconfig context.")
    yield option(
        "--kubeconfig", shown=cluster, metavar="FILE", help="Default: $KUBECONFIG or ~/.kube/config."
    )
    yield option(
        "-o",
        "--output",
        shown=bool(formats),
        metavar="|".join(formats) or "FORMAT",
        help="The form of the output.",
    )
