"""Random Dags, and the user who starts their runs and meddles with them."""

from collections import defaultdict
from contextlib import suppress
from datetime import datetime, timedelta
from typing import Any, get_args

from dagpod_controller.api.base import Json
from dagpod_controller.api.folding import LARGEST_UNFOLDED
from dagpod_controller.api.names import RESTORED_ANNOTATION
from dagpod_controller.api.task import TriggerRule
from dagpod_controller.cluster.interface import DAGS, POOLS, RUNS, ClusterError, Key, Kind, key_of
from dagpod_controller.operator.settings import Settings
from tests.simulation.loop import EPOCH
from tests.simulation.world import NAMESPACE, World

MAIN, TRIGGERED = "main", "triggered"
_PERIOD = timedelta(minutes=1)


class Workload:
    def __init__(self, world: World) -> None:
        self._world = world
        self._dice = dice = world.dice
        self._results: dict[str, list[Any]] = {}
        self.pool_slots = dice.randint(1, 2)
        self.settings = Settings(
            store_url="memory:///", keep_runs=dice.choice([0, 25]), max_active_pods=dice.choice([2, 1000])
        )
        self.ticks: list[datetime] = []
        self.specs = {MAIN: self._dag()}
        if any("triggerDag" in task for task in self.specs[MAIN]["tasks"]):
            self.specs[TRIGGERED] = {"tasks": [{"id": "only", "bash": "work", "pool": "pool"}]}
        self.meddled: set[str] = set()
        """The names of the runs that the user has touched."""
        self.deleted: set[str] = set()

    def result_of(self, task: str) -> Any:
        return self._dice.choice(self._results.get(task, ["done"]))

    async def begin(self) -> None:
        await self._create(POOLS, "pool", {"slots": self.pool_slots})
        for name, spec in self.specs.items():
            await self._create(DAGS, name, spec)
        for day in range(0 if self.ticks else self._dice.randint(1, 2)):
            await self._create(
                RUNS, f"run-{day}", {"dagName": MAIN, "logicalDate": f"2029-01-0{day + 1}T00:00:00Z"}
            )
            await self._world.pause(3)

    async def meddle(self, history_ids: dict[str, str]) -> None:
        """`history_ids` has every run that has been, by name."""
        world = self._world
        if world.strikes("edit"):
            change = {"spec": {"description": str(world.loop.time())}}
            await world.cluster.patch(DAGS, Key(NAMESPACE, MAIN), change)
        for deed in ("cancel", "clear", "mark", "deleted run"):
            if history_ids and world.strikes(deed):
                name = self._dice.choice(list(history_ids))
                with suppress(ClusterError):
                    await self._do(deed, Key(NAMESPACE, name), history_ids[name])

    async def cancel(self, run: Key) -> None:
        self.meddled.add(run.name)
        await self._world.cluster.patch(RUNS, run, {"spec": {"cancel": True}})

    async def _do(self, deed: str, key: Key, history_id: str) -> None:
        cluster = self._world.cluster
        self.meddled.add(key.name)
        if deed == "cancel":
            await self.cancel(key)
        elif deed == "deleted run":
            self.deleted.add(key.name)
            await cluster.delete(RUNS, key)
        elif found := [run for run in (await cluster.list(RUNS, NAMESPACE)).items if key_of(run) == key]:
            await cluster.patch(RUNS, key, {"spec": self._with_intervention(deed, found[0]["spec"])})
        elif key.name not in self.deleted and (pruned := await self.archived(history_id)):
            spec = self._with_intervention(deed, pruned["spec"])
            await self._create(RUNS, key.name, spec, annotations={RESTORED_ANNOTATION: history_id})

    async def archived(self, history_id: str) -> Json | None:
        [namespace] = await self._world.store.namespace_uids() or [None]
        return namespace and await self._world.store.namespace(namespace).archive.get(history_id)

    def _with_intervention(self, deed: str, spec: Json) -> Json:
        dice = self._dice
        intervention = {
            "action": "Clear" if deed == "clear" else dice.choice(["MarkSucceeded", "MarkFailed"]),
            "tasks": [dice.choice(self.specs[spec["dagName"]]["tasks"][:5])["id"]],
        }
        intervention |= self._some(downstream=(0.4, True), onlyFailed=(0.1, True), indexes=(0.2, "0"))
        self._world.trace(f"the user asks for {intervention}")
        return spec | {"cancel": False, "interventions": [*spec.get("interventions", []), intervention]}

    async def _create(self, kind: Kind, name: str, spec: Json, **metadata: Json) -> None:
        metadata |= Key(NAMESPACE, name)._asdict()
        body = {"apiVersion": kind.api_version, "kind": kind.name, "metadata": metadata, "spec": spec}
        await self._world.cluster.create(kind, body)

    def _some(self, **fields: tuple[float, Any]) -> Json:
        """Each field, by its odds."""
        return {field: value for field, (odds, value) in fields.items() if self._dice.random() < odds}

    def _dag(self) -> Json:
        dice, alert = self._dice, [{"bash": "tell", "retries": 0}]
        tasks: list[Json] = []
        for number in range(dice.randint(1, 4)):
            parents = [task["id"] for task in tasks if dice.random() < 0.45]
            tasks.append({"id": f"t{number}", "dependsOn": parents} | self._task())
        self._wire(tasks)
        if dice.random() < 0.01:
            last = [tasks[0]["id"]]
            tasks += [
                {"id": f"e{number}", "empty": {}, "dependsOn": last} for number in range(LARGEST_UNFOLDED)
            ]
        spec = {"tasks": tasks, "defaults": {"startTimeout": "20s", "retryDelay": "2s"}} | self._some(
            maxActiveRuns=(0.3, 1),
            maxActiveTasks=(0.3, 1),
            sla=(0.2, "15s"),
            timeout=(0.1, "15s"),
            onFailure=(0.15, alert),
            onSlaMiss=(0.3, alert),
        )
        if dice.random() < 0.25:
            # One tick is overdue, and the next comes in the middle of the storm.
            first = EPOCH - 2 * _PERIOD + timedelta(seconds=dice.randint(5, 25))
            self.ticks = [first, first + _PERIOD]
            dates = {"startDate": self.ticks[0].isoformat(), "endDate": self.ticks[-1].isoformat()}
            spec |= {"schedule": "@every 1m", "catchup": True} | dates
        return spec

    def _task(self) -> Json:
        dice, alert = self._dice, [{"bash": "tell", "retries": 0}]
        bodies = [
            {"bash": "work"},
            {"container": {"image": "work"}, "output": "JSON"},
            {"empty": {}},
            {"sensor": {"time": {"wait": "3s"}}},
            {"triggerDag": {"dagName": TRIGGERED, "wait": dice.random() < 0.7}},
        ]
        [body] = dice.choices(bodies, [10, 7, 1, 1, 1])
        if "bash" in body or "container" in body:
            body |= self._some(
                pool=(0.4, "pool"), timeout=(0.1, "4s"), forEach=(0.1, {"items": [1, 2], "maxActive": 1})
            )
        return body | self._some(
            triggerRule=(0.3, dice.choice([rule for rule in get_args(TriggerRule) if "setup" not in rule])),
            retries=(0.4, 1),
            dependsOnPast=(0.2, True),
            maxActivePerDag=(0.15, 1),
            sla=(0.15, "8s"),
            onFailure=(0.1, alert),
            onSuccess=(0.05, alert),
            outlets=(0.1, ["table"]),
        )

    def _wire(self, tasks: list[Json]) -> None:
        """Makes branches, and sources of fan-outs, of some of the tasks that have a result."""
        children = defaultdict(list)
        for task in tasks:
            for parent in task["dependsOn"]:
                children[parent].append(task)
        for task in tasks:
            below, use = children[task["id"]], self._dice.random()
            if not below or "forEach" in task or not task.keys() & {"bash", "container"}:
                continue
            if use < 0.2:
                task["branch"] = True
                self._results[task["id"]] = [None, *(child["id"] for child in below)]
            elif use < 0.45 and below[0].keys() & {"bash", "container"}:
                below[0]["forEach"] = {"from": task["id"]}
                self._results[task["id"]] = [[], [1], [1, 2], [1, 2, 3]]
