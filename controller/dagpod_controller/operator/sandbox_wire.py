"""What both ends of the sandbox agree on: its limits, and messages that start with their length.

A child says that it is ready, gets its job, may ask to `fetch`, and gives a `result` or an `error`.
"""

CPU_SECONDS = 2
WALL_SECONDS = 20
"""How long a child may take over one step, also on a busy node."""
MEMORY_MIB = 384
OUTPUT_BYTES = 1024 * 1024
FETCHES = 1000
HEADER_BYTES = 4
FOUND = b"+"


def frame(data: bytes) -> bytes:
    return len(data).to_bytes(HEADER_BYTES) + data
