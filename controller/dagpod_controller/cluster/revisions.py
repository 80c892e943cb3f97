"""How a Dag's definition and its code are kept in the cluster: a ControllerRevision, and ConfigMaps."""

import base64
import hashlib
import zlib

import orjson

from dagpod_controller.api.base import Json
from dagpod_controller.api.dag import DagSpec
from dagpod_controller.api.names import DAG_LABEL, digest, suffixed_name
from dagpod_controller.api.source import Bundle
from dagpod_controller.cluster.interface import CONFIG_MAPS, REVISIONS, Cluster, Key, NotFound


def revision_of(dag: Key, spec: DagSpec, generation: int) -> Json:
    """It is named by its content, of which `suspend` is no part."""
    content = orjson.dumps(spec.model_copy(update={"suspend": None}).to_json())
    name = suffixed_name(dag.name, digest(dag.name, content.decode(), length=16))
    return {
        "apiVersion": REVISIONS.api_version,
        "kind": REVISIONS.name,
        "metadata": {"name": name, "namespace": dag.namespace, "labels": {DAG_LABEL: dag.name}},
        "revision": generation,
        # One string, because the API server would walk and reorder an object.
        "data": {"spec": base64.b64encode(zlib.compress(content)).decode()},
    }


async def load_revision(cluster: Cluster, namespace: str, name: str) -> DagSpec:
    revision = await cluster.get(REVISIONS, Key(namespace, name))
    return DagSpec.model_validate_json(zlib.decompress(base64.b64decode(revision["data"]["spec"])))


async def load_bundle(cluster: Cluster, namespace: str, bundle: Bundle) -> bytes:
    """The zip file. Raises NotFound if a part is missing, or is not what its name says."""
    parts = [await cluster.get(CONFIG_MAPS, Key(namespace, name)) for name in bundle.config_maps]
    data = b"".join(base64.b64decode(part.get("binaryData", {}).get("data", "")) for part in parts)
    if not hashlib.sha256(data).hexdigest().startswith(bundle.digest):
        raise NotFound(f"the ConfigMaps of the bundle {bundle.digest} were changed: apply the Dag again")
    return data
