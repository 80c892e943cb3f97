"""The UI as the chart runs it: people sign in, and have the rights of their roles."""

import os
import subprocess
import sys
from pathlib import Path

import yaml
from playwright.async_api import expect
from yarl import URL

from tests.support.clusters import fresh_namespace
from tests.support.users import token_of_new


async def sign_in(page, token):
    await page.get_by_label("Kubernetes token").fill(token)
    await page.get_by_role("button", name="Sign in").click()


async def choose_namespace(page, name):
    await page.get_by_label("Namespace").focus()
    await page.keyboard.type(f"{name}\n")


def dagpod_as(token, standalone, folder, *arguments):
    config = yaml.safe_load(standalone.kubeconfig.read_text())
    config["users"][0]["user"] = {"token": token}
    (folder / "kubeconfig").write_text(yaml.safe_dump(config))
    command = [Path(sys.executable).with_name("dagpod"), *arguments]
    return subprocess.run(
        command, env=os.environ | {"KUBECONFIG": str(folder / "kubeconfig")}, capture_output=True, text=True
    )


async def test_a_viewer_sees_one_namespace_and_changes_nothing(
    page, cluster_ui, admin, add_dag, finish, standalone, tmp_path
):
    others = admin.in_namespace(await fresh_namespace(admin.cluster))
    for client, word in ((admin, "apple"), (others, "pear")):
        await add_dag(
            client=client,
            description=word,
            schedule="0 0 1 1 *",
            tasks=[{"id": "say", "bash": f"echo {word}"}],
        )
        await finish(client=client)
    token = await token_of_new("viewer", admin.cluster, admin.namespace)

    with cluster_ui() as url:
        await page.goto(url)
        await sign_in(page, "not-issued")
        await expect(page.get_by_role("alert")).to_contain_text("The sign-in failed")
        await sign_in(page, token)
        await expect(page.get_by_text("Your role cannot read this namespace")).to_be_visible()
        await choose_namespace(page, admin.namespace)
        await expect(page.get_by_text("apple")).to_be_visible()

        await page.goto(f"{url}/ns/{admin.namespace}/dags/etl?run=one&task=say")
        await expect(page.get_by_role("log")).to_contain_text("apple")
        refused = page.get_by_title("Your role does not allow this")
        await expect(refused).to_have_text(["", "Backfill", "Trigger", "Clear", "Mark as…"])
        for control in await refused.all():
            await expect(control).to_be_disabled()

        for view in ("dags", "dags/etl/code", "runs", "runs/one?task=say", "assets", "variables", "audit"):
            await page.goto(f"{url}/ns/{others.namespace}/{view}")
            await expect(page.get_by_role("heading", name="You have no access to this")).to_be_visible()
            assert "pear" not in await page.content()

        await page.get_by_role("button", name="Sign out").click()
        await expect(page.get_by_label("Kubernetes token")).to_be_visible()
        assert await page.context.cookies() == []

    ours, theirs = (
        dagpod_as(token, standalone, tmp_path, "logs", "one", "say", "-n", client.namespace)
        for client in (admin, others)
    )
    assert (ours.returncode, "apple" in ours.stdout) == (0, True)
    assert (theirs.returncode, theirs.stdout, "forbidden" in theirs.stderr) == (1, "", True)


async def test_a_lost_connection_shows_and_recovers(page, cluster_ui, admin, add_dag):
    banner = page.get_by_text("Connection lost")
    with cluster_ui() as url:
        await page.goto(f"{url}/ns/{admin.namespace}/dags")
        await sign_in(page, await token_of_new("viewer", admin.cluster, admin.namespace))
        await expect(page.get_by_text("No Dags in")).to_be_visible()
    await expect(banner).to_be_visible()

    await add_dag("meanwhile", tasks=[{"id": "a", "empty": {}}])
    with cluster_ui(URL(url).port):
        await expect(page.get_by_role("link", name="meanwhile")).to_be_visible()
        await expect(banner).to_have_count(0)
