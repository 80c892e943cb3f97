"""A real Prometheus scrapes `dagpod standalone`, with the rules and the dashboard that the chart ships."""

import json
import re
import socket
import subprocess
from contextlib import suppress
from functools import partial
from pathlib import Path

import pytest
import requests
import yaml

from tests.support.waiting import eventually

FILES = Path(__file__).parents[3] / "charts/dagpod/files"
PIPELINE = """
apiVersion: dagpod.io/v1alpha1
kind: DagPool
metadata: {name: warehouse}
spec: {slots: 2}
---
apiVersion: dagpod.io/v1alpha1
kind: Dag
metadata: {name: report}
spec:
  tasks: [{id: load, bash: "sleep {{ params.seconds }}", sla: 5s, pool: warehouse}]
  params: {seconds: 0}
"""


def run_of_report(name, seconds):
    spec = {"dagName": "report", "conf": {"seconds": seconds}}
    return {"apiVersion": "dagpod.io/v1alpha1", "kind": "DagRun", "metadata": {"name": name}, "spec": spec}


def promtool(*arguments, input=None):
    done = subprocess.run(["promtool", *arguments], input=input, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.fixture
def query(standalone, tmp_path):
    """Asks a Prometheus that scrapes the controller. It gives no series until that has started."""
    config = {
        "global": {"scrape_interval": "1s", "evaluation_interval": "1s"},
        "rule_files": [str(FILES / "rules.yaml")],
        "scrape_configs": [
            {"job_name": "dagpod", "static_configs": [{"targets": [standalone.url.removeprefix("http://")]}]}
        ],
    }
    (tmp_path / "prometheus.yml").write_text(yaml.safe_dump(config))
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = f"127.0.0.1:{free.getsockname()[1]}"

    def query(expression):
        with suppress(requests.ConnectionError):
            reply = requests.get(f"http://{address}/api/v1/query", {"query": expression}, timeout=30)
            assert reply.ok, reply.text
            return reply.json()["data"]["result"]

    options = ["--config.file=prometheus.yml", "--storage.tsdb.path=data", f"--web.listen-address={address}"]
    with subprocess.Popen(["prometheus", *options], cwd=tmp_path) as server:
        yield query
        server.terminate()


async def test_a_missed_sla_fires_the_rule_and_fills_the_dashboard(
    query, standalone, standalone_kubectl, standalone_namespace
):
    ours = f'namespace="{standalone_namespace}",dag="report",task="load"'
    standalone_kubectl.apply(PIPELINE)
    await eventually(lambda: query(f"dagpod_sla_misses_total{{{ours}}} == 0"))
    assert not query(f"ALERTS{{{ours}}}")

    standalone_kubectl.apply(run_of_report("quick", 0))
    standalone_kubectl.apply(run_of_report("slow", 600))
    await eventually(lambda: query(f'ALERTS{{alertname="DagpodSlaMissed",alertstate="firing",{ours}}}'))
    assert standalone_kubectl.get("dagrun", "slow")["status"]["phase"] == "Running"

    for panel in json.loads((FILES / "dashboard.json").read_text())["panels"]:
        for target in panel["targets"]:
            expression = re.sub(r"\$__\w+", "5m", re.sub(r"\$(namespace|dag)", ".*", target["expr"]))
            # That panel counts nothing while every Dag is ready.
            expression = expression.replace("== 0", ">= 0")
            await eventually(partial(query, expression))
    for name in set(re.findall(r"dagpod_\w+", (FILES / "rules.yaml").read_text())):
        assert query(name), name
    promtool("check", "metrics", input=requests.get(f"{standalone.url}/metrics", timeout=30).text)
    standalone_kubectl("delete", "dagrun", "slow")


def test_promtool_accepts_the_rules_and_they_fire_when_they_should():
    promtool("check", "rules", FILES / "rules.yaml")
    promtool("test", "rules", Path(__file__).with_name("rules-test.yaml"))
