"""Puts loaded resources into a cluster."""

from dagpod_controller.api.base import Json
from dagpod_controller.client.client import Applied, Client
from dagpod_controller.cluster.interface import Cluster
from dagpod_controller.manifests.findings import Manifest


def in_namespace(manifest: Manifest, namespace: str) -> Json:
    """The body, in `namespace` unless it states its own."""
    return manifest.body | {"metadata": {"namespace": namespace} | manifest.body["metadata"]}


async def apply(cluster: Cluster, namespace: str, manifest: Manifest) -> Applied:
    return await Client(cluster, namespace).apply(manifest.body, create_suspended=manifest.starts_suspended)
