"""Retry policies: rules that say, by the exception, whether and when a failed task is tried again."""

from __future__ import annotations

import pkgutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import timedelta
from enum import Enum
from typing import Any

from dagpod.sdk import findings
from dagpod.sdk.values import listed


class RetryAction(Enum):
    RETRY = "retry"
    FAIL = "fail"
    DEFAULT = "default"
    RESCHEDULE = "reschedule"


@dataclass(frozen=True)
class RetryDecision:
    action: RetryAction = RetryAction.DEFAULT
    retry_delay: timedelta | None = None
    reason: str | None = None

    @classmethod
    def fail(cls, reason: str | None = None) -> RetryDecision:
        return cls(RetryAction.FAIL, reason=reason)

    @classmethod
    def retry(cls, delay: timedelta | None = None, reason: str | None = None) -> RetryDecision:
        return cls(RetryAction.RETRY, delay, reason)

    @classmethod
    def default(cls) -> RetryDecision:
        return cls()


class RetryPolicy:
    def evaluate(
        self,
        exception: BaseException,
        try_number: int,
        max_tries: int,
        context: Mapping[str, Any] | None = None,
    ) -> RetryDecision:
        raise NotImplementedError


@dataclass
class RetryRule:
    exception: Any
    """A class, its dotted path, or a list of these."""
    action: RetryAction = RetryAction.RETRY
    retry_delay: timedelta | None = None
    reason: str | None = None
    match_subclasses: bool = True
    max_reschedules: int | None = None
    reschedule_timeout: timedelta | None = None

    def __post_init__(self) -> None:
        if self.action is RetryAction.RESCHEDULE:
            findings.warn("RetryAction.RESCHEDULE uses up one of the task's retries: allow enough of them")

    def matches(self, error: BaseException) -> bool:
        for kind in listed(self.exception):
            try:
                resolved = pkgutil.resolve_name(kind) if isinstance(kind, str) else kind
            except ImportError:
                continue  # A package that is not installed has raised nothing.
            if isinstance(error, resolved) if self.match_subclasses else type(error) is resolved:
                return True
        return False


@dataclass
class ExceptionRetryPolicy(RetryPolicy):
    """The first rule that matches decides."""

    rules: Sequence[RetryRule]
    default: RetryAction = RetryAction.DEFAULT

    def evaluate(
        self,
        exception: BaseException,
        try_number: int,
        max_tries: int,
        context: Mapping[str, Any] | None = None,
    ) -> RetryDecision:
        rule = next((rule for rule in self.rules if rule.matches(exception)), None)
        return (
            RetryDecision(rule.action, rule.retry_delay, rule.reason) if rule else RetryDecision(self.default)
        )


@dataclass
class ChainRetryPolicy(RetryPolicy):
    """The first policy that has an opinion decides."""

    policies: Sequence[RetryPolicy]

    def evaluate(
        self,
        exception: BaseException,
        try_number: int,
        max_tries: int,
        context: Mapping[str, Any] | None = None,
    ) -> RetryDecision:
        decisions = (policy.evaluate(exception, try_number, max_tries, context) for policy in self.policies)
        return next((each for each in decisions if each.action is not RetryAction.DEFAULT), RetryDecision())
