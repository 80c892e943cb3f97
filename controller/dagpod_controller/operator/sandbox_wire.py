"""What both ends of the sandbox agree on: its limits, and messages that start with their length.

A child says that it is ready, gets its job, asks to `fetch` any number of times, and gives a `result` or `error`.
"""

CPU_SECONDS = 2
WALL_SECONDS = 20
"""For a child that sleeps, or that a busy node starves."""
MEMORY_MIB = 512
OUTPUT_BYTES = 1024 * 1024
FETCHES = 1000
HEADER_BYTES = 4
FOUND = b"+"


def frame(data: bytes) -> bytes:
    return len(data).to_bytes(HEADER_BYTES) + data
