"""How long the web UI's largest views take to show: `python -m benchmarks.ui`.

It fills a `dagpod standalone` and opens each view in Chromium with an empty cache. A time reaches from the
start of the navigation to the first frame that shows the view's data. The target is one second.
"""

import asyncio
import random
import statistics
import tempfile
import uuid
from datetime import UTC, datetime, timedelta
from pathlib import Path

import click
from playwright.async_api import Browser

from dagpod_controller.api.base import API_VERSION, Json
from dagpod_controller.client import Client
from dagpod_controller.cluster.api_server import connect
from dagpod_controller.cluster.interface import DAGS, NAMESPACES, RUNS, Key
from dagpod_controller.store.archive import Archive
from dagpod_controller.store.blobs import each
from dagpod_controller.store.root import Store
from dagpod_controller.store.summary import RunSummary, is_finished
from tests.support.browser import running_chromium
from tests.support.clusters import Standalone, running_standalone
from tests.support.waiting import eventually

NAMESPACE = "default"
TARGET_SECONDS = 1
LISTED_DAGS, GRID_TASKS, GRID_RUNS, GRAPH_TASKS = 2_000, 200, 100, 500
LIVE_RUNS = 25
"""As many as the controller keeps in the cluster by default."""

VIEWS = {
    f"list of {LISTED_DAGS:,} Dags": ("dags", ".recent .mark"),
    f"grid of {GRID_TASKS} tasks by {GRID_RUNS} runs": (
        f"dags/grid?limit={GRID_RUNS}",
        f".grid-row .cell:nth-of-type({GRID_RUNS})",
    ),
    f"graph of {GRAPH_TASKS} tasks in layers": (
        "dags/layers/graph",
        f".node.Succeeded:nth-of-type({GRAPH_TASKS})",
    ),
    f"graph of {GRAPH_TASKS} tasks with long edges": (
        "dags/tangle/graph",
        f".node.Succeeded:nth-of-type({GRAPH_TASKS})",
    ),
}

_WHEN_SHOWN = """selector => new Promise(resolve => {
    const afterPaint = () => requestAnimationFrame(() => setTimeout(() => resolve(performance.now())));
    const look = () => document.querySelector(selector) && afterPaint();
    new MutationObserver(look).observe(document, {subtree: true, childList: true, attributes: true});
    look();
})"""


def dag(name: str, size: int, *, layer: int | None, **spec: object) -> Json:
    """Each task has two upstream tasks: in the layer before its own, or without layers any earlier ones."""
    chance = random.Random(name)

    def upstream(position: int) -> list[str]:
        end = position - position % layer if layer else position
        earlier = range(max(end - layer, 0) if layer else 0, end)
        return [f"task_{other}" for other in chance.sample(earlier, min(2, len(earlier)))]

    tasks = [
        {"id": f"task_{position}", "dependsOn": upstream(position), "empty": {}} for position in range(size)
    ]
    return {"metadata": {"name": name, "namespace": NAMESPACE}, "spec": {"tasks": tasks, **spec}}


def past_run(dag_name: str, hours_ago: int, tasks: int) -> Json:
    chance = random.Random(f"{dag_name} {hours_ago}")
    start = datetime.now(UTC).replace(minute=0, second=0, microsecond=0) - timedelta(hours=hours_ago)

    def times() -> Json:
        end = start + timedelta(seconds=chance.uniform(60, 600))
        return {"startTime": start.isoformat(), "endTime": end.isoformat()}

    states = {
        f"task_{position}": {
            "phase": "Failed" if chance.random() < 0.001 else "Succeeded",
            "attempts": 1,
            **times(),
        }
        for position in range(tasks)
    }
    phase = min((state["phase"] for state in states.values()), default="Succeeded")
    metadata = {
        "name": f"{dag_name}-{start:%Y%m%d-%H%M}",
        "namespace": NAMESPACE,
        "uid": str(uuid.uuid4()),
        "generation": 1,
        "creationTimestamp": start.isoformat(),
    }
    return {
        "apiVersion": API_VERSION,
        "kind": RUNS.name,
        "metadata": metadata,
        "spec": {"dagName": dag_name, "runType": "Scheduled"},
        "status": {
            "phase": phase,
            "observedGeneration": 1,
            "logicalDate": start.isoformat(),
            "tasks": states,
            **times(),
        },
    }


