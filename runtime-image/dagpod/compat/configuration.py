"""`airflow.configuration` and `airflow.settings`. With no airflow.cfg, options are environment variables."""

from __future__ import annotations

import json
import os
import pkgutil
from typing import Any

from dagpod.sdk.exceptions import AirflowConfigException
from dagpod.sdk.params import NOTSET

version = "3.2.0"
"""What providers are told. From 3.3 on they expect a state store."""

AIRFLOW_HOME = DAGS_FOLDER = PLUGINS_FOLDER = ""

_DEFAULTS = {
    ("core", "default_timezone"): "utc",
    ("core", "executor"): "KubernetesExecutor",
    ("core", "unit_test_mode"): "False",
    ("operators", "default_owner"): "airflow",
    ("operators", "default_queue"): "default",
    ("operators", "default_deferrable"): "False",
    ("kubernetes_executor", "namespace"): "default",
    ("kubernetes_executor", "worker_container_repository"): "",
    ("kubernetes_executor", "worker_container_tag"): "",
    ("kubernetes", "namespace"): "default",
    ("webserver", "base_url"): "",
    ("api", "base_url"): "",
}


class AirflowConfigParser:
    def get(self, section: str, key: str, fallback: Any = NOTSET, **options: Any) -> Any:
        variable = f"AIRFLOW__{section.upper()}__{key.upper()}"
        value = os.environ.get(variable, _DEFAULTS.get((section.lower(), key.lower()), fallback))
        if value is NOTSET:
            raise AirflowConfigException(
                f"there is no airflow.cfg: set {variable} in the image and where you apply"
            )
        return value

    get_mandatory_value = get

    def has_option(self, section: str, option: str, **options: Any) -> bool:
        return self.get(section, option, None) is not None

    def getsection(self, section: str) -> dict[str, str] | None:
        prefix = f"AIRFLOW__{section.upper()}__"
        found = {
            name[len(prefix) :].lower(): value
            for name, value in os.environ.items()
            if name.startswith(prefix)
        }
        return found or None

    def _converted(self, convert: Any, *args: Any, **options: Any) -> Any:
        value = self.get(*args, **options)
        return convert(value) if isinstance(value, str) else value

    def getboolean(self, *args: Any, **options: Any) -> Any:
        return self._converted(lambda text: text.strip().lower() in ("t", "true", "1"), *args, **options)

    def getint(self, *args: Any, **options: Any) -> Any:
        return self._converted(int, *args, **options)

    def getfloat(self, *args: Any, **options: Any) -> Any:
        return self._converted(float, *args, **options)

    def getjson(self, *args: Any, **options: Any) -> Any:
        return self._converted(json.loads, *args, **{"fallback": None, **options})

    def getimport(self, *args: Any, **options: Any) -> Any:
        return self._converted(pkgutil.resolve_name, *args, **options)


conf = AirflowConfigParser()
get = conf.get
getboolean = conf.getboolean
getint = conf.getint


def locate(root: str, dags: str) -> None:
    """Makes a project the home that files and their scripts ask for."""
    global AIRFLOW_HOME, DAGS_FOLDER, PLUGINS_FOLDER
    AIRFLOW_HOME, DAGS_FOLDER, PLUGINS_FOLDER = root, dags, os.path.join(root, "plugins")
    os.environ.update(
        AIRFLOW_HOME=root, AIRFLOW__CORE__DAGS_FOLDER=dags, AIRFLOW__CORE__PLUGINS_FOLDER=PLUGINS_FOLDER
    )


def get_airflow_home() -> str:
    return AIRFLOW_HOME


def pod_mutation_hook(pod: object) -> None:
    """Airflow's cluster policy for pods. Here that is the job of Kubernetes' admission."""
