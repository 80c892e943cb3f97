import base64
import json
import random
from urllib.parse import quote, quote_plus

import pytest

from dagpod import masking
from dagpod.connections import Connection
from dagpod.errors import TaskError
from tests.runtime.shapes import connections, python, secret

PASSWORD = 'p@ss "wörd"/+1\\'


@pytest.fixture(autouse=True)
def no_secrets(monkeypatch):
    monkeypatch.setattr(masking, "_secrets", set())
    monkeypatch.setattr(masking, "_forms", set())


def test_where_a_stream_is_cut_makes_no_difference():
    for word in ("abab", "babba", "aaaaaa"):
        masking.add_secret(word)
    chance = random.Random(3)
    for _ in range(500):
        pieces = ["".join(chance.choices("ab ", [5, 4, 1], k=chance.randint(0, 7))) for _ in range(8)]
        stream = masking.StreamMasker()
        masked = b"".join([*(stream.feed(piece.encode()) for piece in pieces), stream.feed(b"", last=True)])
        assert masked.decode() == masking.redact("".join(pieces))
        assert not any(word in masked for word in (b"abab", b"babba", b"aaaaaa"))


@pytest.mark.parametrize(
    "encode", [str, quote, quote_plus, lambda text: json.dumps(text)[1:-1], lambda text: repr(text)[1:-1]]
)
def test_an_encoded_secret_is_masked(encode):
    masking.add_secret(PASSWORD)
    assert masking.redact(f"<{encode(PASSWORD)}>") == "<***>"


@pytest.mark.parametrize("login", ["a:", "ab:", "abc:"])
def test_a_secret_is_masked_inside_base64(login):
    masking.add_secret(PASSWORD)
    before, after = masking.redact(base64.b64encode(f"{login}{PASSWORD}!".encode()).decode()).split("***")
    assert len(before) + len(after) <= 12


@pytest.mark.parametrize(
    ("text", "fields"),
    [
        (
            "postgresql://me:p%40ss@db:5432/shop?sslmode=require",
            ("postgres", "db", 5432, "me", "p@ss", "shop", {"sslmode": "require"}),
        ),
        ("http://https://me:pw@Api.example:8443", ("http", "https://Api.example", 8443, "me", "pw", "", {})),
        (
            "google-cloud-platform://?__extra__=%7B%22a%22%3A+1%7D",
            ("google_cloud_platform", "", None, None, None, "", {"a": 1}),
        ),
        (
            '\ufeff{"conn_type": "mysql", "host": "::1", "port": "3306", "extra": "{\\"a\\": 1}"}\r\n',
            ("mysql", "::1", 3306, None, None, None, {"a": 1}),
        ),
    ],
)
def test_a_connection_is_read_in_either_form(text, fields):
    first = Connection.parse("c", text)
    for each in (first, Connection.parse("c", first.get_uri()), Connection.parse("c", first.as_json())):
        read = (
            each.conn_type,
            each.host,
            each.port,
            each.login,
            each.password,
            each.schema,
            each.extra_dejson,
        )
        assert [value or None for value in read] == [value or None for value in fields]


@pytest.mark.parametrize("text", ["hunter22", "postgres://me:hunter22/x@db", '{"password": "hunter22"'])
def test_a_broken_connection_is_not_quoted(text):
    with pytest.raises(TaskError, match="'c' is neither") as caught:
        Connection.parse("c", text)
    assert "hunter22" not in str(caught.value)


async def test_no_secret_reaches_a_log_a_status_or_a_rendered_field(run_dag):
    late = """
        import os, time
        from dagpod.masking import add_secret
        def main(conn):
            add_secret("made-at-run-time")
            os.write(1, b"made-at-"); time.sleep(0.05); os.write(1, b"run-time\\n")
            raise ValueError(conn.db.password)
    """
    script = (
        "printenv DAGPOD_CONN_db; echo {{ var.json.hidden.dsn }} {{ conn.db.extra_dejson.api_key }}; exit 1"
    )
    run = await run_dag(
        {"connections": [{"id": "db"}], "tasks": [{"id": "shell", "bash": script}, python("late", late)]},
        objects=[
            connections(db="postgres://me:hunter%2F22@db/x?api_key=key-1234"),
            secret("dagpod-variables", hidden={"dsn": "swordfish"}),
        ],
    )
    assert (await run.log("shell")).startswith("***\n*** ***\n")
    assert run.tasks["shell"].message == "exit code 1: *** ***"
    assert (await run.log("late")).startswith("***\n")
    assert run.tasks["late"].message == "ValueError: ***"
    rendered = json.loads(await (await run.attempt("shell")).rendered())
    assert rendered == {"bash": "printenv DAGPOD_CONN_db; echo *** ***; exit 1"}
