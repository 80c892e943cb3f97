"""Runs `dagpod` as a user does: a process, with pipes or with a terminal."""

import json
import os
import pty
import subprocess
import sys
import textwrap
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

PROGRAM = Path(sys.executable).with_name("dagpod")


def dag(spec, name="etl"):
    head = f"apiVersion: dagpod.io/v1alpha1\nkind: Dag\nmetadata: {{name: {name}}}\nspec:\n"
    return head + textwrap.indent(textwrap.dedent(spec).strip("\n"), "  ") + "\n"


@dataclass(frozen=True)
class Dagpod:
    folder: Path
    env: dict[str, str]
    flags: tuple[str, ...] = ()

    def write(self, name, *documents):
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_text("---\n".join(map(textwrap.dedent, documents)))
        return name

    def start(self, *arguments, env=None, program=PROGRAM, **options):
        streams = {
            "stdin": subprocess.PIPE,
            "stdout": subprocess.PIPE,
            "stderr": subprocess.PIPE,
            "text": True,
        }
        environment = os.environ | self.env | (env or {})
        return subprocess.Popen(
            [program, *self.flags, *arguments], cwd=self.folder, env=environment, **streams | options
        )

    def __call__(self, *arguments, code=0, stdin="", **options):
        with self.start(*arguments, **options) as process:
            try:
                stdout, stderr = process.communicate(stdin, timeout=200)
            finally:
                process.terminate()
        assert process.returncode == code, stdout + stderr
        return subprocess.CompletedProcess(arguments, code, stdout, stderr)

    def json(self, *arguments, **options):
        return json.loads(self(*arguments, "-o", "json", **options).stdout)

    def table(self, *arguments):
        """The rows, by header. Columns are at least three spaces apart."""
        header, *rows = (
            [cell.strip() for cell in line.split("   ") if cell.strip()]
            for line in self(*arguments).stdout.splitlines()
        )
        return [dict(zip(header, row, strict=True)) for row in rows]

    def refusal(self, *arguments, code=1, **options):
        """The one line of an error."""
        result = self(*arguments, code=code, **options)
        assert result.stdout == ""
        [line] = result.stderr.splitlines()
        return line

    def on_terminal(self, *arguments, code=0):
        """All that a terminal is sent."""
        ours, its = pty.openpty()
        screen = {"TERM": "xterm", "COLUMNS": "100", "LINES": "40"}
        with (
            self.start(*arguments, env=screen, stdout=its, stderr=its) as process,
            os.fdopen(ours, "rb", 0) as terminal,
        ):
            os.close(its)
            sent = b""
            with suppress(OSError):  # How Linux reports that the other end has closed.
                while chunk := terminal.read(65536):
                    sent += chunk
        assert process.returncode == code, sent
        return sent.decode()
