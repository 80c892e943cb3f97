"""Creates the pod of an attempt that is recorded, and before it what the run's pods share."""

import asyncio
import base64
from contextlib import suppress
from itertools import count
from weakref import WeakKeyDictionary

import orjson

from dagpod_controller.api import names
from dagpod_controller.api.attempt import Attempt
from dagpod_controller.api.base import Json
from dagpod_controller.api.run_status import InstanceStatus
from dagpod_controller.cluster.interface import (
    CLAIMS,
    PODS,
    RUNS,
    SECRETS,
    AlreadyExists,
    Forbidden,
    Invalid,
    Key,
    Kind,
    QuotaExceeded,
    owner_reference,
)
from dagpod_controller.engine.outcome import Outcome, failure
from dagpod_controller.engine.slots import needs_of
from dagpod_controller.operator import pod_spec
from dagpod_controller.operator.identity import Identity
from dagpod_controller.operator.janitor import Janitor
from dagpod_controller.operator.live_run import LiveRun
from dagpod_controller.operator.queue import backoff
from dagpod_controller.operator.sandbox import SandboxError
from dagpod_controller.operator.shared import Shared
from dagpod_controller.operator.task_reads import TaskReads
from dagpod_controller.operator.ticket import TICKET_ANNOTATION

_TRIES_WITHOUT_ACCOUNT = 9
"""A new namespace gets its default service account a moment later."""
_CREATIONS_AT_ONCE = 3
"""For one run. More are no faster, and make the calls of other runs wait at the API server."""


class Launcher:
    def __init__(self, shared: Shared, identity: Identity, reads: TaskReads, janitor: Janitor) -> None:
        self.task_api_url = ""
        self._shared = shared
        self._identity = identity
        self._reads = reads
        self._janitor = janitor
        self._turns: WeakKeyDictionary[LiveRun, asyncio.Semaphore] = WeakKeyDictionary()

    async def launch(self, run: LiveRun, attempt: Attempt, status: InstanceStatus) -> Outcome | None:
        """Returns once the pod is in the cache, or with the failure if there can be none."""
        for tries in count(1):
            try:
                pod = await self._build(run, attempt, status)
                async with self._turns.setdefault(run, asyncio.Semaphore(_CREATIONS_AT_ONCE)):
                    await self._janitor.catch_up(run.key)
                    await self._create(pod)
                break
            except SandboxError as error:
                return failure("TemplateError", str(error))
            except pod_spec.ValueTooLarge as error:
                return failure("ValueTooLarge", str(error), retry=False)
            except QuotaExceeded as error:
                run.delayed(attempt, "QuotaExceeded", str(error).replace(f' "{status.pod_name}"', ""))
            except (Forbidden, Invalid) as error:
                if "error looking up service account" not in str(error) or tries > _TRIES_WITHOUT_ACCOUNT:
                    return failure("PodRefused", str(error), retry=False)
            await asyncio.sleep(backoff(tries + 2).total_seconds())
        return None

    async def _create(self, pod: Json) -> None:
        cluster = self._shared.cluster
        try:
            created = await cluster.create(PODS, pod)
        except AlreadyExists:
            created = await cluster.get(PODS, Key(pod["metadata"]["namespace"], pod["metadata"]["name"]))
            if (
                created["metadata"].get("annotations", {}).get(TICKET_ANNOTATION)
                != pod["metadata"]["annotations"][TICKET_ANNOTATION]
            ):
                raise Invalid(f"another pod has the name {pod['metadata']['name']}") from None
        self._shared.cache.remember(PODS, created)

    async def _build(self, run: LiveRun, attempt: Attempt, status: InstanceStatus) -> Json:
        work, settings = run.work(attempt), self._shared.settings
        order = pod_spec.PodOrder(
            status.pod_name or "",
            run.ticket(attempt),
            run.dag.name,
            run.plan.spec,
            work,
            needs_of(run.plan, work),
        )
        if order.spec.workspace and order.spec.workspace.size:
            await run.once("workspace", lambda: self._create_workspace(run, order))
        if work.container is None:
            secret = await run.once("key", lambda: self._create_key(run, order))
            return pod_spec.runtime_pod(
                order, settings, pod_spec.TaskApiAccess(self.task_api_url, self._identity.certificate, secret)
            )
        container = work.container.to_json()
        image = await self._reads.render(
            run, attempt, status, {"container": {"image": container.pop("image")}}, run_values=False
        )
        fields = {"container": container, "env": work.env or {}}
        rendered = await self._reads.render(run, attempt, status, fields)
        if rendered != fields:
            await run.stored(attempt).put_rendered(orjson.dumps(rendered, default=str))
        return pod_spec.container_pod(
            order, settings, rendered["container"] | image["container"], rendered["env"]
        )

    async def _create_key(self, run: LiveRun, order: pod_spec.PodOrder) -> str:
        key = order.ticket.key(self._identity)
        name = names.suffixed_name(f"{run.key.name}-key", names.digest(key))
        await self._create_child(
            run, SECRETS, name, {"immutable": True, "data": {"key": base64.b64encode(key.encode()).decode()}}
        )
        return name

    async def _create_workspace(self, run: LiveRun, order: pod_spec.PodOrder) -> None:
        workspace, name = order.spec.workspace, pod_spec.workspace_claim(order.spec, order.ticket)
        assert workspace and name
        spec: Json = {
            "accessModes": workspace.access_modes,
            "resources": {"requests": {"storage": workspace.size}},
        }
        if workspace.storage_class_name is not None:
            spec["storageClassName"] = workspace.storage_class_name
        await self._create_child(run, CLAIMS, name, {"spec": spec})

    async def _create_child(self, run: LiveRun, kind: Kind, name: str, content: Json) -> None:
        metadata = {
            "name": name,
            "namespace": run.key.namespace,
            "labels": {names.DAG_LABEL: run.dag.name, names.RUN_LABEL: names.label_value(run.key.name)},
            "ownerReferences": [owner_reference(RUNS, run.key.name, run.resource.metadata.uid)],
        }
        with suppress(AlreadyExists):
            await self._shared.cluster.create(
                kind, {"apiVersion": kind.api_version, "kind": kind.name, "metadata": metadata} | content
            )
