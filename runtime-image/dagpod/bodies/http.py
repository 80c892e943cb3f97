"""Sends one HTTP request. It uses only the standard library, so that it works in any image."""

from __future__ import annotations

import base64
import json as jsonlib
import ssl
from collections.abc import Collection, Mapping
from email.message import Message
from http.client import HTTPException
from typing import TYPE_CHECKING, Any, NamedTuple
from urllib.error import HTTPError, URLError
from urllib.parse import quote, unquote, urlencode, urlsplit
from urllib.request import HTTPRedirectHandler, HTTPSHandler, Request, build_opener

from dagpod import masking, xcom
from dagpod.bodies import read_output
from dagpod.connections import Connection
from dagpod.errors import FailTask, TaskError

if TYPE_CHECKING:
    from dagpod.attempt import Attempt

SILENCE_SECONDS = 300
_OPTIONS = {"timeout", "verify", "verify_ssl", "cert", "proxies", "proxy", "stream", "allow_redirects"}
_OPTIONS |= {"max_redirects", "trust_env", "check_response"}
"""The extras of a connection that are not headers."""


class Unreachable(TaskError):
    reason = "ConnectionFailed"


class UnexpectedStatus(TaskError):
    reason = "UnexpectedStatus"
    status = 0


class Response(NamedTuple):
    status: int
    reason: str
    headers: Message
    content: bytes
    request: str
    """The method and address, less whatever may be secret."""

    @property
    def text(self) -> str:
        try:
            return self.content.decode(self.headers.get_content_charset("utf-8"), errors="replace")
        except LookupError:
            return self.content.decode(errors="replace")


class _Redirects(HTTPRedirectHandler):
    """Keeps the headers, which may sign in, from following a redirect to another origin."""

    http_error_308 = HTTPRedirectHandler.http_error_307

    def redirect_request(
        self, req: Request, fp: Any, code: int, msg: str, headers: Any, newurl: str
    ) -> Request | None:
        if urlsplit(newurl).scheme not in ("http", "https"):
            return None
        repeats = code in (307, 308) or req.get_method() in ("GET", "HEAD")
        same_origin = urlsplit(newurl)[:2] == urlsplit(req.full_url)[:2]
        kept = {name: value for name, value in req.headers.items() if same_origin or name == "Content-type"}
        if repeats:
            return Request(newurl, req.data, kept, method=req.get_method())
        return Request(newurl, headers=kept)


def perform(attempt: Attempt, body: dict[str, Any]) -> object:
    response = request_of(body)
    check(response, body.get("expectedStatus", ()))
    print(f"{response.request} answered {response.status} {response.reason}")
    xcom.check_size(xcom.RETURN_VALUE, len(response.content))
    return read_output(attempt, response.text) if response.content else None


def request_of(body: dict[str, Any]) -> Response:
    return request(**{name: value for name, value in body.items() if name != "expectedStatus"})


def check(response: Response, expected: Collection[int] = ()) -> None:
    if response.status not in (expected or range(200, 300)):
        excerpt = " ".join(masking.redact(response.text[:100_000]).split())[:300]
        message = f"{response.request} answered {response.status} {response.reason}: {excerpt}"
        error = UnexpectedStatus(message.removesuffix(": "))
        error.status = response.status
        raise error


def base_url(connection: Connection) -> str:
    """As in Airflow, `schema` is the scheme. Any other value there is a path, as in `https://host/api`."""
    host, schema = connection.host or "", connection.schema or ""
    is_scheme = schema in ("http", "https")
    if "://" not in host:
        scheme = schema if is_scheme else "https" if connection.conn_type == "https" else "http"
        host = f"{scheme}://[{host}]" if host.count(":") > 1 else f"{scheme}://{host}"
    parts = urlsplit(host)
    if connection.port and parts.port is None:
        host = parts._replace(netloc=f"{parts.netloc}:{connection.port}").geturl()
    return host if is_scheme or not schema else f"{host.rstrip('/')}/{schema}"


def request(
    *,
    connection: str | None = None,
    url: str = "",
    method: str = "GET",
    headers: Mapping[str, object] | None = None,
    query: Mapping[str, object] | None = None,
    body: str | bytes | None = None,
    json: object = None,
) -> Response:
    """The response, whatever its status. No more of its body is read than an XCom could hold."""
    server = Connection.get(connection) if connection else Connection()
    url = _address(server, url, query)
    parts = urlsplit(url)
    defaults = {name: value for name, value in server.extra_dejson.items() if name not in _OPTIONS}
    login, password = server.login, server.password
    if parts.username is not None:
        login, password = unquote(parts.username), unquote(parts.password or "")
        parts = parts._replace(netloc=parts.netloc.rpartition("@")[2])
    if login:
        defaults["Authorization"] = "Basic " + base64.b64encode(f"{login}:{password or ''}".encode()).decode()
    if json is not None:
        body, defaults["Content-Type"] = jsonlib.dumps(json, default=str), "application/json"
    data = body.encode() if isinstance(body, str) else body
    lines = {name: _header(name, value) for name, value in {**defaults, **(headers or {})}.items()}
    label = masking.redact(f"{method.upper()} {parts.scheme}://{parts.netloc}{parts.path}")
    return _send(Request(parts.geturl(), data, lines, method=method.upper()), server, label)  # type: ignore[arg-type]


def _address(server: Connection, url: str, query: Mapping[str, object] | None) -> str:
    if server.host and not url.startswith(("http://", "https://")):
        url = f"{base_url(server).rstrip('/')}/{url.lstrip('/')}" if url else base_url(server)
    if not url.startswith(("http://", "https://")):
        hint = "; a whole URL from the run needs `| safe`" if "%3A%2F%2F" in url else ""
        raise FailTask(f"{url!r} is no http or https URL, and no connection gives one{hint}")
    if query:
        url += ("&" if "?" in url else "?") + urlencode(query, doseq=True)
    return quote(url.strip(), safe="%/:?#[]@!$&'()*+,;=~")


def _header(name: str, value: object) -> bytes:
    if masking.is_sensitive(name):
        masking.add_secret(str(value).rpartition(" ")[2])
    return " ".join(str(value).splitlines()).encode()


def _send(request: Request, server: Connection, label: str) -> Response:
    opener = build_opener(_Redirects, HTTPSHandler(context=_tls(server)))
    opener.addheaders = [("User-Agent", "dagpod")]
    try:
        try:
            answer = opener.open(request, timeout=float(server.extra_dejson.get("timeout", SILENCE_SECONDS)))
        except HTTPError as refused:
            answer = refused
        with answer:
            content = answer.read(xcom.LIMIT_BYTES + 1)
            if len(content) <= xcom.LIMIT_BYTES and getattr(answer, "length", None):
                raise ConnectionError("the response was cut short")
            return Response(answer.status, answer.reason, answer.headers, content, label)
    except (OSError, HTTPException) as error:
        raise Unreachable(
            f"{label} failed: {error.reason if isinstance(error, URLError) else error}"
        ) from None


def _tls(server: Connection) -> ssl.SSLContext:
    """The extra `verify` is false, or the path of the certificates to trust."""
    verify = str(server.extra_dejson.get("verify", True))
    context = ssl.create_default_context(cafile=None if verify.lower() in ("true", "false") else verify)
    if verify.lower() == "false":
        context.check_hostname = False
        context.verify_mode = ssl.CERT_NONE
    return context
