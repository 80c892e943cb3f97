"""TaskFlow: `@task`, its variants, `@setup`, `@teardown` and `@asset`."""

from __future__ import annotations

import functools
import inspect
import re
from collections.abc import Callable, Mapping
from importlib import import_module
from typing import TYPE_CHECKING, Any, Generic, TypeVar, overload

from dagpod.sdk import findings, scope
from dagpod.sdk.assets import Asset
from dagpod.sdk.expansion import Expansion
from dagpod.sdk.mapping import MappedOperator
from dagpod.sdk.operator import BaseOperator, Context
from dagpod.sdk.xcom_arg import XComArg, references_in

if TYPE_CHECKING:
    from dagpod.sdk.dags import DAG

Function = TypeVar("Function", bound=Callable[..., Any])

_DICT_ANNOTATION = re.compile(r"(<class ')?((typing|collections\.abc|t)\.)?(dict|Dict|Mapping)\b(\[.*\]|'>)?")


def _returns_dict(function: Callable[..., Any]) -> bool:
    """Annotations are read as text, since their names may exist only for a type checker."""
    annotation = getattr(function, "__annotations__", {}).get("return")
    if isinstance(annotation, type) and issubclass(annotation, Mapping):
        return True
    return (
        _DICT_ANNOTATION.fullmatch(str(annotation)) is not None and "|" not in str(annotation).split("]")[-1]
    )


class TaskFunction(Generic[Function]):
    """A function under `@task`. A call adds a task to the DAG, and gives the result that it will have."""

    def __init__(
        self,
        function: Function,
        operator_class: type[BaseOperator],
        settings: dict[str, Any],
        fixed: dict[str, Any] | None = None,
    ) -> None:
        functools.update_wrapper(self, function)
        self.function = function
        self.operator_class = operator_class
        self.kwargs = settings
        self._fixed = fixed or {}

    def override(self, **settings: Any) -> TaskFunction[Function]:
        return TaskFunction(self.function, self.operator_class, self.kwargs | settings, self._fixed)

    def partial(self, **fixed: Any) -> TaskFunction[Function]:
        return TaskFunction(self.function, self.operator_class, self.kwargs, self._fixed | fixed)

    def __call__(self, *args: Any, **kwargs: Any) -> XComArg:
        kwargs = self._fixed | kwargs
        self._check(args, kwargs)
        return self._add(lambda settings: self.operator_class(op_args=args, op_kwargs=kwargs, **settings))

    def expand(self, **lists: Any) -> XComArg:
        """Runs once for each combination of the lists' items."""
        self._check((), self._fixed | lists)
        return self._expand(Expansion(lists))

    def expand_kwargs(self, kwargs: Any, *, strict: bool = True) -> XComArg:
        """Runs once for each dict of arguments in the list."""
        return self._expand(Expansion.of_mappings(kwargs))

    def _expand(self, expansion: Expansion) -> XComArg:
        def arguments(values: Mapping[str, Any]) -> dict[str, Any]:
            return {"op_kwargs": {**self._fixed, **values}}

        result = self._add(
            lambda settings: MappedOperator.of(self.operator_class, settings, expansion, arguments)
        )
        result.set_upstream(references_in(self._fixed))
        return result

    def _check(self, args: tuple[Any, ...], kwargs: Mapping[str, Any]) -> None:
        try:
            inspect.signature(self.function).bind_partial(*args, **kwargs)
        except TypeError as error:
            findings.refuse(
                f"the call of the task {self.function.__name__!r} does not fit its function: {error}"
            )

    def _add(self, construct: Callable[[dict[str, Any]], BaseOperator]) -> XComArg:
        settings = {"python_callable": self.function, **self.kwargs}
        role = settings.pop("role", None)
        fails_run = settings.pop("on_failure_fail_dagrun", None)
        if settings.get("multiple_outputs") is None:
            settings["multiple_outputs"] = _returns_dict(self.function)
        settings["task_id"] = get_unique_task_id(
            settings.get("task_id") or self.function.__name__, settings.get("dag"), settings.get("task_group")
        )
        operator = construct(settings)
        operator.doc_md = operator.doc_md or operator.doc or inspect.getdoc(self.function)
        if role == "setup":
            operator.as_setup()
        elif role == "teardown":
            operator.as_teardown(on_failure_fail_dagrun=fails_run)
        return operator.output


def get_unique_task_id(task_id: str, dag: DAG | None = None, task_group: Any = None) -> str:
    dag = dag or (task_group.dag if task_group else scope.current_dag())
    return dag.unused_id(task_id, task_group or scope.current_group(dag)) if dag else task_id


