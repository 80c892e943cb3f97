"""How the client fails, besides the ClusterErrors that it passes on."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches

from pydantic import ValidationError

from dagpod_controller.cluster.interface import ClusterError, Unavailable


class ClientError(ClusterError):
    """What was asked for makes no sense. The text says why."""


class HistoryUnavailable(Unavailable):
    """The controller's reader cannot be reached, so neither can logs, XComs or archived runs."""


def suggestion(wanted: str, known: Iterable[str]) -> str:
    """The end of a message about a name that does not exist."""
    nearest = get_close_matches(wanted, list(known), n=1)
    return f": did you mean {nearest[0]!r}?" if nearest else ""


@contextmanager
def refusing_invalid() -> Iterator[None]:
    """Turns a model's refusal of what the user gave into a ClientError."""
    try:
        yield
    except ValidationError as error:
        problem = error.errors()[0]
        place = ".".join(map(str, problem["loc"]))
        raise ClientError(f"{place}: {problem['msg'].removeprefix('Value error, ')}") from None
