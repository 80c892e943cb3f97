"""What a file's DAG becomes. All cases are files of one folder, which is loaded once."""

# ruff: noqa: E501 (the DAG files in these tests are text)

import random
from textwrap import dedent, indent

import pytest

from tests.support.python_dags import load, write

HEADER = """\
from datetime import datetime, time, timedelta
import os
import pendulum
from airflow.decorators import setup, task, task_group, teardown
from airflow.models import DAG, Param, Variable
from airflow.models.baseoperator import chain, cross_downstream
from airflow.datasets import Dataset
from airflow.operators import *
from airflow.providers.cncf.kubernetes.operators.pod import KubernetesPodOperator
from airflow.providers.cncf.kubernetes.secret import Secret
def E(*ids): return [EmptyOperator(task_id=id) for id in ids]
"""


def random_graph(seed):
    """A graph, and code that draws each of its edges in another way."""
    rng = random.Random(seed)
    ids = [f"t{number}" for number in range(8)]
    edges = {child: sorted(rng.sample(ids[:at], rng.randint(0, at))) for at, child in enumerate(ids)}
    forms = [
        "{0} >> {1}",
        "{1} << {0}",
        "[{0}] >> {1}",
        "{0} >> [{1}]",
        "chain({0}, [{1}])",
        "{1}.set_upstream({0})",
    ]
    forms += [
        "{0} >> Label('x') >> {1}",
        "{1} << Label('x') << {0}",
        "{0}.output >> {1}",
        "cross_downstream([{0}], [{1}])",
    ]
    lines = [rng.choice(forms).format(parent, child) for child in ids for parent in edges[child]]
    return "\n".join([f"{', '.join(ids)} = E(*{ids})", *lines]), {id: " ".join(edges[id]) for id in ids}


GRAPHS = {
    "chain_pairs": ("a, b, c, d = E(*'abcd'); chain([a, b], [c, d])", {"a": "", "b": "", "c": "a", "d": "b"}),
    "nested_groups": (
        """
        with TaskGroup("g") as g:
            a, = E("a")
            with TaskGroup("h") as h:
                E("b", "c")
            a >> h
        E("first")[0] >> g >> E("last")
        """,
        {"g.a": "first", "g.h.b": "g.a", "g.h.c": "g.a", "first": "", "last": "g.h.b g.h.c"},
    ),
    "repeated_calls": (
        """
        @task
        def step(value=None): ...
        @task_group
        def part(value): return step(value)
        step(part(part(step())))
        """,
        {"step": "", "part.step": "step", "part__1.step": "part.step", "step__1": "part__1.step"},
    ),
    "nothing_waits_for_a_groups_teardown": (
        """
        with TaskGroup("g", prefix_group_id=False) as g:
            up, work, down = E("up", "work", "down")
            up >> work >> down.as_teardown(setups=up)
        g >> E("next")
        """,
        {"up": "", "work": "up", "down": "up work", "next": "work"},
    ),
    "setup_block": (
        """
        @setup
        def up(): ...
        @teardown
        def down(): ...
        with up() >> down():
            chain(*E("a", "b"))
        """,
        {"up": "", "down": "b up", "a": "up", "b": "a"},
    ),
    **{f"random_{seed}": random_graph(seed) for seed in range(10)},
}

