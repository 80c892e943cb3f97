"""Which of a file's values can be written into its Dag. A pod finds the others in the file."""

from __future__ import annotations

from typing import Any

from dagpod.sdk import findings
from dagpod.sdk.params import ParamsDict
from dagpod.sdk.rendering import texts_in
from dagpod.sdk.values import Json, is_json


def is_volatile() -> bool:
    return findings.current is not None and findings.current.volatile


def is_literal(value: Any) -> bool:
    """Whether all text in `value` is written out in the code, and so holds no secret and no local path."""
    return findings.current is not None and findings.current.literals.issuperset(texts_in(value))


def json_params(params: ParamsDict) -> Json:
    fitting = {name: value for name, value in params.dump().items() if is_json(value) or type(value) is float}
    return {name: value for name, value in fitting.items() if not is_volatile() or is_literal(value)}
