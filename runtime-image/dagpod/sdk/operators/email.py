"""Mail, through the connection `smtp_default` unless another is named."""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Iterable
from typing import Any

from dagpod.sdk.operator import BaseOperator, Context
from dagpod.sdk.values import listed

Addresses = str | Iterable[str] | None


def get_email_address_list(addresses: Addresses) -> list[str]:
    """Takes a list, or one text with commas or semicolons."""
    parts = re.split(r"[,;]", addresses) if isinstance(addresses, str) else listed(addresses)
    return [part.strip() for part in parts if part and part.strip()]


def send_email(
    to: Addresses,
    subject: str,
    html_content: str,
    files: Iterable[str] | None = None,
    dryrun: bool = False,
    cc: Addresses = None,
    bcc: Addresses = None,
    mime_subtype: str = "mixed",
    mime_charset: str = "utf-8",
    conn_id: str | None = None,
    from_email: str | None = None,
) -> None:
    from dagpod.bodies import email

    if not dryrun:
        email.send(
            to=get_email_address_list(to),
            cc=get_email_address_list(cc),
            bcc=get_email_address_list(bcc),
            sender=from_email,
            subject=subject,
            html=html_content,
            attachments=[os.fspath(file) for file in listed(files)],
            connection=conn_id or "smtp_default",
        )


class EmailOperator(BaseOperator):
    template_fields: Collection[str] = ("to", "from_email", "subject", "html_content", "files", "cc", "bcc")
    template_ext: Collection[str] = (".html",)

    def __init__(
        self,
        *,
        to: Addresses,
        subject: str = "",
        html_content: str = "",
        files: Iterable[str] | None = None,
        cc: Addresses = None,
        bcc: Addresses = None,
        from_email: str | None = None,
        conn_id: str | None = None,
        mime_subtype: str = "mixed",
        mime_charset: str = "utf-8",
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.to = to
        self.subject = subject
        self.html_content = html_content
        self.files = files
        self.cc = cc
        self.bcc = bcc
        self.from_email = from_email
        self.conn_id = conn_id

    def execute(self, context: Context) -> None:
        copies: dict[str, Any] = {"cc": self.cc, "bcc": self.bcc, "from_email": self.from_email}
        send_email(self.to, self.subject, self.html_content, self.files, conn_id=self.conn_id, **copies)
