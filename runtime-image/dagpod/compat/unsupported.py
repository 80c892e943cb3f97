"""Names of Airflow's that dagpod knows and does not support.

They can be imported, since files often name them only in annotations, and providers in code that never runs
here. Using one is a finding while a file is read, and an error in a task.
"""

from __future__ import annotations

import functools
import sys
from typing import Any

from dagpod.errors import FailTask
from dagpod.sdk import findings
from dagpod.sdk.graph import Node

_DATABASE = "there is no metadata database, so use the task's context, `dagpod runs` or the metrics"
_ADVICE = {
    _DATABASE: """
        DagRun DagModel DagBag DagTag TaskFail TaskReschedule SlaMiss Log Pool RenderedTaskInstanceFields
        SerializedDagModel BaseJob Job Session engine create_session provide_session clear_task_instances
        merge_conn get_last_dagrun
        set_state set_dag_run_state_to_failed set_dag_run_state_to_success
    """,
    "take the running one from the context, as `ti`": "TaskInstance RuntimeTaskInstance",
    "use `ti.xcom_pull` and `ti.xcom_push`": "XCom XComModel BaseXCom LazyXComAccess",
    "use TriggerDagRunOperator": "trigger_dag get_current_api_client Client DagRunOrder",
    "put its tasks in a TaskGroup": "SubDagOperator",
    "list the assets themselves in `outlets` and `schedule`": "AssetAlias DatasetAlias",
    "an asset's update carries no metadata, so pass the values in a variable": "Metadata",
    "let a sensor with the asset in `outlets` watch the source": """
        AssetWatcher FileDeleteTrigger DirectoryFileDeleteTrigger FileTrigger MessageQueueTrigger
    """,
    "the namespace is the boundary of trust, so use Kubernetes RBAC": "AssetAccessControl",
    "schedule the DAG on the asset": "AssetEventSensor DataIntervalEnd",
    "use a cron expression, and a ShortCircuitOperator for the days to leave out": """
        Timetable DagRunInfo DataInterval TimeRestriction EventsTimetable MultipleCronTriggerTimetable
        ContinuousTimetable
    """,
    "assets have no partitions, so schedule by time or on the whole asset": """
        CronPartitionTimetable PartitionedAssetTimetable PartitionedAtRuntime
    """,
    "wait in a sensor, and let a person decide with `dagpod mark`": """
        HITLOperator HITLBranchOperator HITLEntryOperator ApprovalOperator request_input
    """,
    "loop inside one task, or let the DAG trigger itself": "LoopDecision",
    "there is no state store, so keep state in a variable or the workspace": "NEVER_EXPIRE",
    "use fsspec, or the provider's hook": "ObjectStoragePath",
    "connections and variables come from Kubernetes Secrets": "BaseSecretsBackend",
}
ADVICE = {name: advice for advice, names in _ADVICE.items() for name in names.split()}
CONTEXT_ADVICE = {
    "inlet_events": "read `triggering_asset_events`, which has each asset's last update",
    "outlet_events": ADVICE["Metadata"],
    "task_state_store": ADVICE["NEVER_EXPIRE"],
    "asset_state_store": ADVICE["NEVER_EXPIRE"],
}
"""Names that a task's context lacks."""


def message(name: str) -> str:
    return f"{name} is not supported: {(ADVICE | CONTEXT_ADVICE)[name]}"


def _use(name: str) -> Any:
    if findings.current is None:
        raise FailTask(message(name), reason="NotSupported")
    if findings.current.owns(sys._getframe(2).f_code.co_filename):
        findings.refuse(message(name))
    return _Result(name)


class _Result(Node):
    """What an unsupported call gives while a file is read, so that the rest of the file is checked too."""

    def __init__(self, name: str) -> None:
        self._name = name

    @property
    def roots(self) -> list[Any]:
        return []

    leaves = roots

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return _use(self._name)

    def __getattr__(self, attribute: str) -> Any:
        if attribute.startswith("_") or attribute == "template_fields":
            raise AttributeError(attribute)
        return self


class StandIn(type):
    origin: str

    def __call__(cls, *args: Any, **kwargs: Any) -> Any:
        if cls.origin == "provide_session":
            return _Result(cls.origin)
        return _use(cls.origin)

    def __getattr__(cls, attribute: str) -> Any:
        if attribute.startswith("_"):
            raise AttributeError(attribute)
        return _Result(cls.origin)


@functools.cache
def stand_in(name: str) -> StandIn:
    return StandIn(name, (), {"origin": name})
