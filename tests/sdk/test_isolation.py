"""Files that only declare DAGs share a process, and no file changes what another one gives."""

import pytest

from dagpod_controller.authoring.containment import is_contained
from dagpod_controller.authoring.sources import Source
from tests.support.python_dags import load, write

HEAD = "import datetime, os, pendulum, sys\nfrom dagpod import DAG, BashOperator, PythonOperator, task\n"
WITNESS = """
    import pendulum
    from airflow.decorators import task_group
    from airflow.models import DAG
    from airflow.operators.bash import BashOperator
    with DAG("witness", description=pendulum.datetime(2027, 1, 1).format("MMMM")):
        task_group("g")(print)()
        BashOperator(task_id="b", bash_command="true")
"""
CONTAINED = [
    "DAG('a', start_date=pendulum.datetime(2027, 1, 1) - datetime.timedelta(days=1)).doc_md = __doc__",
    "@task.branch(retries=1)\ndef work(): os.environ['A'] = 'b'",
    "def work(): os.chdir('/')\nPythonOperator(task_id='a', python_callable=work)",
    "for n in range(3): BashOperator(task_id=f'a{n}'.upper(), bash_command='true')",
]
SPREADING = [
    "pendulum.set_locale('fr')",
    "from pendulum import set_locale as now\nnow('fr')",
    "BashOperator.plain_body = lambda self: None",
    "setattr(BashOperator, 'template_ext', ('true',))",
    "BashOperator.flow.update(branch=True)",
    "(alias := BashOperator).flow['branch'] = True",
    "os.environ['A'] = 'b'",
    "sys.modules['pendulum'] = None",
    "__import__('pendulum').set_locale('fr')",
    "class Mine(BashOperator): pass",
    "from os import *",
    "def work(): pendulum.set_locale('fr')\nwork()",
    "def make(python_callable): python_callable()\nmake(python_callable=lambda: pendulum.set_locale('fr'))",
    "def task(function): function()\n@task\ndef work(): pendulum.set_locale('fr')",
    "@task\ndef work(a=pendulum.set_locale('fr')): pass",
    "@task\ndef work(): pendulum.set_locale('fr')\nwork.function()",
]


@pytest.mark.parametrize("code", CONTAINED + SPREADING)
def test_only_declarations_are_contained(tmp_path, code):
    import pendulum  # noqa: F401 (a file's imports are looked up, and not run)

    file = write(tmp_path, {"a.py": HEAD + code}) / "a.py"
    assert is_contained(Source(str(file))) == (code in CONTAINED)


def test_a_file_gives_the_same_whatever_was_read_before_it(tmp_path):
    def witnesses(folder):
        dags = [dag["spec"] for dag in load(folder).dags if dag["metadata"]["name"].startswith("witness")]
        return [{**spec, "source": None} for spec in dags]

    alone = witnesses(write(tmp_path / "alone", {"a.py": WITNESS}))
    files = {}
    for n, code in enumerate([*SPREADING, "import airflow.decorators.task_group", "os._exit(1)"]):
        files[f"{n}_a.py"] = f"{HEAD}{code}\ndag = DAG('other-{n}')"
        files |= {f"{n}_b{m}.py": WITNESS.replace("witness", f"witness-{n}-{m}") for m in range(8)}
    assert witnesses(write(tmp_path / "together", files)) == alone * 8 * (len(SPREADING) + 2)


def test_a_hang_in_a_shared_process_costs_only_its_own_file(tmp_path):
    files = {f"{n:02}.py": f"from dagpod import DAG\ndag = DAG('d{n}')" for n in range(30)}
    files["20.py"] += "\nwhile True: pass"
    loaded = load(write(tmp_path, files), timeout=4)
    assert [(each.file.name, each.line) for each in loaded.findings] == [("20.py", 3)]
    assert len(loaded.dags) == 29
