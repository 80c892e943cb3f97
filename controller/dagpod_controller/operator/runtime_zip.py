"""The runtime as a zip file, for tasks that run in an image of their own."""

import io
import marshal
import zipfile
from collections.abc import Iterator
from functools import cache
from importlib.metadata import distribution
from importlib.resources import files
from importlib.util import MAGIC_NUMBER
from pathlib import Path

LIBRARIES = {
    "jinja2": "jinja2",
    "markupsafe": "markupsafe",
    "pendulum": "pendulum",
    "dateutil": "python-dateutil",
    "tzdata": "tzdata",
}
"""Each package, and the distribution that it comes in. All work without their compiled parts."""
_LEFT_OUT = (".pyc", ".pyi", ".so", ".c", ".typed")
_UNCHECKED_BYTECODE = MAGIC_NUMBER + (1).to_bytes(4, "little") + bytes(8)


def bootstrap_source() -> str:
    """The script that fetches the zip file in a pod."""
    return files("dagpod").joinpath("bootstrap.py").read_text()


@cache
def build() -> bytes:
    """It takes a second or two. A Python of another version skips the bytecode and compiles the source."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, data in _entries():
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def _entries() -> Iterator[tuple[str, bytes]]:
    yield from _package("runtime", "dagpod")
    for package, name in LIBRARIES.items():
        yield from _package("libraries", package)
        installed = distribution(name)
        metadata = f"libraries/{name.replace('-', '_')}-{installed.version}.dist-info/METADATA"
        yield metadata, f"Name: {name}\nVersion: {installed.version}\n".encode()


def _package(folder: str, package: str) -> Iterator[tuple[str, bytes]]:
    root = Path(str(files(package)))
    for path in sorted(root.rglob("*")):
        if path.is_file() and path.suffix not in _LEFT_OUT:
            name, data = path.relative_to(root.parent).as_posix(), path.read_bytes()
            yield f"{folder}/{name}", data
            if path.suffix == ".py":
                code = compile(data, name, "exec", dont_inherit=True)
                yield f"{folder}/{name}c", _UNCHECKED_BYTECODE + marshal.dumps(code)
