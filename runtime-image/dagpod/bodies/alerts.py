"""What an alert says where its author has written nothing."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from dagpod.protocol import Assignment

_EVENTS = {
    "onFailure": "failed",
    "onRetry": "failed and will be tried again",
    "onSuccess": "succeeded",
    "onSlaMiss": "missed its SLA",
}


def subject(assignment: Assignment) -> str:
    dag, alert = assignment["dag"]["dagId"], assignment["alert"]
    if alert is None:
        return f"[dagpod] {dag}: {assignment['taskId']}"
    index = f"[{alert['index']}]" if alert["index"] >= 0 else ""
    what = f"task {alert['task']}{index}" if alert["task"] else f"run {assignment['run']['name']}"
    return f"[dagpod] {dag}: {what} {_EVENTS[alert['event']]}"


def text(assignment: Assignment) -> str:
    run, alert = assignment["run"], assignment["alert"]
    if alert is None:
        return ""
    facts = {
        "Namespace": assignment["dag"]["namespace"],
        "Run": run["name"],
        "Logical date": run["logicalDate"],
        "Attempt": alert["task"] and alert["attempt"],
        "Reason": alert["reason"],
        "Message": alert["message"],
        "Log": alert["link"],
    }
    lines = [f"{name}: {value}" for name, value in facts.items() if value]
    return "\n".join([subject(assignment).removeprefix("[dagpod] "), "", *lines])
