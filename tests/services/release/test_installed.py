"""dagpod as pip installs it, used far from the checkout."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import requests

from tests.support.clusters import running_standalone

ROOT = Path(__file__).parents[3]
SHIPPED = ["pyproject.toml", "README.md", "LICENSE", ".gitignore", "controller", "runtime-image"]
AIRFLOW_FILE = """
from airflow.decorators import dag, task

@dag(schedule=None)
def hello():
    @task
    def greet():
        return "hello"

    greet()

hello()
"""

pytestmark = pytest.mark.timeout(900)


def run(*command, cwd):
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def built_wheel(folder):
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", ROOT, cwd=folder)
    return next(folder.glob("dagpod-*.whl"))


def git_url(folder):
    """A repository of the files as they are now, committed or not."""
    repository = folder / "repository"
    for name in run("git", "ls-files", "-co", "--exclude-standard", *SHIPPED, cwd=ROOT).splitlines():
        if (ROOT / name).exists():
            (repository / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, repository / name)
    run("git", "init", cwd=repository)
    run("git", "add", ".", cwd=repository)
    run("git", "-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "-mall", cwd=repository)
    return f"git+{repository.as_uri()}"


@pytest.fixture(scope="module")
def environment(tmp_path_factory):
    folder = tmp_path_factory.mktemp("environment")
    run(sys.executable, "-m", "venv", folder, cwd=folder)
    return folder / "bin"


@pytest.fixture(scope="module", params=[built_wheel, git_url])
def dagpod(request, environment, tmp_path_factory):
    """The installed command. The dependencies stay from one source to the next, and dagpod does not."""
    folder = tmp_path_factory.mktemp("source")
    pins = ["--constraint", ROOT / "constraints.txt"]
    run(environment / "pip", "install", *pins, request.param(folder), cwd=folder)
    yield environment / "dagpod"
    run(environment / "pip", "uninstall", "--yes", "dagpod", cwd=folder)


def test_run_takes_yaml_and_python(dagpod, tmp_path):
    shutil.copy(ROOT / "examples/etl.yaml", tmp_path)
    (tmp_path / "hello.py").write_text(AIRFLOW_FILE)
    for file in ("etl.yaml", "hello.py"):
        assert (
            json.loads(run(dagpod, "run", file, "-o", "json", cwd=tmp_path))["status"]["phase"] == "Succeeded"
        )


def test_standalone_runs_a_dag_and_serves_the_ui(dagpod, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "executable", str(dagpod.with_name("python")))
    with running_standalone(tmp_path / "state") as standalone:
        kubectl = standalone.kubectl()
        kubectl.apply((ROOT / "examples/etl.yaml").read_text())
        kubectl("wait", "--for", "condition=Succeeded", "dagruns", "--all", "--timeout", "120s")
        assert "<html" in requests.get(standalone.address, timeout=30).text
