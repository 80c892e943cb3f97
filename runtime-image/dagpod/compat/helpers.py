"""The small functions of `airflow.utils` that DAG files and providers use."""

from __future__ import annotations

import hashlib
import json
import os
import pkgutil
import re
import signal
from collections.abc import Callable, Iterable, Iterator, Mapping, MutableMapping, Sequence
from contextlib import contextmanager
from datetime import datetime, timedelta, timezone
from functools import cache, cached_property, partial
from getpass import getuser
from inspect import iscoroutinefunction as is_async_callable
from pkgutil import resolve_name as import_string
from tempfile import TemporaryDirectory
from types import ModuleType
from typing import Any, Literal, ParamSpec, Protocol, TypedDict, TypeGuard, runtime_checkable

from dagpod import masking, xcom
from dagpod.context import arguments_for
from dagpod.sdk.exceptions import AirflowTaskTimeout
from dagpod.sdk.params import ArgNotSet

__all__ = [
    "Literal",
    "ParamSpec",
    "Protocol",
    "TemporaryDirectory",
    "TypeGuard",
    "TypedDict",
    "cache",
    "cached_property",
    "getuser",
    "import_string",
    "is_async_callable",
    "md5",
    "runtime_checkable",
]

md5 = partial(hashlib.md5, usedforsecurity=False)


def days_ago(n: int, hour: int = 0, minute: int = 0, second: int = 0, microsecond: int = 0) -> datetime:
    today = datetime.now(timezone.utc).replace(
        hour=hour, minute=minute, second=second, microsecond=microsecond
    )
    return today - timedelta(days=n)


def is_arg_set(value: object) -> bool:
    return not isinstance(value, ArgNotSet)


def exactly_one(*values: object) -> bool:
    return sum(map(bool, values)) == 1


def at_most_one(*values: object) -> bool:
    return sum(bool(value) and is_arg_set(value) for value in values) <= 1


def is_container(value: object) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str)


def prune_dict(val: Any, mode: str = "strict") -> Any:
    """Drops None at any depth, or with the mode `truthy` all false values. What is left empty goes too."""

    def kept(pairs: Iterable[tuple[Any, Any]]) -> Iterator[tuple[Any, Any]]:
        for key, value in pairs:
            pruned = prune_dict(value, mode)
            if pruned if mode == "truthy" else pruned is not None:
                yield key, pruned

    if isinstance(val, dict):
        return dict(kept(val.items()))
    return [value for _, value in kept(enumerate(val))] if isinstance(val, list) else val


def merge_dicts(dict1: Mapping[Any, Any], dict2: Mapping[Any, Any]) -> dict[Any, Any]:
    nested = {
        key for key in dict1.keys() & dict2.keys() if all(isinstance(d[key], dict) for d in (dict1, dict2))
    }
    return {**dict1, **dict2, **{key: merge_dicts(dict1[key], dict2[key]) for key in nested}}


def chunks(items: Sequence[Any], chunk_size: int) -> Iterator[Sequence[Any]]:
    return (items[start : start + chunk_size] for start in range(0, len(items), chunk_size))


def convert_camel_to_snake(camel_str: str) -> str:
    return re.sub(r"(?!^)([A-Z]+)", r"_\1", camel_str).lower()


def to_boolean(text: str | None) -> bool:
    return (text or "").strip().lower() in ("on", "t", "true", "y", "yes", "1")


def validate_key(k: str, max_length: int = 250) -> None:
    if not re.fullmatch(rf"[\w.-]{{1,{max_length}}}", k):
        raise ValueError(f"{k!r} must be at most {max_length} letters, digits, '_', '.' and '-'")


def is_valid_dotpath(path: object) -> bool:
    return isinstance(path, str) and all(part.isidentifier() for part in path.split("."))


def qualname(value: Any) -> str:
    named = value if hasattr(value, "__qualname__") else type(value)
    return f"{named.__module__}.{named.__qualname__}".removeprefix("builtins.")


def iter_namespace(package: ModuleType) -> Iterator[pkgutil.ModuleInfo]:
    return pkgutil.iter_modules(package.__path__, f"{package.__name__}.")


def determine_kwargs(
    func: Callable[..., Any], args: Sequence[Any], kwargs: Mapping[str, Any]
) -> dict[str, Any]:
    return arguments_for(func, {}, kwargs, len(args))


def make_kwargs_callable(func: Callable[..., Any]) -> Callable[..., Any]:
    return lambda *args, **kwargs: func(*args, **determine_kwargs(func, args, kwargs))


def context_merge(context: MutableMapping[str, Any], *more: Any, **named: Any) -> None:
    context.update(*more, **named)


def context_to_airflow_vars(context: object, in_env_var_format: bool = False) -> dict[str, str]:
    found = {name: value for name, value in os.environ.items() if name.startswith("AIRFLOW_CTX_")}
    return found if in_env_var_format else {name.lower().replace("_", ".", 2): found[name] for name in found}


AIRFLOW_VAR_NAME_FORMAT_MAPPING = {
    f"AIRFLOW_CONTEXT_{name}": {
        "default": f"airflow.ctx.{name.lower()}",
        "env_var_format": f"AIRFLOW_CTX_{name}",
    }
    for name in (
        "DAG_ID",
        "TASK_ID",
        "LOGICAL_DATE",
        "EXECUTION_DATE",
        "TRY_NUMBER",
        "DAG_RUN_ID",
        "DAG_OWNER",
        "DAG_EMAIL",
    )
}


@contextmanager
def patch_environ(new_env_variables: Mapping[str, str]) -> Iterator[None]:
    before = {name: os.environ.get(name) for name in new_env_variables}
    os.environ.update(new_env_variables)
    try:
        yield
    finally:
        for name, value in before.items():
            if value is None:
                os.environ.pop(name, None)
            else:
                os.environ[name] = value


@contextmanager
def timeout(seconds: float = 1, error_message: str = "Timeout") -> Iterator[None]:
    def expire(*_: object) -> None:
        raise AirflowTaskTimeout(error_message)

    before = signal.signal(signal.SIGALRM, expire)
    signal.setitimer(signal.ITIMER_REAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, before)


def mask_secret(secret: Any, name: str | None = None) -> None:
    masking.add_sensitive(secret, sensitive=name is None or masking.is_sensitive(name))


def redact(value: Any, name: str | None = None, max_depth: int | None = None) -> Any:
    from dagpod.templating.fields import map_texts

    return "***" if name and masking.is_sensitive(name) else map_texts(value, masking.redact)


class XComEncoder(json.JSONEncoder):
    def encode(self, o: Any) -> str:
        return xcom.encode(o).decode()


class XComDecoder(json.JSONDecoder):
    def decode(self, s: str, *args: Any, **kwargs: Any) -> Any:
        return xcom.decode(s.encode())
