"""What is wrong with a DAG file, and where. Findings are collected, so that one does not hide the next."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType
from typing import Literal, NamedTuple

Severity = Literal["error", "warning"]


class Place(NamedTuple):
    file: str
    line: int | None


class Finding(NamedTuple):
    place: Place
    severity: Severity
    message: str


class Reading:
    """The import of one DAG file."""

    def __init__(self, root: str, file: str, lenient: bool = False) -> None:
        self.root = os.path.join(root, "")
        self.file = file
        self.lenient = lenient
        """Whether a variable or a connection that has no value gets a stand-in."""
        self.volatile = False
        """Whether the DAGs may hold values that are secret or soon stale, like variables read at import."""
        self.literals: set[str] = set()
        """The strings that are written out in the code, and so are the same wherever it is imported."""
        self.findings: list[Finding] = []

    def owns(self, file: str) -> bool:
        """Whether `file` is the user's code, and not a library's."""
        return file.startswith(self.root) and "site-packages" not in file[len(self.root) :]


current: Reading | None = None


@contextmanager
def collecting(reading: Reading) -> Iterator[None]:
    global current
    current = reading
    try:
        yield
    finally:
        current = None


def caller() -> Place:
    """The innermost line of the user's code that is running. An operator's own constructor is passed over."""
    if current is None:
        return Place("", None)
    frame: FrameType | None = sys._getframe(1)
    while frame is not None:
        if current.owns(frame.f_code.co_filename) and frame.f_code.co_name != "__init__":
            return Place(frame.f_code.co_filename, frame.f_lineno)
        frame = frame.f_back
    return Place(current.file, None)


def refuse(message: str, place: Place | None = None) -> None:
    """Keeps the file from being applied. Where no file is being read, there is no list to join: it raises."""
    if current is None:
        raise ValueError(message)
    current.findings.append(Finding(place or caller(), "error", message))


def warn(message: str, place: Place | None = None) -> None:
    if current is not None:
        current.findings.append(Finding(place or caller(), "warning", message))


def unknown_argument(owner: str, name: str, known: list[str]) -> str:
    from difflib import get_close_matches

    close = get_close_matches(name, known, n=1, cutoff=0.75)
    return f"{owner} takes no argument `{name}`: " + (f"did you mean `{close[0]}`?" if close else "remove it")
