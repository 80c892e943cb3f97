"""A user's day, in a browser, on a real API server."""

import re

from playwright.async_api import expect

from dagpod_controller.cluster.interface import RUNS, Key
from tests.support.waiting import eventually


def button(scope, name):
    return scope.get_by_role("button", name=name, exact=True)


def link(scope, name):
    return scope.get_by_role("link", name=name, exact=True)


async def test_find_a_failure_clear_it_and_trigger_with_a_param(
    page, visit, admin, add_dag, finish, tmp_path
):
    export = tmp_path / "export.csv"
    await add_dag("other", tasks=[{"id": "a", "empty": {}}])
    await add_dag(
        params={"city": "NYC", "days": 1, "full": False, "unit": "C"},
        paramsSchema={"unit": {"enum": ["C", "F"]}},
        tasks=[
            {"id": "extract", "bash": "echo {{ params.city }}"},
            {
                "id": "load",
                "dependsOn": ["extract"],
                "python": {"source": f"def main(): open({str(export)!r})"},
            },
            {"id": "report", "dependsOn": ["load"], "empty": {}},
        ],
    )
    await finish()
    panel, dialog = page.get_by_role("complementary", name="Task"), page.get_by_role("dialog")
    verdict = page.locator(".page-title .badge")

    await visit("dags")
    await page.get_by_role("link", name="Failing").click()
    await expect(link(page, "other")).to_have_count(0)
    await page.get_by_role("link", name="Failed, ").click()
    await link(page.get_by_role("alert"), "load").click()
    await expect(panel.get_by_role("alert")).to_contain_text("FileNotFoundError")
    await expect(panel.get_by_role("log")).to_contain_text("Traceback")

    export.touch()
    await button(panel, "Clear").click()
    await expect(dialog.get_by_role("listitem")).to_have_text(["loadFailed", "reportUpstream failed"])
    await button(dialog, "Clear 2 tasks").click()
    await expect(verdict).to_have_text("Succeeded")
    await expect(link(page, "report: Succeeded")).to_be_visible()
    await link(panel, "Attempt 1").click()
    await expect(panel.get_by_role("log")).to_contain_text("FileNotFoundError")

    await link(page, "etl").click()
    await button(page, "Trigger").click()
    await dialog.get_by_label("city").fill("Oslo")
    await dialog.get_by_label("days").fill(str(2**53 + 1))
    await dialog.get_by_label("unit").select_option("F")
    await button(dialog, "Trigger").click()
    await link(page, "extract: Succeeded").click()
    await expect(panel.get_by_role("log")).to_contain_text("Oslo")
    for tab, text in {"XComs": '"Oslo"', "Rendered": "bash:", "Definition": "{{ params.city }}"}.items():
        await link(panel, tab).click()
        await expect(panel.locator(".code")).to_contain_text(text)
    run = await admin.runs.get(await page.get_by_role("heading", level=1).inner_text())
    assert run["spec"]["conf"] == {"city": "Oslo", "days": 2**53 + 1, "unit": "F"}

    await link(page, "Audit log").click()
    await expect(page.get_by_role("row").filter(has_text="Clear")).to_contain_text(await admin.actor())


async def test_follow_a_log_then_mark_and_cancel(page, visit, admin, add_dag, tmp_path):
    script = f"echo first; until [ -e {tmp_path}/go ]; do sleep 0.1; done; echo second; sleep 600"
    await add_dag(tasks=[{"id": "a", "bash": script}, {"id": "b", "dependsOn": ["a"], "bash": "sleep 600"}])
    await visit("dags/etl")
    await expect(page.get_by_text("No runs yet")).to_be_visible()
    panel, dialog = page.get_by_role("complementary", name="Task"), page.get_by_role("dialog")

    await admin.runs.trigger("etl", name="one")
    await page.get_by_role("gridcell", name="Running").click()
    await expect(panel.get_by_role("log")).to_contain_text("first")
    (tmp_path / "go").touch()
    await expect(panel.get_by_role("log")).to_contain_text("first\nsecond")

    await button(panel, "Mark as…").click()
    await button(dialog, "Mark 1 task").click()
    await expect(page.get_by_role("gridcell", name="Succeeded")).to_be_visible()
    await page.get_by_role("columnheader", name="one: Running").click()
    await button(page, "Cancel").click()
    await button(dialog, "Cancel the run").click()
    await expect(page.get_by_role("columnheader", name="one: Cancelled")).to_be_visible()


async def test_an_archived_run_is_cleared_and_runs_again(page, visit, admin, add_dag, finish):
    await add_dag(tasks=[{"id": "a", "bash": "echo try {{ ti.try_number }}"}])
    await finish()
    await eventually(lambda: admin.runs.archived("one"))
    await admin.cluster.delete(RUNS, Key(admin.namespace, "one"))

    await visit("runs/one?task=a&index=-1&attempt=1")
    await expect(page.get_by_text("Archived", exact=True)).to_be_visible()
    await expect(page.get_by_role("log")).to_contain_text("try 1")
    await button(page.get_by_role("complementary", name="Task"), "Clear").click()
    await button(page, "Clear 1 task").click()
    await link(page, "Attempt 2").click()
    await expect(page.get_by_role("log")).to_contain_text("try 2")