async def fill_archive(archive: Archive, runs: int, listed: list[str]) -> None:
    """All of `runs` are the grid's. Those far past its first page hold one task, which spares the disk."""
    await each(
        lambda age: archive.put(past_run("grid", age, GRID_TASKS if age <= 1_000 else 1), None),
        range(1, runs + 1),
    )
    results = (RunSummary.of(past_run(name, 24 * days, 20)) for name in listed for days in range(1, 11))
    await asyncio.gather(*(archive.recent.update(run, present=True) for run in results))


async def fill(standalone: Standalone, archived: int) -> None:
    listed = [f"pipeline-{number:04}" for number in range(LISTED_DAGS - 3)]
    about = {"description": "Loads one table into the warehouse", "schedule": "@monthly"}
    dags = [
        dag("grid", GRID_TASKS, layer=20),
        dag("layers", GRAPH_TASKS, layer=25),
        dag("tangle", GRAPH_TASKS, layer=None),
        *(
            dag(name, 5, layer=2, owner=f"team-{name[-1]}", tags=["etl", f"zone-{name[-2]}"], **about)
            for name in listed
        ),
    ]
    async with connect(standalone.kubeconfig) as cluster:
        uid = (await cluster.get(NAMESPACES, Key("", NAMESPACE)))["metadata"]["uid"]
        await fill_archive(
            Store((standalone.folder / "store").as_uri()).namespace(uid).archive, archived, listed
        )
        await each(lambda body: cluster.create(DAGS, body), dags)
        client = Client(cluster, NAMESPACE)
        await each(client.runs.trigger, ["layers", "tangle", *["grid"] * LIVE_RUNS])

        async def is_idle() -> bool:
            await asyncio.sleep(2)
            ready = all("conditions" in body["status"] for body in await client.dags.all())
            return ready and all(map(is_finished, (await cluster.list(RUNS, NAMESPACE)).items))

        await eventually(is_idle, seconds=600)


async def seconds_to_show(browser: Browser, standalone: Standalone, path: str, selector: str) -> float:
    async with await browser.new_context(viewport={"width": 1920, "height": 1080}) as context:
        await context.request.get(standalone.address)
        page = await context.new_page()
        await page.goto(f"{standalone.url}/ns/{NAMESPACE}/{path}", wait_until="commit")
        return await asyncio.wait_for(page.evaluate(_WHEN_SHOWN, selector), 60) / 1000


async def measure(standalone: Standalone, repeats: int) -> bool:
    medians = []
    async with running_chromium() as browser:
        for title, view in VIEWS.items():
            times = [await seconds_to_show(browser, standalone, *view) for _ in range(repeats)]
            medians.append(statistics.median(times))
            click.echo(f"{title:<40} median {medians[-1]:.2f} s, slowest {max(times):.2f} s")
    return max(medians) <= TARGET_SECONDS


@click.command(help=__doc__)
@click.option("--archived", default=50_000, show_default=True, help="How many runs the archive holds.")
@click.option("--repeats", default=5, show_default=True, help="How often each view is opened.")
def main(archived: int, repeats: int) -> None:
    with tempfile.TemporaryDirectory() as folder, running_standalone(Path(folder, "state")) as standalone:
        click.echo(f"Archiving {archived:,} runs and creating {LISTED_DAGS:,} Dags", err=True)
        asyncio.run(fill(standalone, archived))
        if not asyncio.run(measure(standalone, repeats)):
            raise click.ClickException(f"a view took longer than {TARGET_SECONDS} s")


if __name__ == "__main__":
    main()
