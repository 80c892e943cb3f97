import pytest

pytest.register_assert_rewrite("tests.history.store_suite", "tests.history.releases")
