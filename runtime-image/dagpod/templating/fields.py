"""Which text of a task is a template, and which language that text is in. It imports no Jinja."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import Any

    Path = tuple[str | int, ...]

TEXT = "text"
VALUE = "value"
"""Text that native templates may turn into any value."""
OBJECT = "object"
"""Text that stands for a JSON object, with native templates or without."""
SQL = "sql"

_CHECKS: dict[str, Any] = {
    "bash": "shell",
    "python": {"args": VALUE},
    "http": {"url": "url", "method": TEXT, "headers": TEXT, "query": TEXT, "body": TEXT, "json": VALUE},
    "sql": {"query": SQL, "parameters": VALUE},
}
_LANGUAGES: dict[str, Any] = {
    **_CHECKS,
    "env": TEXT,
    "container": {"image": TEXT, "command": TEXT, "args": TEXT},
    "email": {
        **dict.fromkeys(("to", "cc", "bcc", "from"), "address"),
        **dict.fromkeys(("subject", "text", "attachments"), TEXT),
        "html": "html",
    },
    "webhook": {"url": "url", "text": TEXT},
    "triggerDag": {"dagName": TEXT, "conf": VALUE, "confFrom": OBJECT, "logicalDate": TEXT, "runId": TEXT},
    "sensor": {
        **_CHECKS,
        "file": {"path": "glob"},
        "time": {"at": TEXT},
        "external": {"dagName": TEXT, "tasks": TEXT, "logicalDate": TEXT},
    },
}
SHELLS = ("sh", "bash", "dash", "ash", "ksh", "zsh")


def is_template(text: str) -> bool:
    return "{{" in text or "{%" in text or "{#" in text


def texts(task: dict[str, Any]) -> Iterator[tuple[Path, str, str]]:
    """The path, text and language of everything in a task or alert that may be a template."""
    script = _container_script(task.get("container") or {})
    for path, text, language in _walk(task, _LANGUAGES, ()):
        yield path, text, "shell" if path == script else language


def pending(task: dict[str, Any], native: bool) -> list[tuple[Path, str, str]]:
    """Those of the `texts` that rendering can change."""
    converted = (OBJECT, VALUE) if native else (OBJECT,)
    return [field for field in texts(task) if is_template(field[1]) or field[2] in converted]


def replaced(value: Any, path: Path, new: object) -> Any:
    """A copy of a JSON value, with `new` at `path`."""
    if not path:
        return new
    copy = value.copy()
    copy[path[0]] = replaced(value[path[0]], path[1:], new)
    return copy


def name_of(path: Path) -> str:
    return "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in path)[1:]


def map_texts(value: Any, change: Callable[[str], object]) -> Any:
    if isinstance(value, dict):
        return {key: map_texts(item, change) for key, item in value.items()}
    if type(value) in (list, tuple, set):
        return type(value)(map_texts(item, change) for item in value)
    return change(value) if isinstance(value, str) else value


def _walk(value: Any, languages: Any, path: Path) -> Iterator[tuple[Path, str, str]]:
    if isinstance(value, str) and isinstance(languages, str):
        yield path, value, languages
    elif isinstance(value, list):
        for index, item in enumerate(value):
            yield from _walk(item, languages, (*path, index))
    elif isinstance(value, dict):
        for key, item in value.items():
            if inner := languages if isinstance(languages, str) else languages.get(key):
                yield from _walk(item, inner, (*path, key))


def _container_script(container: dict[str, Any]) -> Path | None:
    """Where the script is, in a command like `sh -ec SCRIPT`. A bare `-c` goes to the image's own shell."""
    words = [
        (("container", field, index), str(word))
        for field in ("command", "args")
        for index, word in enumerate(container.get(field) or ())
    ]
    in_shell = not container.get("command") and bool(words) and words[0][1] == "-c"
    has_script, previous = False, ""
    for path, word in words:
        if in_shell and word.startswith(("-", "+")):
            has_script = has_script or (word[1:].isalpha() and "c" in word)
        elif not (in_shell and previous.startswith(("-", "+")) and previous.endswith(("o", "O"))):
            if has_script:
                return path
            in_shell = word.rpartition("/")[2] in SHELLS
        previous = word
    return None
