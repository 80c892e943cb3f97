"""Logs, XComs, attempt records, source bundles and archived runs, in a folder or an object store."""
