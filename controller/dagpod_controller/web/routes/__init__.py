"""The JSON API, one module for each thing that the pages show. It serves those pages alone, and may change."""
