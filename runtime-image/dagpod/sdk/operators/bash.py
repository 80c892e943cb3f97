"""Operators that run a script."""

from __future__ import annotations

import os
from collections.abc import Callable, Collection, Container, Mapping
from typing import Any

from dagpod.errors import FailTask
from dagpod.sdk.operator import BaseOperator, Context
from dagpod.sdk.operators.python import FunctionOperator
from dagpod.sdk.sensor import BaseSensorOperator
from dagpod.sdk.values import Json, listed, stated


def _environment(env: Mapping[str, Any] | None, append: bool) -> dict[str, str] | None:
    if env is None:
        return None
    kept = {name: value for name, value in os.environ.items() if append or name.startswith("AIRFLOW_CTX_")}
    return kept | {name: str(value) for name, value in env.items()}


class BashOperator(BaseOperator):
    """Runs a script. Its last line of output is the task's result."""

    template_fields: Collection[str] = ("bash_command", "env", "cwd")
    template_ext: Collection[str] = (".sh", ".bash")

    def __init__(
        self,
        *,
        bash_command: Any,
        env: Mapping[str, Any] | None = None,
        append_env: bool = False,
        output_encoding: str = "utf-8",
        skip_on_exit_code: int | Container[int] | None = 99,
        skip_exit_code: int | None = None,
        cwd: str | None = None,
        output_processor: Callable[[str], Any] | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        if output_encoding.lower().replace("-", "") not in ("utf8", "ascii"):
            raise ValueError(
                f"output_encoding={output_encoding!r} is not supported: pipe the output through iconv"
            )
        self.bash_command = bash_command
        self.env = env
        self.append_env = append_env
        self.skip_on_exit_code = listed(skip_on_exit_code if skip_exit_code is None else skip_exit_code)
        self.cwd = cwd
        self.output_processor = output_processor

    def execute(self, context: Context) -> Any:
        from dagpod.bodies import bash

        env = _environment(self.env, self.append_env)
        cwd = os.fspath(self.cwd) if self.cwd else None
        line = bash.run(str(self.bash_command), env=env, cwd=cwd, skip_codes=self.skip_on_exit_code)
        return self.output_processor(line) if self.output_processor else line

    def plain_body(self) -> Json | None:
        script, env = self.bash_command, self.env
        usual = (
            self.skip_on_exit_code == [99] and self.do_xcom_push and not (self.cwd or self.output_processor)
        )
        if not (usual and isinstance(script, str)) or script.endswith(tuple(self.template_ext)):
            return None
        if env is not None and not (self.append_env and isinstance(env, Mapping)):
            return None
        return {"bash": script, **stated(env=env)}


class BashFunctionOperator(FunctionOperator, BashOperator):
    """`@task.bash`: runs the script that a function returns."""

    custom_operator_name = "@task.bash"
    template_fields: Collection[str] = (*FunctionOperator.template_fields, "env", "cwd")

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(bash_command=None, **kwargs)
        self.template_ext = kwargs.get("templates_exts") or ()

    def execute(self, context: Context) -> Any:
        from dagpod.sdk.rendering import Renderer

        self.bash_command = self.call(context)
        if not (isinstance(self.bash_command, str) and self.bash_command.strip()):
            raise FailTask(
                f"a function under @task.bash returns a script, but this returned {self.bash_command!r}"
            )
        Renderer(self, context, BashOperator.template_ext).fields(self, ["bash_command"])
        return super().execute(context)


class BashSensor(BaseSensorOperator):
    """Waits until a script exits with 0. With `retry_exit_code`, any other code but that one is a failure."""

    template_fields: Collection[str] = ("bash_command", "env")

    def __init__(
        self,
        *,
        bash_command: str,
        env: Mapping[str, Any] | None = None,
        output_encoding: str = "utf-8",
        retry_exit_code: int | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.bash_command = bash_command
        self.env = env
        self.retry_exit_code = retry_exit_code

    def poke(self, context: Context) -> bool:
        from dagpod.bodies import bash

        code, line = bash.execute(self.bash_command, env=_environment(self.env, append=False))
        if code and self.retry_exit_code not in (None, code):
            raise FailTask(str(bash.failure(code, line)), exit_code=code)
        return code == 0
