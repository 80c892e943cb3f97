"""Imports the operator, hook and sensor modules of the providers named, and prints what each one raised."""

import importlib
import json
import socket
import sys
from pathlib import Path

from dagpod import compat


def refuse_network(event, arguments):
    if event == "socket.getaddrinfo" or (event == "socket.connect" and arguments[0].family != socket.AF_UNIX):
        raise OSError("importing a provider must not use the network")


sys.addaudithook(refuse_network)
compat.install()
errors = {}
for provider in sys.argv[1:]:
    package = importlib.import_module(f"airflow.providers.{provider}")
    folder = Path(package.__file__).parent
    for file in sorted(folder.rglob("[!_]*.py")):
        parts = file.relative_to(folder).with_suffix("").parts
        if {"operators", "hooks", "sensors"} & {*parts[:-1]}:
            name = ".".join([package.__name__, *parts])
            try:
                importlib.import_module(name)
                errors[name] = None
            except Exception as error:
                errors[name] = str(error)
print(json.dumps(errors))
