"""Posts an alert as JSON. Slack reads its `text`; other receivers find each fact under its own name."""

from __future__ import annotations

import html
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from dagpod import masking
from dagpod.bodies import alerts, http
from dagpod.connections import Connection

if TYPE_CHECKING:
    from dagpod.attempt import Attempt

SLACK = "https://hooks.slack.com/services"


def perform(attempt: Attempt, body: dict[str, Any]) -> None:
    assignment = attempt.assignment
    url = body.get("url") or ""
    if body.get("connection"):
        url = url or _url_of(Connection.get(body["connection"]))
    payload = {
        # Slack reads `<…>` as a link or a mention, and takes these three escapes.
        "text": body.get("text") or html.escape(alerts.text(assignment), quote=False),
        "namespace": assignment["dag"]["namespace"],
        "dag": assignment["dag"]["dagId"],
        "run": assignment["run"]["name"],
        "logicalDate": assignment["run"]["logicalDate"],
        **(assignment["alert"] or {}),
    }
    response = http.request(connection=body.get("connection"), url=url, method="POST", json=payload)
    http.check(response)
    print(f"{response.request} answered {response.status} {response.reason}")


def _url_of(connection: Connection) -> str:
    """A webhook's path is its password. Airflow's Slack connections keep it, or the whole URL, as that."""
    token = connection.password or ""
    if connection.conn_type != "slackwebhook":
        url = http.base_url(connection)
    elif "://" in token:
        url = token
    else:
        base = f"{connection.schema or 'https'}://{connection.host}" if connection.host else SLACK
        url = f"{connection.host if '://' in (connection.host or '') else base}/{token.lstrip('/')}"
    masking.add_secret(urlsplit(url).path.lstrip("/"))
    return url
