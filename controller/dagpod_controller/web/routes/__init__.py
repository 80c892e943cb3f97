"""The JSON API, one module for each thing that the pages show. It serves them alone, and may change."""
