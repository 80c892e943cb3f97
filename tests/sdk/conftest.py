import pytest

from tests.support.python_dags import load, run_loaded, write


@pytest.fixture
def run_file(session, tmp_path):
    """`await run_file(source, *objects, beside={name: text}, conf=…)` runs the file's first DAG."""

    async def run(source, *objects, beside=None, **options):
        write(tmp_path, {"dags/pipeline.py": source, **(beside or {})})
        loaded = load(tmp_path / "dags")
        return await run_loaded(session, loaded, *objects, **{"logical_date": "2027-01-05", **options})

    return run
