"""Who a request is from. Every route gets its client here, so none can act for nobody."""

import hmac
import re
from typing import Literal, Protocol

from aiohttp import web

from dagpod_controller.client import Client, ClientError
from dagpod_controller.cluster.api_server import ApiServer
from dagpod_controller.cluster.interface import Unauthorized

LONGEST_TOKEN = 16_000
_TOKEN = re.compile(rf"[-\w.~+/=:]{{1,{LONGEST_TOKEN}}}", re.ASCII)
_NAMESPACE = re.compile(r"[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?")
_COOKIE_LENGTH = 4_000
"""Browsers drop a longer cookie, and an identity provider's token can need several."""


class Access(Protocol):
    @property
    def sign_in(self) -> Literal["link", "token", "proxy"]:
        """How a browser comes by a token, which decides what the sign-in page says."""

    def client(self, token: str) -> Client:
        """In the namespace that opens first."""


class LinkSignIn:
    """One person on their own machine. Whoever has the printed token acts as them."""

    sign_in: Literal["link"] = "link"

    def __init__(self, client: Client, token: str) -> None:
        cluster = client.cluster
        self._client = (
            Client(cluster.with_cached_lists(), client.namespace)
            if isinstance(cluster, ApiServer)
            else client
        )
        self._token = token

    def client(self, token: str) -> Client:
        if not hmac.compare_digest(token, self._token):
            raise Unauthorized("the token is not this server's")
        return self._client


class _KubernetesSignIn:
    """The token is the user's own. The API server judges it anew on every request, and nothing is kept."""

    def __init__(self, cluster: ApiServer) -> None:
        self._cluster = cluster

    def client(self, token: str) -> Client:
        return Client(self._cluster.with_token(token).with_cached_lists(), "default")


class TokenSignIn(_KubernetesSignIn):
    sign_in: Literal["token"] = "token"


class ProxySignIn(_KubernetesSignIn):
    sign_in: Literal["proxy"] = "proxy"


ACCESS = web.AppKey[Access]("access")


def _cookie_names(request: web.Request) -> list[str]:
    # A host's ports share their cookies, and two UIs can run side by side on loopback.
    port = "".join(re.findall(r":([0-9]+)$", request.host))
    return [f"dagpod-{port}-{part}" for part in range(LONGEST_TOKEN // _COOKIE_LENGTH)]


def client_for(request: web.Request, token: str) -> Client:
    if not _TOKEN.fullmatch(token):
        raise Unauthorized("that is not a token" if token else "sign in first")
    return request.app[ACCESS].client(token)


def client_of(request: web.Request) -> Client:
    """The signed-in user, in the namespace that the path names."""
    scheme, _, token = request.headers.get("Authorization", "").partition(" ")
    if scheme.lower() != "bearer":
        token = "".join(request.cookies.get(name, "") for name in _cookie_names(request))
    client = client_for(request, token)
    namespace = request.match_info.get("namespace", client.namespace)
    if not _NAMESPACE.fullmatch(namespace):
        raise ClientError(f"{namespace!r} cannot name a namespace: use up to 63 of a-z, 0-9 and '-'")
    return client.in_namespace(namespace)


def remember(request: web.Request, response: web.StreamResponse, token: str) -> None:
    """Keeps `token` in the browser until it closes, out of scripts' reach. An empty one signs out."""
    secure = request.headers.get("Origin", "").startswith("https:")
    for part, name in enumerate(_cookie_names(request)):
        if piece := token[part * _COOKIE_LENGTH :][:_COOKIE_LENGTH]:
            # Lax, so that the link in an alert opens signed in.
            response.set_cookie(name, piece, httponly=True, samesite="Lax", secure=secure)
        elif name in request.cookies:
            response.del_cookie(name)