def task_decorator_factory(
    python_callable: Any = None, *, decorated_operator_class: type[BaseOperator], **settings: Any
) -> Any:
    """A decorator that works both bare and with arguments."""
    if python_callable is None:
        return lambda function: TaskFunction(function, decorated_operator_class, settings)
    if not callable(python_callable):
        raise TypeError(f"@task takes its settings by name, as in @task(task_id={python_callable!r})")
    return TaskFunction(python_callable, decorated_operator_class, settings)


class _Variant:
    """`@task` or one of its attributes. The operator is imported when first used."""

    def __init__(self, module: str, operator: str) -> None:
        self._module = module
        self._operator = operator

    @overload
    def __call__(self, python_callable: Function, /) -> TaskFunction[Function]: ...
    @overload
    def __call__(self, /, **settings: Any) -> Callable[[Function], TaskFunction[Function]]: ...
    def __call__(self, /, python_callable: Any = None, **settings: Any) -> Any:
        operator = getattr(import_module(f"dagpod.sdk.operators.{self._module}"), self._operator)
        return task_decorator_factory(python_callable, decorated_operator_class=operator, **settings)


class _Task(_Variant):
    """Makes a function into a task. Its settings are those of `BaseOperator`."""

    python = _Variant("python", "PythonOperator")
    branch = _Variant("python", "BranchPythonOperator")
    short_circuit = _Variant("python", "ShortCircuitOperator")
    sensor = _Variant("python", "PythonSensor")
    bash = _Variant("bash", "BashFunctionOperator")
    virtualenv = _Variant("virtualenv", "PythonVirtualenvOperator")
    external_python = _Variant("virtualenv", "ExternalPythonOperator")
    branch_virtualenv = _Variant("virtualenv", "BranchPythonVirtualenvOperator")
    branch_external_python = _Variant("virtualenv", "BranchExternalPythonOperator")

    def skip_if(
        self, condition: Callable[[Context], bool], skip_message: str | None = None
    ) -> Callable[[TaskFunction[Function]], TaskFunction[Function]]:
        """Skips the task under this decorator when `condition` holds for the context."""

        def decorate(function: TaskFunction[Function]) -> TaskFunction[Function]:
            earlier = function.kwargs.get("pre_execute")

            def check(context: Context) -> None:
                from dagpod.sdk.exceptions import AirflowSkipException

                if earlier:
                    earlier(context)
                if condition(context):
                    raise AirflowSkipException(skip_message or "the task's condition says to skip it")

            return function.override(pre_execute=check)

        return decorate

    def run_if(
        self, condition: Callable[[Context], bool], skip_message: str | None = None
    ) -> Callable[[TaskFunction[Function]], TaskFunction[Function]]:
        """Skips the task under this decorator unless `condition` holds for the context."""
        return self.skip_if(lambda context: not condition(context), skip_message)

    if not TYPE_CHECKING:

        def __getattr__(self, name):
            from dagpod.sdk.providers import task_decorator

            return task_decorator(name)


task = _Task("python", "PythonOperator")


def _with_role(function: Any, **settings: Any) -> TaskFunction[Any]:
    return (function if isinstance(function, TaskFunction) else task(function)).override(**settings)


def setup(function: Any) -> TaskFunction[Any]:
    """Makes a function into a task that prepares something which a teardown removes."""
    return _with_role(function, role="setup")


def teardown(function: Any = None, *, on_failure_fail_dagrun: bool = False) -> Any:
    """Makes a function into a task that cleans up after its setups."""
    decorate = functools.partial(_with_role, role="teardown", on_failure_fail_dagrun=on_failure_fail_dagrun)
    return decorate if function is None else decorate(function)


_assets_by_name: dict[str, Asset] = {}


def asset(
    *,
    schedule: Any,
    name: str | None = None,
    uri: str | None = None,
    dag_id: str | None = None,
    **settings: Any,
) -> Callable[[Callable[..., Any]], Asset]:
    """Makes a function into an asset, and into a DAG whose one task updates it."""
    from dagpod.sdk.dags import DAG

    def decorate(function: Callable[..., Any]) -> Asset:
        own = {key: settings.pop(key) for key in ("group", "extra", "watchers") if key in settings}
        made = _assets_by_name[name or function.__name__] = Asset(name or function.__name__, uri, **own)

        def update(**context: Any) -> Any:
            known = {**_assets_by_name, "self": made, "context": context}
            wanted = inspect.signature(function).parameters
            return function(**{each: known[each] if each in known else Asset(each) for each in wanted})

        with DAG(dag_id or function.__name__, schedule=schedule, **settings):
            task(task_id=function.__name__, outlets=[made])(update)()
        return made

    return decorate
