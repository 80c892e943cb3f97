"""Fetches the runtime into memory and starts it. `python3 -c` runs this text in a task's own image."""

import http.client
import os
import signal
import ssl
import sys
import time


def fetch() -> bytes:
    tls = ssl.create_default_context(cadata=os.environ["DAGPOD_CA"])
    tls.check_hostname = False
    tls.verify_flags = ssl.VERIFY_DEFAULT
    address = os.environ["DAGPOD_API"].split("/")[2]
    key, attempt = os.environ["DAGPOD_KEY"], os.environ["DAGPOD_ATTEMPT"]
    while True:
        try:
            connection = http.client.HTTPSConnection(address, timeout=30, context=tls)
            connection.request(
                "GET", "/v1/runtime", headers={"Authorization": f"Bearer {key}", "X-Dagpod-Attempt": attempt}
            )
            response = connection.getresponse()
            body = response.read()
            connection.close()
            if response.status == 200:
                return body
            if response.status < 500:
                sys.exit(f"dagpod: the controller refused the runtime: {response.status} {body.decode()}")
        except (OSError, http.client.HTTPException) as error:
            print(f"dagpod: waiting for the controller: {error}", file=sys.stderr)
        time.sleep(1)


def hold(archive: bytes) -> str:
    """A path that gives the bytes. On Linux it needs no writable disk."""
    if sys.platform == "linux":
        descriptor = os.memfd_create("dagpod")
        path = f"/proc/{os.getpid()}/fd/{descriptor}"
    else:
        import tempfile

        descriptor, path = tempfile.mkstemp()
    with open(descriptor, "wb", closefd=False) as file:
        file.write(archive)
    return path


if __name__ == "__main__":
    if sys.version_info < (3, 10):  # noqa: UP036
        sys.exit(f"dagpod: a task's image needs Python 3.10 or later, and this has {sys.version.split()[0]}")
    signal.signal(signal.SIGTERM, lambda *_: os._exit(143))
    runtime = hold(fetch())
    # The runtime has to match the controller, but the image's own versions of the libraries come first.
    sys.path.insert(0, f"{runtime}/runtime")
    sys.path.append(f"{runtime}/libraries")
    from dagpod.runner.start import main

    main()
