"""Labels, well-known objects, and the way any id becomes a Kubernetes name."""

import hashlib
import re
import unicodedata

DAG_LABEL = "dagpod.io/dag"
RUN_LABEL = "dagpod.io/run"
TASK_LABEL = "dagpod.io/task"
BACKFILL_LABEL = "dagpod.io/backfill"

ACTOR_ANNOTATION = "dagpod.io/actor"
"""Who triggered a run, as the client that created it says."""
ARCHIVED_ANNOTATION = "dagpod.io/archived"
"""On a DagRun that a client has read from the store. It is never in the cluster."""
RESTORED_ANNOTATION = "dagpod.io/restored-from"
"""On a new DagRun: the history id of the archived run that it continues."""

CONNECTIONS_SECRET = "dagpod-connections"
VARIABLES = "dagpod-variables"
"""The name of both the ConfigMap and the Secret."""
TASK_SECRETS = "dagpod-task-variables"
"""The Secret for the sensitive variables that tasks set."""
READER_SECRET = "dagpod-reader"

_LONGEST = 63
_LABEL_VALUE = re.compile(r"[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?")


def digest(*parts: object, length: int = 10) -> str:
    return hashlib.sha256("\0".join(map(str, parts)).encode()).hexdigest()[:length]


def suffixed_name(text: str, suffix: str) -> str:
    """A DNS label that starts like `text` and ends in `suffix`, which is what keeps it distinct."""
    plain = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode().lower()
    stem = re.sub(r"[^a-z0-9]+", "-", plain).strip("-")[: _LONGEST - len(suffix) - 1].rstrip("-")
    return f"{stem}-{suffix}" if stem else suffix


def pod_name(run_name: str, run_uid: str, attempt: tuple[tuple[str, int], int]) -> str:
    (task, index), number = attempt
    return suffixed_name(f"{run_name[:24]}-{task}", digest(run_uid, task, index, number, length=12))


def is_secret_key(text: str) -> bool:
    return re.fullmatch(r"[-._a-zA-Z0-9]{1,200}", text) is not None


def label_value(text: str) -> str:
    """`text` itself where a label can hold it, and otherwise a shortened form with a hash."""
    return text if _LABEL_VALUE.fullmatch(text) else suffixed_name(text, digest(text))
