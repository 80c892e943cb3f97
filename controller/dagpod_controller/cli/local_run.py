"""Carries out one run in a local session, and tells of it and of the runs that it triggers."""

import asyncio
import time
from contextlib import suppress
from dataclasses import dataclass, field

import click

from dagpod_controller.api.attempt import Attempt, Instance
from dagpod_controller.api.base import Json
from dagpod_controller.api.run_status import FINISHED, InstanceStatus, Phase, RunStatus
from dagpod_controller.cli.display import Display
from dagpod_controller.cli.output import LogText, one_line
from dagpod_controller.cli.story import Story, status_of, verdict
from dagpod_controller.client import Client
from dagpod_controller.cluster.interface import PODS, RUNS, Change, Kind, key_of
from dagpod_controller.engine.plan import Plan
from dagpod_controller.local.session import Session
from dagpod_controller.store.attempts import AttemptStore, RunStore

_POLL_SECONDS = 0.1
_LATE_OUTPUT_SECONDS = 2
"""A log's last chunk can arrive just after the outcome."""
_CHUNK = 1024 * 1024


class _Tail:
    """The lines of one attempt's log that have not been shown."""

    def __init__(self, label: str, store: AttemptStore) -> None:
        self.last_call = float("inf")
        self._prefix = click.style(f"[{one_line(label)}] ", dim=True)
        self._store = store
        self._offset = 0
        self._text = LogText()

    async def show(self, display: Display, *, ended: bool) -> None:
        if ended:
            self.last_call = min(self.last_call, time.monotonic() + _LATE_OUTPUT_SECONDS)
        size = await self._store.log_size()
        while self._offset < size and (
            data := await self._store.read_log(self._offset, self._offset + _CHUNK)
        ):
            self._offset += len(data)
            self._print(display, self._text.feed(data))
        if self.last_call < float("inf"):
            self._print(display, self._text.rest())

    def _print(self, display: Display, lines: str) -> None:
        if lines:
            display.print(self._prefix + lines[:-1].replace("\n", "\n" + self._prefix))


@dataclass
class _Followed:
    body: Json
    prefix: str
    status: RunStatus = field(default_factory=RunStatus)
    story: Story = field(default_factory=Story)
    attempts: dict[Instance, int] = field(default_factory=dict)
    tails: dict[Attempt, _Tail] = field(default_factory=dict)

    @property
    def is_done(self) -> bool:
        """A deadline that is still ahead is not waited for, but an alert is."""
        return self.status.phase in FINISHED and all(
            alert.phase in FINISHED for alert in self.status.alerts.values()
        )


class LocalRun:
    def __init__(self, session: Session, plan: Plan, display: Display) -> None:
        self._session = session
        self._client = Client(session.cluster, session.namespace)
        self._plan = plan
        self._display = display
        self._runs: dict[str, _Followed] = {}
        self._unread: dict[str, Json] = {}
        self._changed = asyncio.Event()
        self._cancelling = False
        session.cluster.subscribe(self._observe)

    def cancel(self) -> None:
        self._cancelling = True
        self._changed.set()

    async def follow(self, run: Json) -> Json:
        """Creates the run. Returns it once all runs, alerts and processes have ended."""
        main = (await self._session.apply(run))["metadata"]["uid"]
        while self._unread or not await self._is_over():
            with suppress(TimeoutError):
                async with asyncio.timeout(_POLL_SECONDS):
                    await self._changed.wait()
            self._changed.clear()
            began = time.process_time()
            unread, self._unread = self._unread, {}
            for uid, body in unread.items():
                await self._read(uid, body, is_main=uid == main)
            for followed in self._runs.values():
                await self._show_logs(followed)
                if self._cancelling and not (
                    followed.status.phase in FINISHED or followed.body["spec"].get("cancel")
                ):
                    await self._session.cluster.patch(RUNS, key_of(followed.body), {"spec": {"cancel": True}})
            # The controller shares this process, and telling of a large run must not slow it down.
            await asyncio.sleep(min(time.process_time() - began, _POLL_SECONDS * 5))
        for followed in self._runs.values():
            await self._show_logs(followed)
        return self._runs[main].body

    def _observe(self, kind: Kind, change: Change) -> None:
        if kind == RUNS:
            self._unread[change.body["metadata"]["uid"]] = change.body
        if kind == RUNS or change.type == "DELETED":
            self._changed.set()

    async def _is_over(self) -> bool:
        if not all(followed.is_done for followed in self._runs.values()):
            return False
        return not (await self._session.cluster.list(PODS, None)).items and not self._unread

    async def _read(self, uid: str, body: Json, *, is_main: bool) -> None:
        followed = self._runs.setdefault(
            uid, _Followed(body, "" if is_main else f"{body['spec']['dagName']}/")
        )
        before, status = followed.status, status_of(await self._client.runs.unfolded(body))
        followed.body, followed.status = body, status
        for instance, now in followed.story.changes(status):
            await self._catch_up(followed, instance, now)
            self._display.tell(f"{followed.prefix}{instance}", now)
        if is_main:
            self._display.show(status, self._plan)
        elif (status.phase, status.message) != (before.phase, before.message) and (
            status.message or status.phase in FINISHED
        ):
            self._display.print(verdict(body["metadata"]["name"], status))

    async def _catch_up(self, followed: _Followed, instance: Instance, status: InstanceStatus) -> None:
        """Opens the logs of new attempts, and shows the rest of those that have ended."""
        if getattr(status, "mapped", None) or not status.attempts:
            return
        seen = followed.attempts.get(instance, 0)
        followed.attempts[instance] = status.attempts
        goes_on = status.phase in (Phase.QUEUED, Phase.RUNNING)
        for number in range(max(seen, 1), status.attempts + 1):
            attempt = Attempt(instance, number)
            if number > seen:
                store = await self._store_of(followed)
                followed.tails[attempt] = _Tail(f"{followed.prefix}{instance}", store.attempt(attempt))
            if attempt in followed.tails and not (goes_on and number == status.attempts):
                await followed.tails[attempt].show(self._display, ended=True)

    async def _store_of(self, followed: _Followed) -> RunStore:
        store = await self._session.controller.shared.store_of(followed.body)
        return store.run(followed.status.history_id or "")

    async def _show_logs(self, followed: _Followed) -> None:
        for attempt, tail in list(followed.tails.items()):
            if tail.last_call < time.monotonic():
                del followed.tails[attempt]
            await tail.show(self._display, ended=False)
