"""Imports a DAG file, in the same way on the author's machine and in a pod."""

from __future__ import annotations

import os
import re
import sys
from types import ModuleType

from dagpod import compat
from dagpod.compat import configuration
from dagpod.sdk import findings, scope
from dagpod.sdk.dags import DAG


def dags_folder(root: str, file: str) -> str:
    """The outermost folder named `dags` on the way from the root to the file, or else the root."""
    folders = os.path.relpath(file, root).split(os.sep)[:-1]
    return os.path.join(root, *folders[: folders.index("dags") + 1]) if "dags" in folders else root


def module_name(root: str, file: str) -> str:
    """It is the same in every process, so that XComs can hold the file's own classes."""
    return "dagpod_file_" + re.sub(r"\W", "_", os.path.relpath(file, root).removesuffix(".py"))


def import_file(reading: findings.Reading) -> list[DAG]:
    """The DAGs that the file defines. What it does wrong, short of raising, is added to `reading`."""
    top, file = reading.root.rstrip(os.sep), reading.file
    folder = dags_folder(top, file)
    configuration.locate(top, folder)
    wanted = (folder, configuration.PLUGINS_FOLDER, top, os.path.dirname(file))
    sys.path += [entry for entry in dict.fromkeys(wanted) if entry not in sys.path]
    compat.install()

    name = module_name(top, file)
    module = sys.modules[name] = ModuleType(name)
    module.__file__ = file
    with open(file, "rb") as source:
        code = compile(source.read(), file, "exec", dont_inherit=True)
    scope.reset()
    with findings.collecting(reading):
        exec(code, vars(module))
    held = [value for value in vars(module).values() if isinstance(value, DAG)]
    return list(dict.fromkeys(scope.registered + held))
