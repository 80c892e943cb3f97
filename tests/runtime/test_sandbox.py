import asyncio

import pytest
import pytest_asyncio

from dagpod.templating.syntax import problems
from dagpod_controller.operator.sandbox import Sandbox, SandboxError
from tests.runtime.shapes import assignment

in_one_loop = pytest.mark.asyncio(loop_scope="module")


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def sandbox():
    sandbox = Sandbox()
    yield sandbox
    await sandbox.close()


async def fetch(target):
    return {"/v1/xcom?task=a&key=return_value": b'"it\'s"', "/v1/variable?key=v": b"7"}.get(target)


async def render(sandbox, template, **options):
    return (await sandbox.render({"env": {"A": template}}, assignment(**options), fetch))["env"]["A"]


@in_one_loop
@pytest.mark.parametrize(
    ("template", "text"),
    [
        ("{{ ti.xcom_pull('a') }} {{ ti.xcom_pull('b') }} {{ var.json.v + 1 }}", "it's None 8"),
        ("{{ logical_date.in_timezone(dag.timezone).format('dddd HH:mm') }}", "Tuesday 01:00"),
        ("{{ logical_date.astimezone(macros.dateutil.tz.gettz('Asia/Tokyo')).hour }}", "9"),
        (
            "{{ macros.ds_add(ds, 1) }} {{ macros.dateutil.parser.parse('5 Jan 2027') | ds }}",
            "2027-01-06 2027-01-05",
        ),
        (
            "{{ macros.uuid.uuid4() | string | length }} {{ macros.datetime.strptime(ds, '%Y-%m-%d').day }}",
            "36 5",
        ),
        ("{{ logical_date.diff_for_humans(logical_date.add(days=2)) }}", "2 days before"),
    ],
)
async def test_it_has_all_of_the_context(sandbox, template, text):
    assert await render(sandbox, template) == text


@in_one_loop
async def test_only_a_shells_script_is_quoted(sandbox):
    container = {
        "command": ["/bin/bash", "-o", "pipefail", "-ec"],
        "args": ["echo {{ params.x }}", "{{ params.x }}"],
    }
    rendered = await sandbox.render({"container": container}, assignment(conf={"x": "a;b"}), fetch)
    assert rendered["container"]["args"] == ["_dagpod_1='a;b'; echo \"${_dagpod_1}\"", "a;b"]


@in_one_loop
@pytest.mark.parametrize(
    ("template", "message"),
    [
        ("{{ 'x' * 10**10 }}", "more than 384 MiB"),
        ("{{ 'x' * 10**7 }}", "the limit is 1,048,576"),
        ("{{ macros.time.sleep(600) }}", "sleep"),
        ("{{ macros.uuid.os.environ }}", "unsafe"),
        ("{{ ds.__class__.__mro__ }}", "unsafe"),
        ("{{ macros.dateutil.tz.tzfile('/dev/null') }}", "cannot use files"),
        ("{{ ti.xcom_push('k', 1) }}", "can only read"),
        ("{{ conn.db.password }}", "cannot read connections"),
    ],
)
async def test_a_template_stays_within_bounds(sandbox, template, message):
    with pytest.raises(SandboxError, match=message):
        await render(sandbox, template)


@in_one_loop
async def test_an_endless_template_holds_up_no_other_namespace(sandbox):
    endless = asyncio.create_task(render(sandbox, "{{ 9**(9**9) }}", namespace="noisy"))
    await asyncio.sleep(0)
    assert await render(sandbox, "{{ ds }}") == "2027-01-05"
    assert not endless.done()
    with pytest.raises(SandboxError, match="more than 2 seconds"):
        await endless


@in_one_loop
async def test_a_job_leaves_nothing_for_the_next(sandbox):
    await render(sandbox, "{{ macros.dateutil.parser.parserinfo.JUMP.append('planted') }}")
    assert "planted" not in await render(sandbox, "{{ macros.dateutil.parser.parserinfo.JUMP }}")


@in_one_loop
async def test_params_are_checked(sandbox):
    schemas = {"n": {"type": "integer", "minimum": 1}, "days": {"items": {"format": "date"}}}
    assert await sandbox.check_params(schemas, {"n": 1, "days": ["2027-01-01"]}) is None
    assert "'n' has no value" in await sandbox.check_params(schemas, {})
    assert "0 is less than the minimum of 1" in await sandbox.check_params(schemas, {"n": 0})
    assert "'days[0]' breaks" in await sandbox.check_params(schemas, {"n": 1, "days": ["soon"]})
    with pytest.raises(SandboxError, match="refers outside itself"):
        await sandbox.check_params({"n": {"$ref": "urn:elsewhere"}}, {"n": 1})
    with pytest.raises(SandboxError, match="is not valid"):
        await sandbox.check_params({"n": {"type": "whole"}}, {"n": 1})


def test_syntax_is_checked_without_running_anything():
    task = {
        "env": {"A": "{{ 9**(9**9) }}", "B": "a\n{{ ds | nope }}"},
        "python": {"source": "{{ not a template", "args": {"deep": ["{{ ds "]}},
    }
    assert problems(task) == [
        (("env", "B"), "line 2 of the template: there is no filter 'nope'"),
        (
            ("python", "args", "deep", 0),
            "line 1 of the template: unexpected end of template, expected 'end of print statement'",
        ),
    ]