TASKS = {
    "plain_bash": ("BashOperator(task_id='t', bash_command='echo {{ ds }}')", {"bash": "echo {{ ds }}"}),
    "bash_with_a_local_path": (
        "BashOperator(task_id='t', bash_command=f'cat {os.path.dirname(__file__)}/x')",
        {"python": {"operator": "BashOperator"}},
    ),
    "bash_with_a_secret": (
        "BashOperator(task_id='t', bash_command='login ' + Variable.get('token'), params={'p': Variable.get('token')})",
        {"python": {"operator": "BashOperator"}},
    ),
    "bash_with_ordered_params": (
        "BashOperator(task_id='t', bash_command='echo {{ params.p }}', params={'p': {'b': 1, 'a': 2}})",
        {"python": {"operator": "BashOperator"}, "params": {"p": {"b": 1, "a": 2}}},
    ),
    "bash_subclass": (
        """
        class Loud(BashOperator):
            def execute(self, context): return super().execute(context).upper()
        Loud(task_id='t', bash_command='echo hi')
        """,
        {"python": {"operator": "Loud"}},
    ),
    "settings": (
        """
        EmptyOperator(task_id='t', trigger_rule='none_failed_or_skipped', pool='Slow_API', sla=timedelta(minutes=90),
                      task_concurrency=2, email='a@example.com; b@example.com', outlets=[Dataset('s3://x')])
        """,
        {
            "empty": {},
            "triggerRule": "none_failed_min_one_success",
            "pool": "slow-api",
            "sla": "1h30m",
            "maxActivePerDag": 2,
            "outlets": ["s3://x"],
            "onFailure": [{"email": {"to": ["a@example.com", "b@example.com"]}}],
            "onSlaMiss": [{"email": {"to": ["a@example.com", "b@example.com"]}}],
        },
    ),
    "priority_adds_up": (
        "EmptyOperator(task_id='t', priority_weight=5) >> E('a', 'b')",
        {"empty": {}, "priority": 7},
    ),
    "time_sensor": (
        "TimeSensor(task_id='t', target_time=time(9, 30), timeout=60, soft_fail=True)",
        {"sensor": {"time": {"at": "09:30:00"}, "interval": "1m", "timeout": "1m", "softFail": True}},
    ),
    "external_sensor": (
        """
        ExternalTaskSensor(task_id='t', external_dag_id='other', external_task_id='load', failed_states=['failed'],
                           execution_date_fn=lambda date: date - timedelta(hours=2))
        """,
        {
            "sensor": {
                "external": {
                    "dagName": "other",
                    "tasks": ["load"],
                    "offset": "2h",
                    "failedPhases": ["Failed", "Cancelled"],
                },
                "interval": "1m",
                "timeout": "7d",
            }
        },
    ),
    "pod": (
        """
        KubernetesPodOperator(task_id='t', image='{{ var.value.image }}', arguments=['{{ ds }}'], env_vars={'A': 1},
                              resources={'request_memory': '1G', 'limit_cpu': 2}, do_xcom_push=True,
                              secrets=[Secret('env', 'token', 'vault', 'key')], image_pull_secrets='one')
        """,
        {
            "container": {
                "image": "{{ var.value.image }}",
                "args": ["{{ ds }}"],
                "outputPath": "/airflow/xcom/return.json",
            },
            "output": "JSON",
            "env": {"A": "1"},
            "pod": {
                "resources": {"requests": {"memory": "1G"}, "limits": {"cpu": "2"}},
                "imagePullSecrets": [{"name": "one"}],
                "env": [{"name": "TOKEN", "valueFrom": {"secretKeyRef": {"name": "vault", "key": "key"}}}],
            },
        },
    ),
    "pod_with_references": (
        """
        KubernetesPodOperator(task_id='t', image='x', env_vars={'DAY': '{{ ds }}', 'to': '/$(DAY)'},
                              cmds=['load', '$(to)'], arguments=['$$(DAY) $(date) $(DAY)'])
        """,
        {
            "container": {
                "image": "x",
                "command": ["load", "/{{ ds }}"],
                "args": ["$(DAY) $(date) {{ ds }}"],
            },
            "env": {"DAY": "{{ ds }}", "to": "/{{ ds }}"},
        },
    ),
    "names_in_the_graph": (
        """
        t, = E('t')
        with TaskGroup('g'): E('a')[0] >> t
        t.doc = ' '.join(f'{each.node_id}={each.label}' for each in t.dag.topological_sort())
        """,
        {"empty": {}, "dependsOn": ["g.a"], "doc": "g.a=a t=t"},
    ),
    "pod_override": (
        """
        from kubernetes.client import models as k8s
        main = k8s.V1Container(name='base', image='mine', resources=k8s.V1ResourceRequirements(limits={'cpu': '1'}))
        pod = k8s.V1Pod(spec=k8s.V1PodSpec(containers=[main], node_selector={'disk': 'ssd'}))
        BashOperator(task_id='t', bash_command='true', executor_config={'pod_override': pod})
        """,
        {
            "bash": "true",
            "image": "mine",
            "pod": {"nodeSelector": {"disk": "ssd"}, "resources": {"limits": {"cpu": "1"}}},
        },
    ),
}

