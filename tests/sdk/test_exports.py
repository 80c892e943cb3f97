import ast
import subprocess
import sys
from pathlib import Path

import pytest

import dagpod
from dagpod.compat import modules, names


def python(code):
    return subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    ).stdout.strip()


def test_type_checkers_and_programs_see_the_same_names():
    tree = ast.parse(Path(dagpod.__file__).read_text())
    declared = {
        alias.asname: node.module
        for node in ast.walk(tree)
        if isinstance(node, ast.ImportFrom)
        for alias in node.names
    }
    assert sorted(declared) == dagpod.__all__
    for name, module in declared.items():
        assert getattr(dagpod, name) is getattr(sys.modules[module], name)


def test_an_unknown_name_is_an_import_error():
    with pytest.raises(ImportError, match="Dag"):
        from dagpod import Dag  # noqa: F401


def test_importing_the_package_imports_nothing_else():
    assert (
        python("import sys; known = set(sys.modules); import dagpod; print(set(sys.modules) - known)")
        == "{'dagpod'}"
    )


def test_the_sdk_alone_does_not_install_the_import_hook():
    assert (
        python("import sys; from dagpod import *; print([m for m in sys.meta_path if 'Airflow' in repr(m)])")
        == "[]"
    )


def test_every_renamed_name_stands_for_something():
    offered = {name for module in names._behind() for name in names.offered_by(module.replace("*", "any"))}
    assert set(modules.RENAMED) <= offered


SPELLINGS = {
    "DAG": "airflow airflow.models airflow.models.dag airflow.sdk airflow.sdk.definitions.dag",
    "task": "airflow.decorators airflow.sdk airflow.providers.common.compat.sdk",
    "chain": "airflow.utils.helpers airflow.models.baseoperator airflow.sdk",
    "BashOperator": "airflow.operators.bash_operator airflow.providers.standard.operators.bash",
    "BaseSensorOperator": "airflow.sensors.base_sensor_operator airflow.operators.sensors",
    "FileSensor": "airflow.contrib.sensors.file_sensor airflow.sensors.filesystem",
    "HttpSensor": "airflow.sensors.http_sensor airflow.providers.http.sensors.http",
    "KubernetesPodOperator": (
        "airflow.contrib.operators.kubernetes_pod_operator airflow.providers.cncf.kubernetes.operators.pod"
    ),
    "Variable": "airflow.models airflow.models.variable airflow.sdk",
}


def test_old_and_new_spellings_give_the_same_object():
    imports = [
        f"from {module} import {name}; assert {name} is dagpod.{name}"
        for name, spellings in SPELLINGS.items()
        for module in spellings.split()
    ]
    python("\n".join(["import dagpod.compat; dagpod.compat.install()", *imports]))
