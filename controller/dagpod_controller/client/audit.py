"""The audit log. The controller writes it from what it sees. Clients tell it the rest in Events."""

import secrets
from contextlib import suppress
from typing import Literal

from dagpod_controller.client.reader import NoReader
from dagpod_controller.client.session import Session
from dagpod_controller.cluster.interface import EVENTS, Forbidden, Kind
from dagpod_controller.store.audit import AUDIT_LABEL, Action, AuditEntry, AuditPage, AuditQuery, entry_in


class Audit:
    def __init__(self, session: Session) -> None:
        self._session = session

    async def page(self, query: AuditQuery) -> AuditPage:
        """Newest first."""
        entries: list[AuditEntry] = []
        with suppress(NoReader):
            rows = await self._session.reader.json(
                "audit", query=query.model_dump_json(exclude_defaults=True)
            )
            entries += map(AuditEntry.model_validate, rows)
        if query.dag is None:
            events = await self._session.cluster.list(EVENTS, self._session.namespace, labels=AUDIT_LABEL)
            entries += filter(None, map(entry_in, events.items))
        later = {entry.position: entry for entry in entries if entry.position > (query.after or "")}
        first = sorted(later)[: query.limit]
        return AuditPage(
            entries=[later[at] for at in first], next=first[-1] if len(later) > query.limit else None
        )

    async def report(
        self,
        action: Action,
        kind: Literal["Variable", "Connection"],
        names: list[str],
        holder: tuple[Kind, str],
    ) -> None:
        """`holder` is the Secret or ConfigMap that was changed. Values are never reported."""
        now, actor = self._session.clock(), await self._session.actor()
        more = f"and {len(names) - 1} more: {', '.join(names[1:])}"[:500] if len(names) > 1 else ""
        entry = AuditEntry(
            id=secrets.token_hex(8),
            time=now,
            actor=actor,
            action=action,
            kind=kind,
            name=names[0],
            detail=more,
        )
        event = {
            "metadata": {
                "name": f"{holder[1]}.{entry.id}",
                "namespace": self._session.namespace,
                "labels": {AUDIT_LABEL: "true"},
                "annotations": {AUDIT_LABEL: entry.model_dump_json()},
            },
            "involvedObject": {"apiVersion": "v1", "kind": holder[0].name}
            | self._session.key(holder[1])._asdict(),
            "type": "Normal",
            "reason": f"{action}{kind}",
            "message": f"{names[0]} {more}".strip() + f", by {actor}",
            "source": {"component": "dagpod"},
            "lastTimestamp": now.strftime("%Y-%m-%dT%H:%M:%SZ"),
        }
        # The change has been made, as it could have been with kubectl.
        with suppress(Forbidden):
            await self._session.cluster.create(EVENTS, event)