DAGS = {
    "airflow_2_default": ("", {"schedule": "@every 1d"}),
    "text_date": (
        "schedule_interval=None, default_args={'start_date': '2024-05-03'}",
        {"startDate": "2024-05-03T00:00:00+00:00"},
    ),
    "zoned": (
        "schedule='0 9 * * *', start_date=pendulum.datetime(2027, 1, 1, tz='Europe/Oslo'), catchup=True, concurrency=3",
        {
            "schedule": "0 9 * * *",
            "timeZone": "Europe/Oslo",
            "startDate": "2027-01-01T00:00:00+01:00",
            "catchup": True,
            "maxActiveTasks": 3,
        },
    ),
    "moving_start": (
        "schedule='@daily', start_date=pendulum.today('UTC').add(days=-2)",
        {"schedule": "@daily"},
    ),
    "positional": (
        "'Notes', '0 5 * * *', concurrency=5000",
        {"description": "Notes", "schedule": "0 5 * * *", "maxActiveTasks": 1000},
    ),
    "assets": ("schedule=Dataset('a') | Dataset('b') | Dataset('c')", {"assets": {"any": ["a", "b", "c"]}}),
    "params": (
        "schedule=None, params={'n': Param(1, type='integer', minimum=0), 'needed': Param(type='string')}",
        {
            "params": {"n": 1},
            "paramsSchema": {"n": {"type": "integer", "minimum": 0}, "needed": {"type": "string"}},
        },
    ),
    "defaults": (
        "schedule=None, default_args={'retries': 2, 'retry_delay': 90, 'owner': 'data'}",
        {"owner": "data", "defaults": {"retries": 2, "retryDelay": "1m30s"}},
    ),
}


@pytest.fixture(scope="module")
def specs(tmp_path_factory):
    blocks = {name: ("schedule=None", code) for name, (code, _) in (GRAPHS | TASKS).items()}
    blocks |= {name: (arguments, "E('t')") for name, (arguments, _) in DAGS.items()}
    files = {
        f"{name}.py": f"{HEADER}with DAG({name!r}, {arguments}):\n{indent(dedent(code), '    ')}\n"
        for name, (arguments, code) in blocks.items()
    }
    loaded = load(write(tmp_path_factory.mktemp("cases"), files), variables={"token": "s3cret"})
    assert [str(each) for each in loaded.findings if each.severity == "error"] == []
    return {file.path.stem: file.dags[0]["spec"] for file in loaded.files}


@pytest.mark.parametrize("case", GRAPHS)
def test_graph(specs, case):
    assert {task["id"]: " ".join(task.get("dependsOn", [])) for task in specs[case]["tasks"]} == GRAPHS[case][
        1
    ]


@pytest.mark.parametrize("case", TASKS)
def test_task(specs, case):
    assert specs[case]["tasks"][0] == {"id": "t", **TASKS[case][1]}


@pytest.mark.parametrize("case", DAGS)
def test_dag(specs, case):
    assert {key: value for key, value in specs[case].items() if key not in ("dagId", "source", "tasks")} == {
        "maxActiveTasks": 16,
        **DAGS[case][1],
    }


def test_priorities_count_each_relative_once(tmp_path):
    source = """
        import random
        from dagpod import DAG, EmptyOperator
        rng = random.Random(0)
        with DAG("weights") as dag:
            for number in range(60):
                parents = rng.sample(dag.tasks, min(number, 2))
                rule = rng.choice(["downstream", "upstream", "absolute"])
                parents >> EmptyOperator(task_id=f"t{number}", priority_weight=rng.randint(-9, 99), weight_rule=rule)
        for task in dag.tasks:
            relatives = [] if task.weight_rule == "absolute" else task.get_flat_relatives(task.weight_rule == "upstream")
            task.doc = str(sum(each.priority_weight for each in [task, *relatives]))
    """
    tasks = load(write(tmp_path, {"a.py": source})).dags[0]["spec"]["tasks"]
    assert [task.get("priority", 0) for task in tasks] == [int(task["doc"]) for task in tasks]


def test_a_timetable_may_be_set_after_the_dag_is_made(tmp_path):
    source = "from airflow import DAG\ndag = DAG('late')\ndag.timetable = '0 5 * * *'"
    assert load(write(tmp_path, {"a.py": source})).dags[0]["spec"]["schedule"] == "0 5 * * *"


def test_the_shorter_of_a_pods_two_time_limits_counts(tmp_path):
    source = """
        from datetime import timedelta
        from dagpod import DAG, KubernetesPodOperator
        with DAG("limits", default_args={"image": "x", "execution_timeout": timedelta(minutes=5)}):
            KubernetesPodOperator(task_id="a", active_deadline_seconds=60)
            KubernetesPodOperator(task_id="b", active_deadline_seconds=600)
    """
    (dag,) = load(write(tmp_path, {"a.py": source})).dags
    assert [task["timeout"] for task in dag["spec"]["tasks"]] == ["1m", "5m"]
