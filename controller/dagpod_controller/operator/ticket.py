"""Which attempt of which run a pod stands for.

The pod carries it as an annotation, and sends it with each call.
"""

import base64
from functools import lru_cache
from typing import NamedTuple, Self

import orjson
from pydantic import TypeAdapter

from dagpod_controller.api.attempt import Attempt, Instance
from dagpod_controller.api.base import Json
from dagpod_controller.api.names import pod_name
from dagpod_controller.cluster.interface import Key
from dagpod_controller.operator.identity import Identity
from dagpod_controller.operator.shared import Shared
from dagpod_controller.store.attempts import AttemptStore

TICKET_ANNOTATION = "dagpod.io/ticket"
_FIELDS = TypeAdapter(tuple[str, str, str, str, str, int, int])


class Ticket(NamedTuple):
    run: Key
    run_uid: str
    history_id: str
    attempt: Attempt

    @property
    def pod(self) -> Key:
        return Key(self.run.namespace, pod_name(self.run.name, self.run_uid, self.attempt))

    def encode(self) -> str:
        fields = [*self.run, self.run_uid, self.history_id, *self.attempt.instance, self.attempt.number]
        return base64.urlsafe_b64encode(orjson.dumps(fields)).decode()

    @classmethod
    @lru_cache(maxsize=4096)
    def decode(cls, text: str) -> Self:
        """Raises ValueError for anything that `encode` did not write."""
        namespace, name, uid, history_id, task, index, number = _FIELDS.validate_json(
            base64.urlsafe_b64decode(text)
        )
        return cls(Key(namespace, name), uid, history_id, Attempt(Instance(task, index), number))

    def key(self, identity: Identity) -> str:
        """The key to the task API. It is the same for all attempts of a run, and opens no other run."""
        return identity.sign("run", *self.run, self.run_uid, self.history_id)


async def attempt_store(shared: Shared, ticket: Ticket) -> AttemptStore:
    namespace = await shared.store_of(
        {"metadata": {"uid": ticket.run_uid, "namespace": ticket.run.namespace}}
    )
    return namespace.run(ticket.history_id).attempt(ticket.attempt)


def ticket_of(pod: Json) -> Ticket | None:
    """None for a pod that has our label and is not ours."""
    try:
        return Ticket.decode(pod["metadata"].get("annotations", {}).get(TICKET_ANNOTATION, ""))
    except ValueError:
        return None
