"""Writes the audit log: from the changes that the controller sees, and from the Events that clients leave."""

from collections import defaultdict, deque
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime, timedelta
from typing import NamedTuple

from dagpod_controller.api import limits
from dagpod_controller.api.base import Json
from dagpod_controller.api.names import ACTOR_ANNOTATION, RESTORED_ANNOTATION
from dagpod_controller.api.run_status import FINISHED
from dagpod_controller.api.scalars import parse_moment
from dagpod_controller.cluster.interface import CUSTOM_KINDS, DAGS, EVENTS, NAMESPACES, RUNS, Key, NotFound
from dagpod_controller.operator.shared import Shared
from dagpod_controller.store.audit import (
    AUDIT_LABEL,
    CHANGE_ANNOTATION,
    Action,
    AuditEntry,
    AuditQuery,
    entry_in,
)
from dagpod_controller.store.blobs import each
from dagpod_controller.store.summary import history_id_of

_COLLECT_EVENTS = timedelta(minutes=5)
"""Events last an hour, and listing them is dear. Meanwhile clients read them directly."""
_OVERLAP = timedelta(minutes=10)
"""How far before the log's last entry a restart takes it up again."""
_BACKLOG = 20_000
_ALL_EVENTS = Key("", "")


def _annotation(body: Json, name: str) -> str | None:
    return body["metadata"].get("annotations", {}).get(name) or None


def _signer(old: Json | None, new: Json) -> str | None:
    """A signature that was there before belongs to an earlier change."""
    signature = _annotation(new, CHANGE_ANNOTATION)
    return (
        signature.partition(" ")[2]
        if signature and signature != (old and _annotation(old, CHANGE_ANNOTATION))
        else None
    )


def _entry(
    body: Json, deed: str, action: Action, time: datetime, actor: str | None, detail: str = ""
) -> AuditEntry:
    name = body["metadata"]["name"]
    return AuditEntry(
        id=deed,
        time=time,
        actor=actor[:250] if actor else None,
        action=action,
        kind=body["kind"],
        name=name,
        dag_name=name if body["kind"] == DAGS.name else body["spec"].get("dagName"),
        detail=detail[: limits.MESSAGE_LENGTH],
    )


def _creation(new: Json) -> Iterator[AuditEntry]:
    uid, created, spec = (
        new["metadata"]["uid"],
        parse_moment(new["metadata"]["creationTimestamp"]),
        new["spec"],
    )
    actor = _annotation(new, ACTOR_ANNOTATION)
    if new["kind"] == RUNS.name:
        if spec.get("runType", "Manual") == "Manual" and not _annotation(new, RESTORED_ANNOTATION):
            yield _entry(new, uid, "Trigger", created, actor)
    elif new["metadata"]["generation"] == 1:
        dates = f"{spec['startDate']} to {spec['endDate']}" if "dagName" in spec else ""
        yield _entry(new, uid, "Create", created, actor or _signer(None, new), dates)


def _edit(old: Json, new: Json, now: datetime) -> Iterator[AuditEntry]:
    before, after = old["spec"], new["spec"]
    actions: list[Action] = []
    if after.get("cancel") and not before.get("cancel"):
        actions.append("Cancel")
    if bool(after.get("suspend")) != bool(before.get("suspend")):
        actions.append("Pause" if after.get("suspend") else "Unpause")
    changed = [
        field
        for field in sorted({*before, *after} - {"cancel", "suspend"})
        if before.get(field) != after.get(field)
    ]
    if changed and new["kind"] != RUNS.name:
        actions.append("Edit")
    for action in actions:
        deed = f"{new['metadata']['uid']}/{new['metadata']['generation']}/{action}"
        yield _entry(
            new, deed, action, now, _signer(old, new), ", ".join(changed) if action == "Edit" else ""
        )


