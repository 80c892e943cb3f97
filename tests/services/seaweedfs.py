"""A real S3 server on loopback. `weed` must be on PATH."""

import json
import os
import re
import secrets
import socket
import subprocess
import time
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

import pytest
import requests
from obstore.store import S3Store

_HOST = "127.0.0.1"
_PARTS = ("master", "volume", "filer", "s3")
_PORTS = [f"{part}.{port}" for part in _PARTS for port in ("port", "port.grpc")]


def create_bucket(name, run_in_shell):
    """A young server refuses, and `weed shell` exits with 0 all the same: only its listing tells."""
    deadline = time.monotonic() + 120
    script = f"s3.bucket.create -name {name}\ns3.bucket.list\n"
    while not re.search(rf"\s{name}\s+size:", printed := run_in_shell(script)):
        assert time.monotonic() < deadline, printed
        time.sleep(0.2)


@dataclass(frozen=True)
class S3Server:
    endpoint: str
    master: str
    access_key: str = "test-access-key"
    secret_key: str = "test-secret-key"
    region: str = "us-east-1"

    @property
    def environment(self) -> dict[str, str]:
        return {
            "AWS_ENDPOINT_URL": self.endpoint,
            "AWS_ALLOW_HTTP": "true",
            "AWS_ACCESS_KEY_ID": self.access_key,
            "AWS_SECRET_ACCESS_KEY": self.secret_key,
            "AWS_REGION": self.region,
        }

    def new_bucket(self) -> str:
        name = f"test-{secrets.token_hex(4)}"
        shell = ["weed", "shell", f"-master={self.master}"]
        create_bucket(
            name, lambda script: subprocess.check_output(shell, input=script, text=True, timeout=60)
        )
        # The first write makes the bucket's volume, and writes that arrive meanwhile can fail.
        bucket = S3Store(
            name,
            endpoint=self.endpoint,
            region=self.region,
            access_key_id=self.access_key,
            secret_access_key=self.secret_key,
            client_options={"allow_http": True},
        )
        bucket.put("first", b"write")
        bucket.delete("first")
        return name


def _free_ports(count: int) -> list[int]:
    with ExitStack() as stack:
        return [stack.enter_context(socket.create_server((_HOST, 0))).getsockname()[1] for _ in range(count)]


def _answers(url: str) -> bool:
    try:
        return requests.get(url, timeout=5).ok
    except requests.RequestException:
        return False


@pytest.fixture(scope="session")
def s3_server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("seaweedfs")
    ports = dict(zip(_PORTS, _free_ports(len(_PORTS)), strict=True))
    server = S3Server(
        f"http://{_HOST}:{ports['s3.port']}", f"{_HOST}:{ports['master.port']}.{ports['master.port.grpc']}"
    )
    credentials = [{"accessKey": server.access_key, "secretKey": server.secret_key}]
    identities = [{"name": "test", "credentials": credentials, "actions": ["Admin", "Read", "Write", "List"]}]
    (folder / "s3.json").write_text(json.dumps({"identities": identities}))
    options = ports | {
        "ip": _HOST,
        "dir": folder,
        "s3": "true",
        "s3.config": folder / "s3.json",
        "s3.port.iceberg": 0,
        "s3.localSocket": "s3.sock",
        "filer.localSocket": "filer.sock",
        "master.telemetry": "false",
        "master.volumeSizeLimitMB": 2048,
        "volume.max": 1000,
        "volume.minFreeSpace": "100MiB",
    }
    command = ["weed", "server", *(f"-{name}={value}" for name, value in options.items())]
    # A young master pauses for a long time between the volumes of one bucket.
    environment = os.environ | {"WEED_MASTER_VOLUME_GROWTH_COPY_1": "1"}
    output = folder / "output"
    with (
        output.open("wb") as file,
        subprocess.Popen(command, cwd=folder, env=environment, stdout=file, stderr=file) as process,
    ):
        try:
            deadline = time.monotonic() + 120
            while not _answers(f"{server.endpoint}/status"):
                assert process.poll() is None, output.read_text()
                assert time.monotonic() < deadline, output.read_text()
                time.sleep(0.1)
            yield server
        finally:
            process.kill()
            for part in _PARTS:
                Path(f"/tmp/seaweedfs-{part}-grpc-{ports[f'{part}.port.grpc']}.sock").unlink(missing_ok=True)
