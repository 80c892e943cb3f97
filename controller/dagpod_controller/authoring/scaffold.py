"""The project that `dagpod init` writes."""

from importlib import metadata, resources
from pathlib import Path

from dagpod_controller.authoring.results import AuthoringError

_FILES = {
    "dags/hello.py": "hello.py.txt",
    "tests/test_dags.py": "test_dags.py.txt",
    "requirements.txt": "requirements.txt",
    "Dockerfile": "Dockerfile.txt",
    "README.md": "README.md",
    ".gitignore": "gitignore.txt",
}


def init_project(folder: Path) -> list[Path]:
    """Writes all of the files or none. A README or a .gitignore that is there already is kept."""
    files = {folder / name: starter for name, starter in _FILES.items()}
    present = [path for path in files if path.exists()]
    if taken := [path for path in present if path.name not in ("README.md", ".gitignore")]:
        raise AuthoringError(f"{taken[0]} exists already: name a new folder")
    written = [path for path in files if path not in present]
    try:
        for path in written:
            text = (resources.files(__package__) / "starter" / files[path]).read_text()
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text.replace("@VERSION@", metadata.version("dagpod")))
    except OSError as error:
        raise AuthoringError(f"cannot write {error.filename}: {error.strerror}") from None
    return written
