import pytest

from dagpod_controller.manifests import load


@pytest.fixture
def load_text(tmp_path):
    """Loads a file that holds the text or the bytes."""

    def load_text(content):
        path = tmp_path / "dag.yaml"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return load([path])

    return load_text
