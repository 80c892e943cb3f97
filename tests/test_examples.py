"""Every example at the top of examples/ runs to success, as a user would try it."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

DAGPOD = Path(sys.executable).with_name("dagpod")
FILES = sorted(
    path for path in (Path(__file__).parents[1] / "examples").iterdir() if path.suffix in (".yaml", ".py")
)


def dagpod(*arguments):
    result = subprocess.run([DAGPOD, *arguments, "-o", "json"], capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


@pytest.mark.parametrize("file", FILES, ids=lambda file: file.name)
def test_example(file):
    rendered = dagpod("render", file)
    first = next(each for each in rendered.get("items", [rendered]) if each["kind"] == "Dag")
    assert dagpod("run", file, "--dag", first["metadata"]["name"])["status"]["phase"] == "Succeeded"
