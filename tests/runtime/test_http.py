import base64
import json
from urllib.parse import parse_qs, unquote, urlsplit

import pytest

from dagpod.bodies import http
from dagpod.errors import TemplateError
from tests.runtime.servers import http_server, self_signed
from tests.runtime.shapes import connections, render

TEXT = "a/b?c=d&e#f \r\nX-Evil: 1"


async def test_requests_and_their_failures(run_dag):
    waits = [404, 503, 200]

    def answer(request):
        if request.path == "/api/ready":
            return waits.pop(0), b""
        return (500, b"out of\norder") if request.path == "/api/broken" else (200, b'{"id": 7}')

    with http_server(answer) as server:
        post = {
            "url": "orders/{{ params.x }}",
            "method": "post",
            "query": {"q": "{{ params.x }}"},
            "headers": {"X-Note": "{{ params.x }}"},
            "json": {"note": "{{ params.x }}"},
        }
        tasks = [
            {"id": "post", "output": "JSON", "http": {"connection": "api", **post}},
            {"id": "broken", "http": {"connection": "api", "url": "/broken"}},
            {"id": "expected", "http": {"url": f"{server.url}/api/broken", "expectedStatus": [500]}},
            {"id": "ready", "sensor": {"http": {"connection": "api", "url": "ready"}, "interval": "10ms"}},
        ]
        api = server.url.replace("//", "//me:hunter22@") + "/api?X-Team=data"
        run = await run_dag({"tasks": tasks}, conf={"x": TEXT}, objects=[connections(api=api)])
    [request] = [request for request in server.received if request.method == "POST"]
    address = urlsplit(request.path)
    assert list(map(unquote, address.path.split("/"))) == ["", "api", "orders", TEXT]
    assert parse_qs(address.query) == {"q": [TEXT]}
    assert json.loads(request.body) == {"note": TEXT}
    assert "X-Evil" not in request.headers
    assert request.headers["X-Team"] == "data"
    assert request.headers["Authorization"] == "Basic " + base64.b64encode(b"me:hunter22").decode()
    assert await run.xcom("post") == {"id": 7}
    assert run.tasks["broken"].message.endswith(
        "/api/broken answered 500 Internal Server Error: out of order"
    )
    assert await run.xcom("expected") == "out of\norder"
    assert (run.phases["ready"], waits) == ("Succeeded", [])


async def test_a_webhook_tells_what_failed_and_keeps_its_address_secret(run_dag):
    with http_server(lambda _: (200, b"ok")) as server:
        task = {
            "id": "load",
            "bash": "echo '<!channel>'; exit 2",
            "onFailure": [{"webhook": {"connection": "chat"}}],
        }
        run = await run_dag(
            {"tasks": [task]}, objects=[connections(chat=f"{server.url}/services/T0/B0/s3cr3t")]
        )
    [request] = server.received
    payload = json.loads(request.body)
    assert request.path == "/services/T0/B0/s3cr3t"
    assert payload["text"].startswith("example: task load failed\n")
    assert "exit code 2: &lt;!channel&gt;" in payload["text"]
    assert (payload["event"], payload["task"]) == ("onFailure", "load")
    [alert] = run.status.alerts
    assert "s3cr3t" not in await run.log(alert)


def test_a_redirect_takes_no_login_to_another_server():
    with (
        http_server(lambda _: (200, b"there")) as other,
        http_server(lambda _: (307, b"", {"Location": other.url})) as first,
    ):
        response = http.request(
            url=first.url, method="PUT", body="data", headers={"Authorization": "Bearer abc"}
        )
    assert (response.text, other.received[0].body) == ("there", b"data")
    assert "Authorization" not in other.received[0].headers


def test_tls_is_verified(tmp_path, monkeypatch):
    tls, certificate = self_signed(tmp_path)
    with http_server(lambda _: (200, b"safe"), tls) as server:
        with pytest.raises(http.Unreachable, match="CERTIFICATE_VERIFY_FAILED"):
            http.request(url=server.url)
        monkeypatch.setenv("AIRFLOW_CONN_API", f"{server.url}?verify={certificate}")
        assert http.request(connection="api").text == "safe"


def test_a_value_is_encoded_once_and_cannot_climb():
    assert render("/{{ params.x }}/{{ params.x | urlencode }}", "url", x="a b") == "/a%20b/a%20b"
    assert render("{{ params.x }} {{ params.x | e }}", "html", x="<b>") == "&lt;b&gt; &lt;b&gt;"
    with pytest.raises(TemplateError):
        render("/users/{{ params.x }}/orders", "url", x="..")
