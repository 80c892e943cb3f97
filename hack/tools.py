"""Installs the programs that the tests need from conda-forge: `python hack/tools.py FOLDER`."""

import asyncio
import sys

from rattler import VirtualPackage, install, solve

PACKAGES = [
    "etcd 3.4.*",
    "kubernetes-client 1.34.*",
    "kubernetes-helm 4.*",
    "kubernetes-node 1.34.*",
    "kubernetes-server 1.34.*",
    "seaweedfs",
]


async def main(folder: str) -> None:
    records = await solve(["conda-forge"], PACKAGES, virtual_packages=VirtualPackage.detect())
    await install(records, folder, show_progress=sys.stderr.isatty())


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1]))
