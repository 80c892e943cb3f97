"""Which of dagpod's modules stand behind each of Airflow's, in the spellings of 1.10, 2 and 3."""

from __future__ import annotations

_DEFINITIONS = """
    sdk.dags sdk.operator sdk.graph sdk.groups sdk.decorators sdk.params sdk.xcom_arg sdk.mapping sdk.assets
    sdk.settings sdk.states sdk.sensor sdk.hooks sdk.timetables sdk.retries sdk.exceptions sdk.defaults
    sdk.logs sdk.plugins sdk.rendering sdk.triggers sdk.running sdk.operators.branching
    compat.services compat.helpers compat.configuration instance_key
"""
_STANDARD = """
    sdk.operators.bash sdk.operators.python sdk.operators.virtualenv sdk.operators.sensors
    sdk.operators.other_dags sdk.operators.email
"""

BEHIND = {
    _DEFINITIONS: """
        airflow sdk sdk.* models models.* decorators decorators.* exceptions datasets datasets.* assets
        assets.* configuration settings version stats plugins_manager providers_manager
        secrets secrets.* timetables timetables.*
        notifications notifications.* triggers triggers.* lineage lineage.* io io.* listeners listeners.*
        serialization serialization.* typing_compat compat compat.* task task.* api api.* jobs jobs.*
        hooks hooks.base hooks.base_hook observability observability.* utils utils.*
        providers.common.compat.sdk providers.standard.exceptions providers.standard.version_compat
        providers.standard.utils.* providers.standard.triggers.* contrib.utils.weekday
    """,
    _STANDARD + _DEFINITIONS: """
        operators sensors sensors.base sensors.base_sensor_operator
        operators.{bash,python,branch,dummy,email,latest_only,subdag}{,_operator}
        operators.{empty,datetime,weekday,trigger_dagrun,dagrun_operator,sensors}
        sensors.{bash,python,filesystem,weekday,time_sensor}
        sensors.{date_time,time_delta,external_task}{,_sensor}
        contrib.sensors.{bash,python,file,weekday}_sensor hooks.filesystem contrib.hooks.fs_hook
        providers.standard.{operators,sensors,decorators}.* providers.standard.hooks.filesystem
    """,
    "compat.timezone": "utils.timezone sdk.timezone",
    "templating.macros": "macros sdk.execution_time.macros",
    "compat.yaml": "utils.yaml sdk.yaml",
    "sdk.operators.email": "utils.email providers.smtp.operators.smtp",
    "sdk.operators.http": "providers.http.{hooks,operators,sensors}.http",
    "sdk.operators.databases": """
        providers.{postgres.hooks.postgres,mysql.hooks.mysql,sqlite.hooks.sqlite}
        providers.common.sql.hooks.{sql,handlers}
    """,
    "sdk.operators.sql": """
        providers.common.sql.{operators,sensors}.sql providers.amazon.aws.operators.redshift_sql
        providers.{postgres.operators.postgres,mysql.operators.mysql,sqlite.operators.sqlite}
        providers.{microsoft.mssql.operators.mssql,oracle.operators.oracle,jdbc.operators.jdbc}
        providers.snowflake.operators.snowflake
    """,
    "sdk.operators.kubernetes": """
        providers.cncf.kubernetes.operators.{pod,kubernetes_pod} providers.cncf.kubernetes.secret
        kubernetes.secret contrib.kubernetes.secret
    """,
}
"""Keys are below `dagpod`, values below `airflow`. Braces expand as in a shell; `*` is any module below."""

RENAMED = {
    "DummyOperator": "EmptyOperator",
    "SimpleHttpOperator": "HttpOperator",
    "TimeSensorAsync": "TimeSensor",
    "TimeDeltaSensorAsync": "TimeDeltaSensor",
    "DateTimeSensorAsync": "DateTimeSensor",
    "DatasetAll": "AssetAll",
    "DatasetAny": "AssetAny",
    "DatasetOrTimeSchedule": "AssetOrTimeSchedule",
    "AsyncCallback": "Callback",
    "SyncCallback": "Callback",
    "EdgeModifier": "Label",
    "BaseEventTrigger": "BaseTrigger",
    "AbstractOperator": "BaseOperator",
    "Operator": "BaseOperator",
    "DependencyMixin": "Node",
    "TaskMixin": "Node",
    "PlainXComArg": "XComArg",
    "DecoratedMappedOperator": "MappedOperator",
    "OperatorPartial": "PartialOperator",
    "TaskDecorator": "TaskFunction",
    "AirflowJsonEncoder": "XComEncoder",
    "XCOM_RETURN_KEY": "RETURN_KEY",
    "SET_DURING_EXECUTION": "NOTSET",
    "send_email_smtp": "send_email",
    "RemovedInAirflow4Warning": "RemovedInAirflow3Warning",
    "__version__": "version",
}
