"""What DAG authors import, and what runs in a task pod.

Every task's start imports this module, so each name is imported only when it is first used.
"""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from dagpod.sdk.assets import Asset as Asset
    from dagpod.sdk.assets import AssetAll as AssetAll
    from dagpod.sdk.assets import AssetAny as AssetAny
    from dagpod.sdk.dags import DAG as DAG
    from dagpod.sdk.dags import dag as dag
    from dagpod.sdk.decorators import asset as asset
    from dagpod.sdk.decorators import setup as setup
    from dagpod.sdk.decorators import task as task
    from dagpod.sdk.decorators import teardown as teardown
    from dagpod.sdk.exceptions import AirflowException as AirflowException
    from dagpod.sdk.exceptions import AirflowFailException as AirflowFailException
    from dagpod.sdk.exceptions import AirflowSkipException as AirflowSkipException
    from dagpod.sdk.graph import Label as Label
    from dagpod.sdk.graph import chain as chain
    from dagpod.sdk.graph import chain_linear as chain_linear
    from dagpod.sdk.graph import cross_downstream as cross_downstream
    from dagpod.sdk.groups import TaskGroup as TaskGroup
    from dagpod.sdk.groups import task_group as task_group
    from dagpod.sdk.hooks import BaseHook as BaseHook
    from dagpod.sdk.hooks import BaseNotifier as BaseNotifier
    from dagpod.sdk.operator import BaseOperator as BaseOperator
    from dagpod.sdk.operator import Context as Context
    from dagpod.sdk.operators.bash import BashOperator as BashOperator
    from dagpod.sdk.operators.bash import BashSensor as BashSensor
    from dagpod.sdk.operators.branching import BaseBranchOperator as BaseBranchOperator
    from dagpod.sdk.operators.branching import BranchDateTimeOperator as BranchDateTimeOperator
    from dagpod.sdk.operators.branching import BranchDayOfWeekOperator as BranchDayOfWeekOperator
    from dagpod.sdk.operators.branching import EmptyOperator as EmptyOperator
    from dagpod.sdk.operators.branching import LatestOnlyOperator as LatestOnlyOperator
    from dagpod.sdk.operators.email import EmailOperator as EmailOperator
    from dagpod.sdk.operators.http import HttpOperator as HttpOperator
    from dagpod.sdk.operators.http import HttpSensor as HttpSensor
    from dagpod.sdk.operators.kubernetes import KubernetesPodOperator as KubernetesPodOperator
    from dagpod.sdk.operators.other_dags import ExternalTaskSensor as ExternalTaskSensor
    from dagpod.sdk.operators.other_dags import TriggerDagRunOperator as TriggerDagRunOperator
    from dagpod.sdk.operators.python import BranchPythonOperator as BranchPythonOperator
    from dagpod.sdk.operators.python import PythonOperator as PythonOperator
    from dagpod.sdk.operators.python import PythonSensor as PythonSensor
    from dagpod.sdk.operators.python import ShortCircuitOperator as ShortCircuitOperator
    from dagpod.sdk.operators.sensors import DateTimeSensor as DateTimeSensor
    from dagpod.sdk.operators.sensors import DayOfWeekSensor as DayOfWeekSensor
    from dagpod.sdk.operators.sensors import FileSensor as FileSensor
    from dagpod.sdk.operators.sensors import TimeDeltaSensor as TimeDeltaSensor
    from dagpod.sdk.operators.sensors import TimeSensor as TimeSensor
    from dagpod.sdk.operators.sensors import WaitSensor as WaitSensor
    from dagpod.sdk.operators.sql import SQLExecuteQueryOperator as SQLExecuteQueryOperator
    from dagpod.sdk.operators.sql import SqlSensor as SqlSensor
    from dagpod.sdk.operators.virtualenv import ExternalPythonOperator as ExternalPythonOperator
    from dagpod.sdk.operators.virtualenv import PythonVirtualenvOperator as PythonVirtualenvOperator
    from dagpod.sdk.params import Param as Param
    from dagpod.sdk.rendering import literal as literal
    from dagpod.sdk.running import get_current_context as get_current_context
    from dagpod.sdk.sensor import BaseSensorOperator as BaseSensorOperator
    from dagpod.sdk.sensor import PokeReturnValue as PokeReturnValue
    from dagpod.sdk.settings import Connection as Connection
    from dagpod.sdk.settings import Variable as Variable
    from dagpod.sdk.states import TriggerRule as TriggerRule
    from dagpod.sdk.states import WeekDay as WeekDay
    from dagpod.sdk.timetables import AssetOrTimeSchedule as AssetOrTimeSchedule
    from dagpod.sdk.timetables import CronDataIntervalTimetable as CronDataIntervalTimetable
    from dagpod.sdk.timetables import CronTriggerTimetable as CronTriggerTimetable
    from dagpod.sdk.xcom_arg import XComArg as XComArg

_EXPORTS = {
    "assets": "Asset AssetAll AssetAny",
    "dags": "DAG dag",
    "decorators": "asset setup task teardown",
    "exceptions": "AirflowException AirflowFailException AirflowSkipException",
    "graph": "Label chain chain_linear cross_downstream",
    "groups": "TaskGroup task_group",
    "hooks": "BaseHook BaseNotifier",
    "operator": "BaseOperator Context",
    "operators.bash": "BashOperator BashSensor",
    "operators.branching": (
        "BaseBranchOperator BranchDateTimeOperator BranchDayOfWeekOperator EmptyOperator LatestOnlyOperator"
    ),
    "operators.email": "EmailOperator",
    "operators.http": "HttpOperator HttpSensor",
    "operators.kubernetes": "KubernetesPodOperator",
    "operators.other_dags": "ExternalTaskSensor TriggerDagRunOperator",
    "operators.python": "BranchPythonOperator PythonOperator PythonSensor ShortCircuitOperator",
    "operators.sensors": "DateTimeSensor DayOfWeekSensor FileSensor TimeDeltaSensor TimeSensor WaitSensor",
    "operators.sql": "SQLExecuteQueryOperator SqlSensor",
    "operators.virtualenv": "ExternalPythonOperator PythonVirtualenvOperator",
    "params": "Param",
    "rendering": "literal",
    "running": "get_current_context",
    "sensor": "BaseSensorOperator PokeReturnValue",
    "settings": "Connection Variable",
    "states": "TriggerRule WeekDay",
    "timetables": "AssetOrTimeSchedule CronDataIntervalTimetable CronTriggerTimetable",
    "xcom_arg": "XComArg",
}
_MODULES = {name: module for module, names in _EXPORTS.items() for name in names.split()}

if not TYPE_CHECKING:
    __all__ = sorted(_MODULES)

    def __getattr__(name):
        if name not in _MODULES:
            raise AttributeError(f"module 'dagpod' has no attribute {name!r}")
        return getattr(__import__(f"dagpod.sdk.{_MODULES[name]}", fromlist=[name]), name)
