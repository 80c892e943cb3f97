"""The controller's own secrets: the key that all other keys derive from, and the task API's certificate.

They live in a Secret, since pods that an earlier process started must be able to go on with the next.
"""

import base64
import hmac
import os
import secrets
import ssl
import tempfile
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from dagpod_controller.cluster.interface import SECRETS, AlreadyExists, Cluster, Key, NotFound
from dagpod_controller.operator.settings import Settings


@dataclass
class Identity:
    certificate: str = ""
    _private_key: bytes = field(default=b"", repr=False)
    _signing_key: bytes = field(default=b"", repr=False)

    async def load(self, cluster: Cluster, settings: Settings) -> None:
        key = Key(settings.namespace, f"{settings.name}-identity")
        try:
            secret = await cluster.get(SECRETS, key)
        except NotFound:
            data = {name: base64.b64encode(value).decode() for name, value in _generate().items()}
            body = {"apiVersion": "v1", "kind": "Secret", "metadata": key._asdict(), "data": data}
            with suppress(AlreadyExists):
                await cluster.create(SECRETS, body)
            secret = await cluster.get(SECRETS, key)
        values = {name: base64.b64decode(value) for name, value in secret["data"].items()}
        self.certificate = values["tls.crt"].decode()
        self._private_key, self._signing_key = values["tls.key"], values["signing.key"]

    def sign(self, *parts: str) -> str:
        assert self._signing_key, "the identity is not loaded"
        return hmac.new(self._signing_key, "\0".join(parts).encode(), "sha256").hexdigest()

    def server_tls(self) -> ssl.SSLContext:
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.num_tickets = 0  # Each pod connects once.
        with tempfile.NamedTemporaryFile() as pem:
            os.write(pem.fileno(), self._private_key + self.certificate.encode())
            context.load_cert_chain(pem.name)
        return context


def _generate() -> dict[str, bytes]:
    """Pods trust this one certificate and nothing that it signs, so it needs neither a host name nor an
    end.
    """
    key = ec.generate_private_key(ec.SECP256R1())
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, "dagpod task API")])
    certificate = x509.CertificateBuilder(
        issuer_name=name,
        subject_name=name,
        public_key=key.public_key(),
        serial_number=x509.random_serial_number(),
        not_valid_before=datetime(2000, 1, 1, tzinfo=UTC),
        not_valid_after=datetime(9999, 12, 31, tzinfo=UTC),
    ).sign(key, hashes.SHA256())
    pem = serialization.Encoding.PEM
    return {
        "tls.crt": certificate.public_bytes(pem),
        "tls.key": key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()),
        "signing.key": secrets.token_bytes(32),
    }
