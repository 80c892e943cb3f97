"""What the views make of odd and of large input."""

import itertools
import random

import pytest
from playwright.async_api import expect

from dagpod_controller.api.attempt import Attempt, Instance
from dagpod_controller.cluster.interface import NAMESPACES, Key
from dagpod_controller.store.root import Store
from tests.support.clusters import running_standalone

MARKUP = "<img id=planted src=x>"


async def test_markup_stays_text_and_odd_ids_work(page, visit, admin, add_dag, finish):
    odd = ["..", "__proto__", "constructor", "campaña"]
    source = f"def main(ti, m={MARKUP!r}):\n    ti.xcom_push(m, m)\n    raise ValueError(m)"
    await add_dag(
        **dict.fromkeys(["dagId", "description", "owner", "doc"], MARKUP),
        tags=[MARKUP],
        tasks=[
            {"id": "..", "group": MARKUP, "doc": MARKUP, "outlets": [MARKUP], "python": {"source": source}},
            *({"id": each, "dependsOn": [".."], "empty": {}} for each in odd[1:]),
        ],
    )
    await finish(conf={"note": MARKUP})
    await admin.variables.set("note", MARKUP)

    for view, place in {
        "dags": ".named",
        "dags/etl": ".grid",
        "dags/etl/graph": ".sheet",
        "dags/etl/details": ".prose",
        "dags/etl/code": ".code",
        "runs": ".named",
        "runs/one/details": ".code",
        "runs/one/gantt?task=..": ".log",
        "runs/one/tasks?task=..&tab=xcoms": ".xcom .code",
        "runs/one?task=..&tab=definition": ".prose",
        "assets": ".table",
        "variables": ".table",
    }.items():
        await visit(view)
        await expect(page.locator(place)).to_contain_text(MARKUP)
        await expect(page.locator("#planted")).to_have_count(0)

    await visit("dags/etl/durations")
    await expect(page.locator("tbody a")).to_have_text(odd)
    await visit("runs/one")
    await expect(page.get_by_role("link", name="Upstream failed")).to_have_count(3)


async def test_long_text_pushes_no_column_out_of_view(page, visit, admin, add_dag, finish):
    name, long = "n" * 50, "w" * 200
    tasks = [{"id": f"{long}{number}", "outlets": [long], "empty": {}} for number in range(2)]
    for number in range(5):
        await add_dag(f"{name}{number}", dagId=f"{long}{number}", owner=long, description=long, tasks=tasks)
    await finish(name, f"{name}0")
    await admin.apply(
        {"kind": "DagPool", "metadata": {"name": name}, "spec": {"slots": 1, "description": long}}
    )
    await admin.variables.set(long, long)
    await admin.connections.set(long, {"conn_type": "http", "host": long})

    lists = ["dags", "runs", f"runs/{name}/tasks", f"dags/{name}0/durations", "audit"]
    for view in [*lists, "pools", "variables", "connections", "assets"]:
        await visit(view)
        assert await page.locator(".table").evaluate("box => box.scrollWidth <= box.clientWidth"), view

    await expect(page.locator(".few a")).to_have_count(2)
    await page.get_by_role("button", name="and 3 more").click()
    await expect(page.locator(".few a")).to_have_count(5)


async def test_a_filter_that_leaves_nothing_says_so(page, visit, admin, add_dag, finish):
    await add_dag(tasks=[{"id": "a", "outlets": ["s3://sales"], "empty": {}}])
    await finish()
    await admin.variables.set("colour", "red")
    for view in ("dags", "dags/etl", "runs/one/tasks", "assets", "variables"):
        await visit(f"{view}?q=nothing")
        await page.get_by_role("link", name="Remove the filters").click()
        await expect(page.locator("tbody tr, .grid-row")).to_have_count(1)

    await visit("dags/100%")
    await expect(page.get_by_role("heading", name="100%")).to_be_visible()


async def test_a_view_uses_what_the_page_has_preloaded(page, visit, add_dag):
    await add_dag(tasks=[{"id": "a", "empty": {}}])
    askers = "all => all.flatMap(link => performance.getEntriesByName(link.href)).map(e => e.initiatorType)"
    for view, shown in {"dags": ".named", "dags/etl?limit=25": ".empty", "dags/etl/graph": ".node"}.items():
        await visit(view)
        await expect(page.locator(shown)).to_be_visible()
        assert set(await page.locator("link[as=fetch]").evaluate_all(askers)) == {"link"}, view


