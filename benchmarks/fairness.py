"""Puts the controller under the API server's Priority and Fairness limits, as in a real install."""

import asyncio
from collections import Counter
from pathlib import Path

import yaml
from prometheus_client.parser import text_string_to_metric_families

from dagpod_controller.cluster.api_server import ApiServer
from dagpod_controller.local.control_plane import write_private

_ACCOUNTS = "/api/v1/namespaces/default/serviceaccounts"
_BINDINGS = "/apis/rbac.authorization.k8s.io/v1/clusterrolebindings"
_NAME = "dagpod"


async def as_service_account(cluster: ApiServer, kubeconfig: Path) -> Path:
    """Writes a kubeconfig beside the admin's, whom no limit applies to."""
    await cluster.request("POST", _ACCOUNTS, {"metadata": {"name": _NAME}})
    binding = {
        "metadata": {"name": _NAME},
        "roleRef": {"kind": "ClusterRole", "name": "cluster-admin"},
        "subjects": [{"kind": "ServiceAccount", "namespace": "default", "name": _NAME}],
    }
    await cluster.request("POST", _BINDINGS, binding)
    issued = await cluster.request(
        "POST", f"{_ACCOUNTS}/{_NAME}/token", {"spec": {"expirationSeconds": 86400}}
    )
    config = yaml.safe_load(await asyncio.to_thread(kubeconfig.read_bytes))
    config["users"][0]["user"] = {"token": issued["status"]["token"]}
    write_private(file := kubeconfig.with_suffix(".controller"), yaml.safe_dump(config))
    return file


async def requests_of_controller(cluster: ApiServer) -> tuple[int, int]:
    """How many the API server has served, and how many it has turned away."""
    async with cluster.open("GET", "/metrics") as reply:
        lines = [line for line in (await reply.text()).splitlines() if '"service-accounts"' in line]
    totals: Counter[str] = Counter()
    for family in text_string_to_metric_families("\n".join(lines)):
        for sample in family.samples:
            totals[sample.name] += int(sample.value)
    served, refused = (
        totals[f"apiserver_flowcontrol_{how}_requests_total"] for how in ("dispatched", "rejected")
    )
    assert served, "the controller's requests did not pass through Priority and Fairness"
    return served, refused
