"""The `dagpod` command."""
