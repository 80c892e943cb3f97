"""Operators that call a function in another Python, which gets its source and nothing around it."""

from __future__ import annotations

import ast
import inspect
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import Any

import dagpod
from dagpod import xcom
from dagpod.errors import SkipTask, TaskError
from dagpod.sdk import findings
from dagpod.sdk.operator import Context
from dagpod.sdk.operators.python import BranchPythonOperator, PythonOperator
from dagpod.sdk.values import listed

# The other Python gets this package for the XCom codec, and none of the packages beside it.
_SCRIPT = """\
from __future__ import annotations
import importlib.util, sys

_spec = importlib.util.spec_from_file_location("dagpod", {package!r})
sys.modules["dagpod"] = importlib.util.module_from_spec(_spec)
_spec.loader.exec_module(sys.modules["dagpod"])
from dagpod import xcom as _xcom

virtualenv_string_args = {string_args!r}

{source}

with open(sys.argv[1], "rb") as _file:
    _args, _kwargs = _xcom.decode(_file.read())
_result = _xcom.encode({name}(*_args, **_kwargs))
with open(sys.argv[1], "wb") as _file:
    _file.write(_result)
"""
_PORTABLE_CONTEXT = ("ds", "ds_nodash", "ts", "ts_nodash", "ts_nodash_with_tz", "run_id", "params")
_DATES = ("logical_date", "execution_date", "data_interval_start", "data_interval_end")


class _OtherPython(PythonOperator):
    def __init__(
        self,
        *,
        string_args: Iterable[str] | None = None,
        skip_on_exit_code: int | Iterable[int] | None = None,
        env_vars: Mapping[str, str] | None = None,
        inherit_env: bool = True,
        serializer: str | None = None,
        use_dill: bool = False,
        expect_airflow: bool = True,
        expect_pendulum: bool = False,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        if getattr(self.python_callable, "__name__", "<lambda>") == "<lambda>":
            findings.refuse(f"{self.task_type} needs a function that is defined with `def`")
        if use_dill or serializer not in (None, "pickle"):
            findings.warn(
                "nothing is pickled: the function's arguments and result must be values that XComs carry"
            )
        self.string_args = list(string_args or [])
        self.skip_on_exit_code = listed(skip_on_exit_code)
        self.env_vars = env_vars
        self.inherit_env = inherit_env

    def interpreter(self, folder: str) -> str:
        raise NotImplementedError

    def determine_kwargs(self, context: Context) -> Mapping[str, Any]:
        portable = {name: context[name] for name in (*_PORTABLE_CONTEXT, *_DATES, "templates_dict")}
        return super().determine_kwargs(portable)

    def execute_callable(self) -> Any:
        with tempfile.TemporaryDirectory() as folder:
            script, values = os.path.join(folder, "task.py"), os.path.join(folder, "values.json")
            with open(script, "w", encoding="utf-8") as text:
                text.write(self._script())
            with open(values, "wb") as file:
                file.write(xcom.encode([list(self.op_args), dict(self.op_kwargs)]))
            env = {**(os.environ if self.inherit_env else {}), **(self.env_vars or {})}
            code = subprocess.run([self.interpreter(folder), "-u", script, values], env=env).returncode
            if code in self.skip_on_exit_code:
                raise SkipTask(f"exit code {code}")
            if code:
                raise TaskError(f"the function's process ended with exit code {code}", exit_code=code)
            with open(values, "rb") as file:
                return xcom.decode(file.read())

    def _script(self) -> str:
        function = self.python_callable
        return _SCRIPT.format(
            package=dagpod.__file__,
            string_args=self.string_args,
            source=source_of(function),
            name=function.__name__,
        )


def source_of(function: Callable[..., Any]) -> str:
    """The function's definition, without its decorators."""
    source = inspect.getsource(function)
    # Dedenting would fail on a string whose lines start at the margin.
    tree = ast.parse(f"if True:\n{source}" if source[0].isspace() else source)
    definition = next(node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef))
    definition.decorator_list = []
    return ast.unparse(definition)


class ExternalPythonOperator(_OtherPython):
    """Calls a function in a Python that the image already holds."""

    template_fields: Collection[str] = (*PythonOperator.template_fields, "python")

    def __init__(self, *, python: str, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.python = python

    def interpreter(self, folder: str) -> str:
        return self.python


class PythonVirtualenvOperator(_OtherPython):
    """Calls a function in a virtual environment that is made for it in the pod."""

    template_fields: Collection[str] = (*PythonOperator.template_fields, "requirements", "index_urls")
    template_ext: Collection[str] = (".txt",)

    def __init__(
        self,
        *,
        requirements: Iterable[str] | str | None = None,
        python_version: str | None = None,
        system_site_packages: bool = True,
        pip_install_options: Sequence[str] | None = None,
        index_urls: Sequence[str] | str | None = None,
        venv_cache_path: object = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.requirements = listed(requirements)
        self.python_version = python_version
        self.system_site_packages = system_site_packages
        self.pip_install_options = list(pip_install_options or [])
        self.index_urls = index_urls

    def interpreter(self, folder: str) -> str:
        base = f"python{self.python_version}" if self.python_version else sys.executable
        home = os.path.join(folder, "venv")
        python = os.path.join(home, "bin", "python")
        _prepare("make the virtual environment", base, "-m", "venv", home, *self._venv_options())
        if self.requirements:
            with open(
                requirements := os.path.join(folder, "requirements.txt"), "w", encoding="utf-8"
            ) as file:
                file.write("\n".join(self.requirements))
            options = [*self.pip_install_options, *self._index_options()]
            _prepare("install the requirements", python, "-m", "pip", "install", *options, "-r", requirements)
        return python

    def _venv_options(self) -> list[str]:
        shared = ["--system-site-packages"] if self.system_site_packages else []
        return shared if self.requirements else [*shared, "--without-pip"]

    def _index_options(self) -> list[str]:
        if self.index_urls is None:
            return []
        first, *others = listed(self.index_urls) or [None]
        return [
            f"--index-url={first}" if first else "--no-index",
            *(f"--extra-index-url={url}" for url in others),
        ]


def _prepare(purpose: str, *command: str) -> None:
    try:
        subprocess.run(command, check=True)
    except (OSError, subprocess.CalledProcessError) as error:
        raise TaskError(f"cannot {purpose}: {error}") from None


class BranchPythonVirtualenvOperator(BranchPythonOperator, PythonVirtualenvOperator):
    pass


class BranchExternalPythonOperator(BranchPythonOperator, ExternalPythonOperator):
    pass
