"""One attempt's log: chunks of bytes that may repeat and overlap.

A chunk's name counts down as its offset rises, so a listing starts at the tail, and can start anywhere else.
On a folder there is only the first chunk, which grows.
"""

from typing import NamedTuple

from dagpod_controller.store.blobs import Blob, Blobs, each

_DIGITS = 12
_TOP = int("9" * _DIGITS)


def _countdown(number: int) -> str:
    return f"{_TOP - number:0{_DIGITS}}"


def _offset(chunk: Blob) -> int:
    return _TOP - int(chunk.name[:_DIGITS])


class _Piece(NamedTuple):
    chunk: Blob
    start: int
    end: int


class Log:
    def __init__(self, blobs: Blobs, folder: str) -> None:
        self._blobs = blobs
        self._folder = folder

    async def append(self, offset: int, data: bytes) -> None:
        if not 0 <= offset <= _TOP - len(data):
            raise ValueError(f"{offset} is not an offset in a log")
        if not data:
            return
        if self._blobs.medium.appends_in_place:
            await self._blobs.write_at(f"{self._folder}/{_countdown(0)}.log", offset, data)
        else:
            # With the length in the name, a short chunk that arrives late cannot replace a longer one.
            await self._blobs.write(f"{self._folder}/{_countdown(offset)}-{_countdown(len(data))}.log", data)

    async def size(self) -> int:
        return max((_offset(chunk) + chunk.size for chunk in await self._blobs.page(self._folder)), default=0)

    async def read(self, start: int, end: int) -> bytes:
        """As much of the range as there is. Bytes that never arrived read as zeros."""
        pieces = await self._pieces(start, min(end, _TOP))
        text = bytearray()
        for piece, data in zip(pieces, await each(self._read_piece, pieces), strict=True):
            text += bytes(piece.start - start - len(text)) + data
        return bytes(text)

    async def _pieces(self, start: int, end: int) -> list[_Piece]:
        chunks = []
        async for chunk in self._blobs.walk(self._folder, after=_countdown(max(end - 1, 0))):
            chunks.append(chunk)
            if _offset(chunk) <= start < _offset(chunk) + chunk.size:
                break
        pieces = []
        for chunk in sorted(chunks, key=lambda chunk: (_offset(chunk), -chunk.size)):
            piece = _Piece(chunk, max(start, _offset(chunk)), min(end, _offset(chunk) + chunk.size))
            if piece.start < piece.end:
                pieces.append(piece)
                start = piece.end
        return pieces

    async def _read_piece(self, piece: _Piece) -> bytes:
        offset = _offset(piece.chunk)
        span = (piece.start - offset, piece.end - offset)
        return await self._blobs.read(f"{self._folder}/{piece.chunk.name}", span) or b""
