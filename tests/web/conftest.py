from contextlib import asynccontextmanager

import pytest
from aiohttp.test_utils import TestClient, TestServer

from dagpod_controller.client import Client
from dagpod_controller.web.access import LinkSignIn
from dagpod_controller.web.guards import CSRF_HEADER
from dagpod_controller.web.server import build_app


@pytest.fixture
def visit():
    """`async with visit(access, **options)` gives an HTTP client of a UI, which nobody is signed in to."""

    @asynccontextmanager
    async def visit(access, **options):
        async with TestClient(TestServer(build_app(access, **options))) as http:
            yield http

    return visit


@pytest.fixture
async def ui(visit, session):
    """Signed in to the UI of an in-memory cluster, and calling it as its pages do."""
    async with visit(LinkSignIn(Client(session.cluster, session.namespace), "secret")) as http:
        http.session.headers.update({"Authorization": "Bearer secret", CSRF_HEADER: "1"})
        yield http