def _interventions(old: Json | None, new: Json, now: datetime) -> Iterator[AuditEntry]:
    asked = new["spec"].get("interventions", [])
    if old:
        seen = max(
            len(old["spec"].get("interventions", [])), old.get("status", {}).get("appliedInterventions", 0)
        )
    else:
        # A restored run brings along those that are in the log already.
        restored = _annotation(new, RESTORED_ANNOTATION) is not None
        seen = max(new.get("status", {}).get("appliedInterventions", 0), len(asked) - 1 if restored else 0)
    for position, one in enumerate(asked[seen:], seen):
        # A time in the future would keep the entry at the top of the log.
        time = min(parse_moment(one["time"]), now) if "time" in one else now
        options = [option for option in ("upstream", "downstream", "onlyFailed") if one.get(option)]
        options += [f"indexes {one['indexes']}"] if "indexes" in one else []
        detail = ", ".join(one.get("tasks") or ["all tasks"]) + (
            f" ({', '.join(options)})" if options else ""
        )
        yield _entry(
            new,
            f"{history_id_of(new)}/{position}",
            one["action"],
            time,
            one.get("actor"),
            detail,
        )


def deeds(old: Json | None, new: Json | None, now: datetime) -> Iterator[AuditEntry]:
    """What somebody must have done to turn one state of an object into the next."""
    if new is None:
        # Finished runs are deleted all the time, by the pruner.
        if old and (old["kind"] != RUNS.name or old.get("status", {}).get("phase") not in FINISHED):
            yield _entry(old, f"{old['metadata']['uid']}/Delete", "Delete", now, None)
    elif old is None or old["metadata"]["generation"] != new["metadata"]["generation"]:
        yield from _edit(old, new, now) if old else _creation(new)
        yield from _interventions(old, new, now)


class _Pending(NamedTuple):
    entry: AuditEntry
    subject_created: str
    found_at_start: bool


class Auditor:
    def __init__(self, shared: Shared) -> None:
        self._shared = shared
        self._started = False
        self._pending: dict[str, deque[_Pending]] = defaultdict(lambda: deque(maxlen=_BACKLOG))
        self._resumed_at: dict[str, datetime | None] = {}
        self._collected: set[str] = set()
        self._queue = shared.queue("audit", self._reconcile, workers=2)
        for kind in CUSTOM_KINDS:
            shared.cache.subscribe(kind, self._observe)

    async def run(self) -> None:
        self._started = True
        self._queue.add(_ALL_EVENTS)
        await self._queue.run()

    def _observe(self, key: Key, old: Json | None, new: Json | None) -> None:
        # A time that no calendar has must not stop the cache from telling the other parts.
        with suppress(ValueError):
            for entry in deeds(old, new, self._shared.clock()):
                self._add(entry, new or old or {}, found_at_start=not self._started)

    def _add(self, entry: AuditEntry, subject: Json, *, found_at_start: bool = False) -> None:
        metadata = subject["metadata"]
        self._pending[metadata["namespace"]].append(
            _Pending(entry, metadata["creationTimestamp"], found_at_start)
        )
        self._queue.add(Key(metadata["namespace"], "audit"))

    async def _reconcile(self, key: Key) -> datetime | None:
        if key == _ALL_EVENTS:
            await self._collect_events()
            return self._shared.clock() + _COLLECT_EVENTS
        batch = self._pending.pop(key.namespace, deque())
        try:
            await self._write(key.namespace, batch)
        except Exception:
            self._pending[key.namespace].extend(batch)
            raise
        return None

    async def _write(self, name: str, batch: deque[_Pending]) -> None:
        try:
            namespace = (await self._shared.fresh.get(NAMESPACES, Key("", name)))["metadata"]
        except NotFound:
            return
        audit = self._shared.store.namespace(namespace["uid"]).audit
        if name not in self._resumed_at:
            newest = await audit.find(AuditQuery(limit=1))
            self._resumed_at[name] = min(newest[0].time, self._shared.clock()) - _OVERLAP if newest else None
        since = self._resumed_at[name]
        entries = [
            entry
            for entry, created, found_at_start in batch
            # What is older than the namespace was in an earlier one of that name.
            if created >= namespace["creationTimestamp"]
            and not (found_at_start and since and entry.time < since)
        ]
        await each(audit.add, entries)

    async def _collect_events(self) -> None:
        events = []
        for namespace in self._shared.settings.scopes:
            events += (
                await self._shared.cluster.list(EVENTS, namespace, labels=AUDIT_LABEL, metadata_only=True)
            ).items
        for event in events:
            if event["metadata"]["uid"] not in self._collected and (entry := entry_in(event)):
                self._add(entry, event)
        self._collected = {event["metadata"]["uid"] for event in events}
