"""Help, flags, errors and completion."""

import re

import click
import pytest

from dagpod_controller.cli.main import dagpod as root
from tests.cli.command import PROGRAM


def test_help_imports_nothing_heavy(dagpod):
    result = dagpod("--help", env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert "standalone" in result.stdout
    assert "dagpod_controller.cli.main" in result.stderr
    assert not re.search(r"\| +(pydantic|asyncio|aiohttp|rich|yaml)$", result.stderr, re.MULTILINE)


def test_every_listed_command_exists_and_is_in_the_manual(request):
    manual = (request.config.rootpath / "docs" / "cli.md").read_text()
    context = click.Context(root)
    for name in root.list_commands(context):
        command = root.get_command(context, name)
        assert (command.name, bool(command.help)) == (name, True)
        assert f"| `{name}" in manual
        options = [
            option.opts for option in command.params if isinstance(option, click.Option) and not option.hidden
        ]
        assert [names for names in options if not any(name in manual for name in names)] == []


def test_as_a_kubectl_plugin_it_calls_itself_so(dagpod):
    usage = dagpod("logs", "-h", program=PROGRAM.with_name("kubectl-dag")).stdout
    assert usage.startswith("Usage: kubectl dag logs")


@pytest.mark.parametrize(
    ("arguments", "code", "words"),
    [
        (["triger", "etl"], 2, "did you mean 'trigger'?"),
        (["logs", "only-a-run"], 2, "(see `dagpod logs --help`)"),
        (["-o", "xml", "runs"], 2, "json, yaml"),
        (["pause", "etl", "-A"], 2, "takes no -A"),
        (["trigger", "etl", "--conf", "{city: "], 2, "--conf"),
        (["trigger", "etl", "--date", "01/02/2027"], 2, "like 2027-01-31"),
        (["clear", "etl-1", ""], 2, "cannot be empty"),
        (["backfill", "etl", "--from", "2027-01-01"], 2, "--to"),
        (["runs"], 1, "no kubeconfig"),
        (["validate", "."], 1, "there is no Dag in ."),
    ],
)
def test_an_error_is_one_line(dagpod, arguments, code, words):
    line = dagpod.refusal(*arguments, code=code)
    assert line.startswith("error: ")
    assert words in line


def test_completion(dagpod):
    assert "_DAGPOD_COMPLETE=bash_complete" in dagpod("completion", "bash").stdout

    def complete(line):
        words = {"_DAGPOD_COMPLETE": "bash_complete", "COMP_WORDS": line, "COMP_CWORD": str(line.count(" "))}
        return dagpod(env=words).stdout.split()

    assert complete("dagpod va") == ["plain,validate", "plain,variables"]
    assert complete("dagpod runs -o y") == ["plain,yaml"]
    assert complete("dagpod trigger e") == []
