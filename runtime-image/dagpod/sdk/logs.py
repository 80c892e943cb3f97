"""`self.log`, for operators, hooks and triggers."""

from __future__ import annotations

import logging


class LoggingMixin:
    def __init__(self, context: object = None) -> None:
        super().__init__()

    @classmethod
    def logger(cls) -> logging.Logger:
        return logging.getLogger(f"{cls.__module__}.{cls.__name__}")

    @property
    def log(self) -> logging.Logger:
        return self.logger()
