"""The text of a file that a user names."""

import json
import re
import sys
from pathlib import Path

from dagpod_controller.api import limits
from dagpod_controller.manifests.findings import InputError

STDIN = Path("-")

_FENCED = re.compile(r"(?P<above>\s*+)```\w* *(?P<inside>\n.*\n)```\s*", re.DOTALL)


def read_bytes(path: Path) -> bytes:
    """No more than one byte past the limit, which `decode` then refuses."""
    try:
        with sys.stdin.buffer if path == STDIN else path.open("rb") as file:
            return file.read(limits.MANIFEST_BYTES + 1)
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}") from None


def decode(data: bytes) -> str:
    """UTF-8, UTF-16 or UTF-32, with or without a byte order mark."""
    if len(data) > limits.MANIFEST_BYTES:
        raise InputError(f"is larger than the limit of {limits.MANIFEST_BYTES // limits.MIB} MiB")
    encoding = json.detect_encoding(data)
    try:
        return data.decode(encoding)
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        byte = error.object[error.start]
        raise InputError(f"the byte 0x{byte:02x} is not {encoding}: save the file as UTF-8", line) from None


def read_text(path: Path) -> str:
    return decode(read_bytes(path))


def read_document(path: Path) -> str:
    """The text with plain line ends, and without the Markdown fence that it was pasted with."""
    text = read_text(path).replace("\r\n", "\n").replace("\r", "\n")
    if fenced := _FENCED.fullmatch(text):
        text = fenced["above"] + fenced["inside"]
    if not text.strip():
        raise InputError("is empty")
    return text
