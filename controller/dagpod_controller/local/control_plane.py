"""A real etcd, API server and controller manager as processes of an ordinary user, with dagpod's CRDs.

Only the API server has a port, on loopback. etcd listens on a socket in a folder that others cannot enter.
"""

import asyncio
import base64
import socket
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from pathlib import Path

import yaml

from dagpod_controller.api.crds import crds
from dagpod_controller.cluster.api_server import ApiServer, connect
from dagpod_controller.cluster.interface import Kind, Unavailable
from dagpod_controller.local.certificates import LOOPBACK, write_certificates
from dagpod_controller.local.daemon import daemon, until_answered
from dagpod_controller.local.errors import LocalError
from dagpod_controller.local.processes import open_processes

CRDS = Kind("apiextensions.k8s.io/v1", "CustomResourceDefinition", "customresourcedefinitions")

_ETCD = "unix://etcd:2379"
"""A socket of that name in the working directory, so that a long path cannot exceed a socket's limit."""
_PEER = "unix://etcd:2380"
_ETCD_FLAGS = (
    "--data-dir=etcd",
    f"--listen-client-urls={_ETCD}",
    f"--advertise-client-urls={_ETCD}",
    f"--listen-peer-urls={_PEER}",
    f"--initial-advertise-peer-urls={_PEER}",
    f"--initial-cluster=default={_PEER}",
    "--heartbeat-interval=20",
    "--election-timeout=100",
    "--snapshot-count=10000",
    f"--quota-backend-bytes={8 * 1024**3}",
    "--logger=zap",
)
_API_SERVER_FLAGS = (
    f"--etcd-servers={_ETCD}",
    f"--bind-address={LOOPBACK}",
    f"--advertise-address={LOOPBACK}",
    "--endpoint-reconciler-type=none",
    "--tls-cert-file=server.crt",
    "--tls-private-key-file=server.key",
    "--client-ca-file=ca.crt",
    "--anonymous-auth=false",
    "--authorization-mode=RBAC",
    "--service-cluster-ip-range=10.96.0.0/24",
    "--service-account-issuer=https://kubernetes.default.svc",
    "--service-account-key-file=server.key",
    "--service-account-signing-key-file=server.key",
    "--kubelet-certificate-authority=ca.crt",
    "--kubelet-client-certificate=server.crt",
    "--kubelet-client-key=server.key",
    "--kubelet-preferred-address-types=InternalIP",
    # A process has no volumes to protect and no service account to act as.
    "--disable-admission-plugins=StorageObjectInUseProtection,ServiceAccount",
    "--shutdown-watch-termination-grace-period=1s",
    "--profiling=false",
)
_MANAGER_FLAGS = (
    "--kubeconfig=kubeconfig",
    "--controllers=garbagecollector,namespace,serviceaccount,resourcequota,clusterrole-aggregation",
    "--kube-api-qps=200",
    "--kube-api-burst=400",
    "--leader-elect=false",
    "--secure-port=0",
)


def free_port(preferred: int = 0) -> int:
    for port in (preferred, 0):
        with suppress(OSError), socket.create_server((LOOPBACK, port)) as listener:
            return int(listener.getsockname()[1])
    raise LocalError(f"cannot listen on {LOOPBACK}")


def write_private(path: Path, text: str) -> None:
    """Only this user can read the file, and nobody sees half of it."""
    draft = path.with_name(f".{path.name}.draft")
    draft.touch(0o600)
    draft.write_text(text)
    draft.replace(path)


class ControlPlane:
    """Its objects, certificates and port are kept in `folder`, from one start to the next."""

    def __init__(self, folder: Path, programs: Path) -> None:
        self.folder = folder.absolute()
        self.kubeconfig = self.folder / "kubeconfig"
        self.kubectl = programs / "kubectl"
        self._programs = programs

    @asynccontextmanager
    async def run(self) -> AsyncIterator[ApiServer]:
        self.folder.mkdir(parents=True, exist_ok=True)
        self.folder.chmod(0o700)
        if not (self.folder / "ca.crt").exists():
            write_certificates(self.folder)
        port = self._choose_port()
        write_private(self.kubeconfig, self._kubeconfig_text(port))
        async with AsyncExitStack() as stack:
            processes = await stack.enter_async_context(open_processes())

            async def start(name: str, *flags: str) -> None:
                argv = [str(self._programs / name), *flags]
                await stack.enter_async_context(daemon(processes, argv, self.folder / f"{name}.log"))

            await start("etcd", *_ETCD_FLAGS)
            await start("kube-apiserver", f"--secure-port={port}", *_API_SERVER_FLAGS)
            cluster = await stack.enter_async_context(connect(self.kubeconfig))
            await until_answered("the API server", lambda: _check_ready(cluster))
            await _install_crds(cluster)
            # Started now, the garbage collector knows our kinds at once, and not half a minute later.
            await start("kube-controller-manager", *_MANAGER_FLAGS)
            yield cluster

    def _choose_port(self) -> int:
        file = self.folder / "port"
        port = free_port(int(file.read_text()) if file.exists() else 0)
        write_private(file, str(port))
        return port

    def _kubeconfig_text(self, port: int) -> str:
        def data(name: str) -> str:
            return base64.b64encode((self.folder / name).read_bytes()).decode()

        name = "dagpod-standalone"
        cluster = {"server": f"https://{LOOPBACK}:{port}", "certificate-authority-data": data("ca.crt")}
        user = {"client-certificate-data": data("admin.crt"), "client-key-data": data("admin.key")}
        return yaml.safe_dump(
            {
                "apiVersion": "v1",
                "kind": "Config",
                "current-context": name,
                "contexts": [
                    {"name": name, "context": {"cluster": name, "user": name, "namespace": "default"}}
                ],
                "clusters": [{"name": name, "cluster": cluster}],
                "users": [{"name": name, "user": user}],
            }
        )


async def _check_ready(cluster: ApiServer) -> None:
    async with cluster.open("GET", "/readyz") as reply:
        if reply.status != 200:
            raise Unavailable(await reply.text())


async def _install_crds(cluster: ApiServer) -> None:
    await asyncio.gather(*(cluster.apply(CRDS, crd) for crd in crds()))
    await until_answered("the API of dagpod's resources", cluster.check_crds)
