"""The dagpod operator, its command line and its web UI."""
