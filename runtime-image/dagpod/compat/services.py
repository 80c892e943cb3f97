"""What providers expect of Airflow around their operators: links, lineage, statistics and base classes."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping
from types import SimpleNamespace
from typing import Any

from dagpod import attempt, xcom
from dagpod.sdk import providers
from dagpod.sdk.operator import BaseOperator, Context

NEW_SESSION = None
MAX_XCOM_SIZE = xcom.LIMIT_BYTES


class BaseOperatorLink:
    """A button on Airflow's page of a task. Its address stays among the task's XComs."""


class PriorityWeightStrategy:
    """The base of a custom `weight_rule`, which `validate` says has no effect."""


def _discard(*args: Any, **kwargs: Any) -> None:
    """Neither lineage nor StatsD has a receiver here."""


class _Discarding:
    def __getattr__(self, name: str) -> Callable[..., None]:
        return _discard


class NoOpCollector(_Discarding):
    collected_assets = SimpleNamespace(inputs=[], outputs=[], extra=[])


Stats = _Discarding()


def get_hook_lineage_collector() -> NoOpCollector:
    return NoOpCollector()


class ProvidersManager:
    """Providers ask it for their own version, and for the hooks of connection types."""

    @property
    def providers(self) -> dict[str, SimpleNamespace]:
        return providers.installed()

    @property
    def hooks(self) -> dict[str, SimpleNamespace]:
        return {
            entry["connection-type"]: SimpleNamespace(
                package_name=name, hook_class_name=entry.get("hook-class-name")
            )
            for name, provider in self.providers.items()
            for entry in provider.data.get("connection-types", [])
        }


def get_parsing_context() -> SimpleNamespace:
    """In a pod, the DAG and the task that it runs, so that a factory can make just that one."""
    running = attempt.active()
    return SimpleNamespace(
        dag_id=running and running.assignment["dag"]["dagId"],
        task_id=running and running.assignment["taskId"],
    )


class BaseAsyncOperator(BaseOperator):
    async def aexecute(self, context: Context) -> Any:
        raise NotImplementedError(f"{self.task_type} has no `aexecute` method")

    def execute(self, context: Context) -> Any:
        import asyncio

        return asyncio.run(self.aexecute(context))


class DecoratedOperator(BaseOperator):
    """The base of a provider's `@task` variant. It comes first among the bases, before the real operator."""

    template_fields: Collection[str] = ("op_args", "op_kwargs")

    def __init__(
        self,
        *,
        python_callable: Callable[..., Any],
        op_args: Any = None,
        op_kwargs: Mapping[str, Any] | None = None,
        kwargs_to_upstream: Mapping[str, Any] | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(**(kwargs_to_upstream or {}), **kwargs)
        self.python_callable = python_callable
        self.op_args = op_args or ()
        self.op_kwargs = op_kwargs or {}

    def get_python_source(self) -> str:
        from dagpod.sdk.operators.virtualenv import source_of

        return source_of(self.python_callable)


class ExternalDagFailedError(Exception):
    pass


class ExternalTaskFailedError(ExternalDagFailedError):
    pass


class ExternalTaskGroupFailedError(ExternalDagFailedError):
    pass


class DuplicateStateError(Exception):
    pass
