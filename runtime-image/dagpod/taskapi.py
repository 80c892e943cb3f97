"""The client of the task API in `protocol.py`.

It speaks the little HTTP/1.1 that it needs itself, because importing `http.client` would take longer than
everything else that a short task does. `bootstrap.py` aside, nothing else in a pod talks to the controller.
"""

from __future__ import annotations

import os
import socket
import ssl
import threading
import time

from dagpod.errors import AttemptOver, TaskError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from io import BufferedReader

CONNECT_SECONDS = 3
ANSWER_SECONDS = 60
FIRST_PAUSE = 0.05
LONGEST_PAUSE = 0.5
_LONGEST_TARGET = 8_190
"""The server reads no longer one."""


class ApiError(TaskError):
    """The controller refused a request."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


class Api:
    """The calls of the task API, whatever carries them."""

    def exchange(self, method: str, target: str, body: bytes) -> tuple[int, bytes]:
        raise NotImplementedError

    def send(self, method: str, path: str, body: bytes = b"", **query: object) -> bytes:
        pairs = "&".join(f"{name}={_escape(str(value))}" for name, value in query.items())
        target = f"{path}?{pairs}" if pairs else path
        if len(target) > _LONGEST_TARGET:
            longest = max(map(str, query.values()), key=len)
            raise TaskError(
                f"the name {longest[:40]!r}… is too long, at {len(longest):,} characters: "
                f"escaped, it has to fit in an address of {_LONGEST_TARGET:,} bytes"
            )
        status, answer = self.exchange(method, target, body)
        if status == 410:
            raise AttemptOver(answer.decode(errors="replace"))
        if status >= 300:
            raise ApiError(status, answer.decode(errors="replace"))
        return answer

    def get(self, path: str, **query: object) -> bytes | None:
        """The answer, or None where there is no such thing."""
        try:
            return self.send("GET", path, b"", **query)
        except ApiError as error:
            if error.status == 404:
                return None
            raise


class HttpsApi(Api):
    """One kept connection. A request is repeated until the controller answers it."""

    def __init__(self, url: str, certificate: str, key: str, attempt: str) -> None:
        authority = url.removeprefix("https://").rstrip("/")
        host, _, port = authority.rpartition(":")
        if not port.isdigit():
            host, port = authority, "443"
        # A host given as bytes needs no IDNA codec, which is another slow import.
        self._address = (host.strip("[]").encode(), int(port))
        self._headers = f"Host: {authority}\r\nAuthorization: Bearer {key}\r\nX-Dagpod-Attempt: {attempt}\r\n"
        self._tls = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        self._tls.check_hostname = False
        self._tls.load_verify_locations(cadata=certificate)
        self._lock = threading.Lock()
        self._connection: tuple[ssl.SSLSocket, BufferedReader] | None = None
        self._owner = os.getpid()

    def take_over(self) -> None:
        """After a fork: keeps the parent's connection, which the parent has to `close`."""
        self._owner = os.getpid()

    def close(self) -> None:
        if self._connection:
            for end in self._connection:
                end.close()
        self._connection = None

    def exchange(self, method: str, target: str, body: bytes) -> tuple[int, bytes]:
        if self._owner != os.getpid():
            self._owner, self._lock, self._connection = os.getpid(), threading.Lock(), None
        head = f"{method} {target} HTTP/1.1\r\n{self._headers}Content-Length: {len(body)}\r\n\r\n".encode()
        pause, warned = FIRST_PAUSE, False
        with self._lock:
            while True:
                try:
                    status, answer = self._exchange_once(head + body)
                    if status < 500 and status != 429:
                        return status, answer
                    trouble = f"{status} {answer.decode(errors='replace')}"
                except (OSError, ValueError) as error:
                    trouble = str(error)
                if pause == LONGEST_PAUSE and not warned:
                    os.write(2, f"dagpod: waiting for the controller: {trouble}\n".encode())
                    warned = True
                time.sleep(pause)
                pause = min(pause * 2, LONGEST_PAUSE)

    def _exchange_once(self, request: bytes) -> tuple[int, bytes]:
        try:
            if self._connection is None:
                self._connection = self._connect()
            connection, reader = self._connection
            connection.sendall(request)
            return _read_response(reader)
        except BaseException:
            self.close()
            raise

    def _connect(self) -> tuple[ssl.SSLSocket, BufferedReader]:
        with socket.create_connection(self._address, CONNECT_SECONDS) as plain:  # type: ignore[arg-type]
            plain.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            plain.settimeout(ANSWER_SECONDS)
            connection = self._tls.wrap_socket(plain)
        return connection, connection.makefile("rb")


def _read_response(reader: BufferedReader) -> tuple[int, bytes]:
    status_line = reader.readline()
    if not status_line:
        raise ConnectionError("the connection was closed")
    headers = {}
    while (line := reader.readline()) != b"\r\n":
        name, value = line.lower().split(b":", 1)
        headers[name] = value.strip()
    status = int(status_line[9:12])
    if headers.get(b"transfer-encoding") != b"chunked":
        return status, _read_exactly(reader, int(headers.get(b"content-length", 0)))
    chunks = []
    while size := int(reader.readline(), 16):
        chunks.append(_read_exactly(reader, size))
        reader.readline()
    reader.readline()
    return status, b"".join(chunks)


def _read_exactly(reader: BufferedReader, size: int) -> bytes:
    data = reader.read(size)
    if len(data) < size:
        raise ConnectionError("the answer was cut short")
    return data


def _escape(text: str) -> str:
    return "".join(
        chr(byte) if byte < 128 and (chr(byte).isalnum() or byte in b"_.-") else f"%{byte:02X}"
        for byte in text.encode()
    )
