"""The main process of a task's pod: `python -m dagpod.runner`.

It claims the attempt, and then forks. The child does the work (`work.py`). The parent (`supervisor.py`) runs
none of the user's code, so it can always mask and upload the log, enforce the timeout and report.

All of this is on every task's critical path, so whatever a `bash` task does not need is imported late.
"""
