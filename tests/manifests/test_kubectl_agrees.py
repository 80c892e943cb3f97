"""What dagpod reads and writes, against kubectl's own parser and a real API server."""

import json
import random
import subprocess

import pytest
import yaml

from dagpod_controller.manifests.writer import to_yaml
from tests.manifests.samples import DAG, HEAD
from tests.manifests.values import SPELLINGS, random_value


@pytest.fixture
def through_kubectl(control_plane):
    def through_kubectl(text):
        command = [control_plane.kubectl, "--kubeconfig", control_plane.kubeconfig]
        command += ["create", "--dry-run=server", "-o", "json", "-f", "-"]
        return json.loads(
            subprocess.run(command, input=text.encode(), stdout=subprocess.PIPE, check=True).stdout
        )

    return through_kubectl


def test_unquoted_params_mean_what_they_mean_to_kubectl(load_text, through_kubectl):
    spellings = [text for text in SPELLINGS if text not in ("-", "<<")]
    params = "".join(f"      - {text}\n" for text in spellings)
    text = f"{HEAD}  tasks: [{{id: a, bash: ls}}]\n  params:\n    all:\n{params}"
    ours, theirs = (
        body["spec"]["params"]["all"] for body in (load_text(text).resources[0].body, through_kubectl(text))
    )
    assert dict(zip(spellings, map(repr, ours), strict=True)) == dict(
        zip(spellings, map(repr, theirs), strict=True)
    )


def test_written_yaml_comes_back_the_same_from_every_parser(load_text, through_kubectl):
    dice = random.Random(4)
    values = [*SPELLINGS, dict.fromkeys(SPELLINGS, 1), *(random_value(dice) for _ in range(2000))]
    body = load_text(DAG).resources[0].body
    body["spec"]["params"] = {"all": values}
    text = to_yaml(body)
    assert yaml.load(text, yaml.CSafeLoader) == body
    assert load_text(text).resources[0].body == body
    assert through_kubectl(text)["spec"]["params"]["all"] == values


def test_a_script_is_written_as_a_block():
    assert to_yaml({"bash": "cd /data\nls\n", "retries": "2"}) == 'bash: |\n  cd /data\n  ls\nretries: "2"\n'
