"""All that the CLI and the web UI read and do, under their user's own credentials."""

from dagpod_controller.client.client import Client
from dagpod_controller.client.errors import ClientError, HistoryUnavailable

__all__ = ["Client", "ClientError", "HistoryUnavailable"]