async def test_a_gigabyte_of_log_opens_at_its_tail_and_is_searched(
    page, visit, admin, add_dag, finish, standalone
):
    await add_dag(tasks=[{"id": "a", "bash": "seq -f 'line %g.' 50000"}])
    run = await finish()
    uid = (await admin.cluster.get(NAMESPACES, Key("", admin.namespace)))["metadata"]["uid"]
    store = Store((standalone.folder / "store").as_uri()).namespace(uid).run(run["status"]["historyId"])
    await store.attempt(Attempt(Instance("a"), 1)).append_log(
        2**30, b"\n" + b"filler\n" * 30_000 + b"the end\n"
    )
    log = page.get_by_role("log")

    await visit("runs/one?task=a")
    await expect(log).to_contain_text("the end")
    assert await log.evaluate("log => log.scrollHeight - log.scrollTop - log.clientHeight") < 2
    await log.evaluate("log => log.scrollTo(0, 1)")
    await expect(log.locator("> div")).to_have_count(2)

    await page.get_by_label("Search the log").fill("LINE 25000.")
    await page.get_by_role("button", name="line 25000.").click()
    await expect(log).to_contain_text("line 24999.\nline 25000.\n", use_inner_text=True)
    await expect(log.locator("mark")).to_be_in_viewport()


async def test_an_instance_of_a_mapped_task_is_cleared_alone(page, visit, admin, add_dag, finish):
    script = "echo item {{ item }}; [ {{ item }} = x ] || [ {{ ti.try_number }} = 2 ]"
    await add_dag(tasks=[{"id": "a", "forEach": {"items": ["x", "y"]}, "bash": script}])
    await finish()
    panel = page.get_by_role("complementary", name="Task")

    await visit("runs/one?task=a")
    await panel.get_by_role("link", name="Failed 1").click()
    await expect(panel.get_by_role("log")).to_contain_text("item y")
    await expect(panel.locator(".badge")).to_have_text("Failed")
    await panel.get_by_role("button", name="Clear").click()
    await page.get_by_role("button", name="Clear 1 task").click()
    await expect(page.get_by_role("link", name="a: Succeeded")).to_be_visible()
    assert (await admin.runs.get("one"))["status"]["tasks"]["a"]["mapped"]["attempts"] == {"1": "0", "2": "1"}


async def test_the_gantt_chart_marks_the_critical_path(page, visit, add_dag, finish):
    await add_dag(
        tasks=[
            {"id": "quick", "bash": "true"},
            {"id": "aside", "dependsOn": ["quick"], "empty": {}},
            {"id": "slow", "dependsOn": ["quick"], "bash": "sleep 0.2"},
            {"id": "join", "dependsOn": ["aside", "slow"], "bash": "true"},
        ]
    )
    await finish()
    await visit("runs/one/gantt")
    await expect(page.locator(".critical .gantt-name")).to_have_text(["quick", "slow", "join"])


def overlap(one, other):
    return all(
        one[low] < other[high] and other[low] < one[high]
        for low, high in (("left", "right"), ("top", "bottom"))
    )


@pytest.mark.parametrize("size", [12, 150])
async def test_no_two_nodes_of_a_random_graph_overlap(page, visit, add_dag, size):
    chance = random.Random(size)
    groups = [None, "a", "a.b", "a.c", "d"]
    tasks = [
        {
            "id": f"t{number}",
            "dependsOn": [f"t{other}" for other in chance.sample(range(number), min(number, 2))],
            "empty": {},
        }
        | ({"group": group} if (group := chance.choice(groups)) else {})
        for number in range(size)
    ]
    await add_dag(tasks=tasks)
    await visit("dags/etl/graph")

    async def check(count):
        await expect(page.locator(".node")).to_have_count(count)
        boxes = await page.locator(".node").evaluate_all(
            "nodes => nodes.map(node => node.getBoundingClientRect())"
        )
        assert not any(itertools.starmap(overlap, itertools.combinations(boxes, 2)))
        assert "NaN" not in await page.locator(".edges path").first.get_attribute("d")

    await check(size)
    await page.get_by_role("button", name="a", exact=True).press("Enter")
    await check(1 + sum(not task.get("group", "").startswith("a") for task in tasks))


async def test_python_files_show_their_code_and_their_errors(page, tmp_path):
    (dags := tmp_path / "dags").mkdir()
    (dags / "etl.py").write_text(
        'from dagpod import DAG, task\n\nwith DAG("etl"):\n    task(lambda: 1, task_id="a")()\n'
    )
    (dags / "broken.py").write_text("from dagpod import DAG\n\n1 / 0\n")
    with running_standalone(tmp_path / "state", "--dags", dags) as standalone:
        await page.goto(standalone.address)
        await expect(page.get_by_role("alert").filter(has_text="broken.py:3")).to_contain_text(
            "ZeroDivisionError"
        )
        await page.get_by_role("link", name="etl", exact=True).click()
        await page.get_by_role("link", name="Code").click()
        await expect(page.locator(".code")).to_contain_text('with DAG("etl"):')
