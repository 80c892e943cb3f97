"""bash, python and sensors, through the controller."""

from tests.runtime.shapes import python


async def test_bash(run_dag):
    text = "$$ $(HOME) \\ é\r\t" * 20_000
    scripts = {
        "large": f"wc -c <<'EOF'\n{text}\nEOF",
        "skips": "exit 99",
        "fails": "echo fine; echo broken >&2; exit 7",
        "cleans": "trap '' TERM; trap 'kill 0' EXIT; echo done",
        "piped": "yes | head -1",
        "undefined": "echo {{ nope }}",
    }
    tasks = [{"id": id, "bash": script} for id, script in scripts.items()]
    tasks.append({"id": "env", "bash": 'echo "$DAY $AIRFLOW_CTX_TASK_ID"', "env": {"DAY": "{{ ds }}"}})
    tasks.append({"id": "huge", "bash": "true", "env": {"BIG": "{{ 'x' * 200000 }}"}})
    tasks.append({"id": "json", "bash": "echo nope", "output": "JSON"})
    run = await run_dag({"tasks": tasks}, logical_date="2027-01-05")
    assert int(await run.xcom("large")) == len(text.encode()) + 1
    assert await run.xcom("cleans") == "done"
    assert run.phases["skips"] == "Skipped"
    assert run.tasks["fails"].message == "exit code 7: broken"
    assert await run.log("piped") == "y\n"
    assert run.tasks["undefined"].message == "bash: UndefinedError: 'nope' is undefined"
    assert await run.xcom("env") == "2027-01-05 env"
    assert run.tasks["huge"].message.startswith("env.BIG has 200,000 bytes")
    assert run.tasks["json"].reason == "InvalidOutput"


async def test_python(run_dag):
    variables = """
        from dagpod.variables import Variable
        async def main(var):
            Variable.set("cursor", {"n": 1}, serialize_json=True)
            return [var.json.cursor, Variable.get("absent", None)]
    """
    tasks = [
        python(
            "fills",
            "def main(a, ds, b=2, **rest): return [a, ds, b, 'ti' in rest]",
            args={"a": "{{ 1 + 1 }}"},
        ),
        python("raises", "def inner():\n    return 1 / 0\ndef main():\n    inner()"),
        python("final", "from dagpod.errors import FailTask\ndef main(): raise FailTask('no')", retries=3),
        python("exits", "import sys\ndef main(): sys.exit(4)"),
        python("crashes", "import os\ndef main(): os.abort()"),
        python("unclosed", "file = open('kept', 'w')\ndef main(): file.write('all')"),
        {"id": "reads", "dependsOn": ["unclosed"], "bash": "cat kept"},
        python("variables", variables),
        {"id": "named", "python": {"callable": "string:capwords", "args": {"s": "a  b"}}},
    ]
    run = await run_dag({"tasks": tasks, "workspace": {"size": "1Gi"}}, logical_date="2027-01-05")
    assert await run.xcom("fills") == ["2", "2027-01-05", 2, True]
    assert run.tasks["raises"].message == "ZeroDivisionError: division by zero"
    frames = [line.strip() for line in (await run.log("raises")).splitlines() if "File" in line]
    assert frames == ['File "python.source", line 4, in main', 'File "python.source", line 2, in inner']
    assert (run.phases["final"], run.tasks["final"].attempts) == ("Failed", 1)
    assert run.tasks["exits"].message == "exit code 4"
    assert "signal 6" in run.tasks["crashes"].message
    assert await run.xcom("reads") == "all"
    assert await run.xcom("variables") == [{"n": 1}, None]
    assert await run.xcom("named") == "A B"


async def test_sensors(run_dag, tmp_path):
    counted = f"cd {tmp_path}; echo >> checks; test $(wc -l < checks) = 3 && mkdir -p a/b && touch a/b/c.csv"
    sensors = {
        "rescheduled": {"bash": counted, "mode": "reschedule"},
        "file": {"file": {"path": f"{tmp_path}/**/*.csv"}},
        "python": {
            "python": {"source": "seen = []\ndef main(): seen.append(1); return len(seen) > 2 and seen"}
        },
        "late": {"bash": "false", "timeout": "200ms", "interval": "1h", "mode": "reschedule"},
        "soft": {"file": {"path": f"{tmp_path}/{{{{ params.name }}}}"}, "timeout": "200ms", "softFail": True},
    }
    tasks = [
        {"id": id, "retries": 2, "sensor": {"interval": "50ms"} | sensor} for id, sensor in sensors.items()
    ]
    (tmp_path / "other").touch()
    run = await run_dag({"tasks": tasks}, conf={"name": "*"})
    assert (run.phases["rescheduled"], run.tasks["rescheduled"].attempts) == ("Succeeded", 3)
    assert await run.xcom("file") == [f"{tmp_path}/a/b/c.csv"]
    assert await run.xcom("python") == [1, 1, 1]
    assert (run.phases["late"], run.tasks["late"].reason) == ("Failed", "SensorTimeout")
    assert run.phases["soft"] == "Skipped"
