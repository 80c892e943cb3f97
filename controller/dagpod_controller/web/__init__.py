"""The web UI: a JSON API over `client.Client`, and the pages that call it. It has no rights of its own."""
