"""The embedded cluster's certificate authority, and the two identities that it signs."""

import ipaddress
from datetime import UTC, datetime, timedelta
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID

LOOPBACK = "127.0.0.1"
_SIGNS_CERTIFICATES = x509.KeyUsage(False, False, False, False, False, True, True, False, False)


def _masters(name: str) -> x509.Name:
    parts = {NameOID.ORGANIZATION_NAME: "system:masters", NameOID.COMMON_NAME: name}
    return x509.Name([x509.NameAttribute(oid, value) for oid, value in parts.items()])


def write_certificates(folder: Path) -> None:
    """Writes `ca.crt`, and `.crt` and `.key` for `server` and `admin`. The authority's key is not kept."""
    authority, authority_key = _masters("dagpod-standalone-ca"), ec.generate_private_key(ec.SECP256R1())
    now = datetime.now(UTC)

    def issue(
        stem: str, subject: x509.Name, key: ec.EllipticCurvePrivateKey, *more: x509.ExtensionType
    ) -> None:
        builder = x509.CertificateBuilder(
            authority,
            subject,
            key.public_key(),
            x509.random_serial_number(),
            now - timedelta(days=1),
            now + timedelta(days=3650),
        )
        for extension in (
            x509.SubjectKeyIdentifier.from_public_key(key.public_key()),
            x509.AuthorityKeyIdentifier.from_issuer_public_key(authority_key.public_key()),
            *more,
        ):
            builder = builder.add_extension(extension, critical=isinstance(extension, x509.BasicConstraints))
        certificate = builder.sign(authority_key, hashes.SHA256())
        (folder / f"{stem}.crt").write_bytes(certificate.public_bytes(serialization.Encoding.PEM))

    for stem, name in (("server", "dagpod-standalone"), ("admin", "admin")):
        key = ec.generate_private_key(ec.SECP256R1())
        (folder / f"{stem}.key").write_bytes(
            key.private_bytes(
                serialization.Encoding.PEM,
                serialization.PrivateFormat.TraditionalOpenSSL,
                serialization.NoEncryption(),
            )
        )
        issue(
            stem,
            _masters(name),
            key,
            x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address(LOOPBACK))]),
            x509.ExtendedKeyUsage([ExtendedKeyUsageOID.SERVER_AUTH, ExtendedKeyUsageOID.CLIENT_AUTH]),
        )
    issue("ca", authority, authority_key, x509.BasicConstraints(ca=True, path_length=0), _SIGNS_CERTIFICATES)
