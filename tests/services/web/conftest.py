import re
import subprocess
import sys
from contextlib import contextmanager

import pytest
from playwright.async_api import expect

from dagpod_controller.client import Client
from tests.support.browser import running_chromium

PATIENCE = 60_000


@pytest.fixture
async def page():
    """A blank tab. A script's error or a breach of the content security policy fails the test."""
    problems = []
    expect.set_options(timeout=PATIENCE)
    async with running_chromium() as browser:
        page = await browser.new_page(viewport={"width": 1400, "height": 900}, timezone_id="UTC")
        page.set_default_timeout(PATIENCE)
        page.on("pageerror", lambda error: problems.append(error.stack))
        page.on("console", lambda line: "Content Security Policy" in line.text and problems.append(line.text))
        yield page
    assert problems == []


@pytest.fixture
def admin(standalone_api, standalone_namespace):
    return Client(standalone_api, standalone_namespace)


@pytest.fixture
def add_dag(admin):
    async def add_dag(name="etl", client=admin, **spec):
        await client.apply({"kind": "Dag", "metadata": {"name": name}, "spec": spec})

    return add_dag


@pytest.fixture
def finish(admin):
    """Triggers a run, and waits for its end."""

    async def finish(name="one", dag="etl", client=admin, **options):
        await client.runs.trigger(dag, name=name, **options)
        return [run async for run in client.runs.watch(name)][-1]

    return finish


@pytest.fixture
async def visit(page, standalone, standalone_namespace):
    """Opens a view of the test's namespace, signed in by the address that standalone printed."""
    await page.request.get(standalone.address)
    return lambda view: page.goto(f"{standalone.url}/ns/{standalone_namespace}/{view}")


@pytest.fixture
def cluster_ui(standalone):
    """`with cluster_ui() as url` runs the UI as the chart does."""

    @contextmanager
    def cluster_ui(port=0):
        command = [
            sys.executable,
            "-m",
            "dagpod_controller.web",
            f"--port={port}",
            f"--kubeconfig={standalone.kubeconfig}",
        ]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
            try:
                yield "http://" + re.search(r"\S+:\d+", process.stdout.readline())[0]
            finally:
                process.terminate()
        assert process.returncode == 0

    return cluster_ui
