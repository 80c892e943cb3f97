"""The way any id becomes a part of a path."""

import hashlib
import re

DOCUMENT_SUFFIX = ".dat"
_PLAIN = re.compile(r"[a-z0-9_]([a-z0-9_.-]{0,78}[a-z0-9_-])?")
_HASH_MARK = "="


def segment(text: str) -> str:
    """`text` itself where every disk and bucket takes it unchanged, and otherwise its start with a hash.

    The result is lower case, at most 80 bytes long, never `.` or `..`, and free of `/` and `,`.
    """
    if _PLAIN.fullmatch(text) and not text.endswith(DOCUMENT_SUFFIX):
        return text
    stem = re.sub(r"[^a-z0-9_]+", "-", text[:40].lower())[:40]
    return stem + _HASH_MARK + hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()[:32]


def is_hashed(path: str) -> bool:
    """Whether the ids in a path cannot be read from it."""
    return _HASH_MARK in path
