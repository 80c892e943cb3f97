import secrets
from pathlib import Path

import pytest

from dagpod_controller.store.errors import StoreError
from dagpod_controller.store.root import Store
from tests.history.calls import Calls
from tests.history.releases import RELEASES, check_store, unpack
from tests.history.store_suite import StoreSuite, attempt_of
from tests.services.seaweedfs import s3_server  # noqa: F401


@pytest.fixture(scope="module")
def bucket(s3_server):  # noqa: F811
    with pytest.MonkeyPatch.context() as patch:
        for name, value in s3_server.environment.items():
            patch.setenv(name, value)
        yield s3_server.new_bucket()


@pytest.fixture
def store(bucket):
    return Store(f"s3://{bucket}/stores/{secrets.token_hex(4)}")


@pytest.fixture
def calls(store):
    return Calls(store)


class TestS3(StoreSuite):
    async def test_a_wrong_key_is_an_error_that_does_not_show_it(self, bucket, monkeypatch):
        monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "not-the-key")
        with pytest.raises(StoreError, match="403") as refusal:
            await Store(f"s3://{bucket}").check()
        assert "not-the-key" not in str(refusal.value)

    async def test_a_missing_bucket_is_an_error_and_not_an_absence(self, bucket):
        with pytest.raises(StoreError, match="NoSuchBucket"):
            await attempt_of(Store(f"s3://{bucket}-missing")).holder()

    @pytest.mark.parametrize("release", RELEASES, ids=lambda release: release.name)
    async def test_a_folder_can_be_copied_into_a_bucket(self, store, release, tmp_path):
        for file in filter(Path.is_file, unpack(release, tmp_path).rglob("*")):
            await store.blobs.write(str(file.relative_to(tmp_path)), file.read_bytes())
        await check_store(store, release)

    async def test_the_largest_xcom(self, store):
        value = secrets.token_bytes(64 * 2**20)
        await attempt_of(store).put_xcom("return_value", value)
        assert hash(await attempt_of(store).xcom("return_value")) == hash(value)
