"""PostgreSQL and MariaDB on loopback, started from the installed binaries. Each yields a connection's URI."""

import os
import shutil
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import psycopg
import pymysql

from dagpod_controller.local.control_plane import free_port

PASSWORD = "hunter22"
# Neither server runs as root.
USER = "nobody" if os.geteuid() == 0 else None


def _program(name):
    folders = [os.environ["PATH"], "/usr/sbin", *map(str, Path("/usr/lib/postgresql").glob("*/bin"))]
    found = shutil.which(name, path=os.pathsep.join(folders))
    assert found, f"{name} is not installed"
    return found


@contextmanager
def _folder():
    with tempfile.TemporaryDirectory() as folder:
        if USER:
            shutil.chown(folder, USER)
        yield Path(folder)


@contextmanager
def _serving(folder, prepare, serve, connect):
    with (folder / "log").open("w") as log:
        options = {"user": USER, "cwd": folder, "stdout": log, "stderr": log}
        subprocess.run(prepare, check=True, **options)
        with subprocess.Popen(serve, **options) as server:
            try:
                while not _answers(connect):
                    assert server.poll() is None, (folder / "log").read_text()
                    time.sleep(0.1)
                yield
            finally:
                server.terminate()


def _answers(connect):
    try:
        connect().close()
    except (psycopg.OperationalError, pymysql.OperationalError):
        return False
    return True


@contextmanager
def postgresql():
    port = free_port()
    uri = f"postgres://dagpod:{PASSWORD}@127.0.0.1:{port}/postgres"
    with _folder() as folder:
        (folder / "password").write_text(PASSWORD)
        prepare = [_program("initdb"), "-D", "data", "-U", "dagpod", "-E", "UTF8", "--no-locale", "--no-sync"]
        prepare += ["--pwfile=password", "--auth=md5"]
        serve = [_program("postgres"), "-D", "data", "-F", "-h", "127.0.0.1", "-p", str(port), "-k", ""]
        with _serving(folder, prepare, serve, lambda: psycopg.connect(uri)):
            yield uri


@contextmanager
def mariadb():
    port = free_port()
    login = {"host": "127.0.0.1", "port": port, "user": "dagpod", "password": PASSWORD}
    with _folder() as folder:
        (folder / "init.sql").write_text(
            "CREATE DATABASE shop CHARACTER SET utf8mb4;\n"
            f"GRANT ALL ON shop.* TO dagpod IDENTIFIED BY '{PASSWORD}';\n"
        )
        common = [
            "--no-defaults",
            f"--datadir={folder}/data",
            "--skip-name-resolve",
            "--innodb-log-file-size=4M",
        ]
        prepare = [_program("mariadb-install-db"), *common, "--skip-test-db"]
        serve = [_program("mariadbd"), *common, "--bind-address=127.0.0.1", f"--port={port}"]
        serve += [f"--socket={folder}/socket", f"--init-file={folder}/init.sql"]
        with _serving(folder, prepare, serve, lambda: pymysql.connect(**login)):
            yield f"mysql://dagpod:{PASSWORD}@127.0.0.1:{port}/shop"