async def test_pause_and_backfill(page, visit, admin, add_dag):
    await add_dag(
        schedule="@daily", timeZone="Asia/Tokyo", tasks=[{"id": "a", "empty": {}, "outlets": ["s3://sales"]}]
    )
    await visit("dags")
    await page.get_by_role("switch").click()
    await expect(page.get_by_role("switch")).not_to_be_checked()
    assert (await admin.dags.get("etl"))["spec"]["suspend"]

    await link(page, "Backfills").click()
    await button(page, "New backfill").click()
    await expect(page.get_by_role("option", name="etl")).to_be_attached()
    await page.get_by_label("First day").fill("2020-01-01")
    await page.get_by_label("Last day").fill("2020-01-03")
    await button(page, "Start 3 runs").click()
    await expect(page.get_by_role("row").filter(has_text="Succeeded")).to_contain_text("3/3")

    await link(page, "Assets").click()
    await expect(page.get_by_role("link", name="by a of etl")).to_have_count(3)
    await visit("dags/etl/runs")
    await expect(page.get_by_role("cell", name="2019-12-31 15:00")).to_be_visible()
    await page.get_by_label("Time zone").focus()
    await page.get_by_label("Time zone").select_option("Asia/Tokyo")
    await expect(page.get_by_role("cell", name="2020-01-01 00:00")).to_be_visible()


async def test_backfill_some_hours_with_conf(page, visit, admin, add_dag):
    await add_dag(schedule="@hourly", timeZone="Asia/Tokyo", suspend=True, tasks=[{"id": "a", "empty": {}}])
    await visit("dags/etl")
    await button(page, "Backfill").click()
    await page.get_by_text("Tasks and conf").click()
    dialog = page.get_by_role("dialog")
    for label, text in {
        "First day": "2020-01-01",
        "First time": "23:00",
        "Last day": "2020-01-02",
        "Last time": "00:30",
        "Conf": "[1]",
    }.items():
        await dialog.get_by_label(label).fill(text)
    await expect(dialog.get_by_role("alert")).to_contain_text("conf must be a mapping")

    await dialog.get_by_label("Conf").fill(f"batch: {2**53 + 1}")
    await expect(dialog.locator("time")).to_have_text(["2020-01-01 23:00", "2020-01-02 00:00"])
    await button(dialog, "Start 2 runs").click()
    await expect(page.get_by_role("row").filter(has_text="Succeeded")).to_contain_text("2/2")
    assert (await admin.runs.get("etl-20200101-140000"))["spec"]["conf"] == {"batch": 2**53 + 1}


async def test_edit_pools_variables_and_connections(page, visit, admin):
    entries = {
        "pool": {"Slots": "3"},
        "variable": {"Value": "red"},
        "connection": {"Type": "postgres", "Host": "db.example", "Password": "hunter2"},
    }
    for noun, fields in entries.items():
        await visit(f"{noun}s")
        await button(page, f"New {noun}").click()
        for label, text in ({"Name": "main"} | fields).items():
            await page.get_by_role("dialog").get_by_label(label, exact=True).fill(text)
        await button(page, "Save").click()
        await expect(page.get_by_role("row").last).to_contain_text(next(iter(fields.values())))
    assert "hunter2" in await admin.connections.reveal("main")

    await button(page, "Edit main").click()
    await expect(page.get_by_label("Password")).to_have_value("")
    await page.keyboard.press("Escape")
    await button(page, "Delete main").click()
    await button(page, "Delete").click()
    await expect(page.get_by_text("No connections yet")).to_be_visible()


async def test_the_keyboard_reaches_a_log(page, visit, add_dag, finish):
    await add_dag(tasks=[{"id": "a", "empty": {}}, {"id": "b", "dependsOn": ["a"], "bash": "echo found"}])
    await finish()
    await visit("pools")
    await expect(page.get_by_text("No pools yet")).to_be_visible()
    await page.keyboard.type("gd")
    await expect(link(page, "etl")).to_be_visible()
    await page.keyboard.type("/et")
    await expect(page).to_have_url(re.compile(r"/dags\?q=et$"))
    await link(page, "etl").press("Enter")
    for _ in range(2):
        await page.get_by_role("grid").press("ArrowDown")
    await expect(page.get_by_role("log")).to_contain_text("found")
    await page.keyboard.press("Escape")
    await expect(page.get_by_role("log")).to_have_count(0)


async def test_the_keyboard_folds_a_group_and_finds_a_task(page, visit, add_dag, finish):
    await add_dag(tasks=[{"id": f"part-{number}", "group": "load", "empty": {}} for number in range(60)])
    await finish()
    await visit("dags/etl")
    await button(page, "load").press("Enter")
    await expect(page.get_by_role("rowheader")).to_have_text(["load"])

    await link(page, "Graph").press("Enter")
    await expect(page.get_by_label("Find a task")).to_be_visible()
    await page.keyboard.type("/RT-59\n")
    await expect(page.get_by_role("heading", name="part-59")).to_be_visible()
    await expect(link(page, "part-59: Succeeded")).to_be_in_viewport()
    await expect(link(page, "part-59: Succeeded")).to_contain_text("part-59")
