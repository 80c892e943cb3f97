import os

import pytest

from dagpod_controller.store.errors import LayoutError, StoreError
from dagpod_controller.store.root import Store
from tests.history.calls import Calls
from tests.history.store_suite import StoreSuite, attempt_of


@pytest.fixture
def calls(store):
    return Calls(store)


class TestMemory(StoreSuite):
    @pytest.fixture
    def store(self):
        return Store("memory:///")

    async def test_a_store_that_ignores_conditional_writes_is_refused(self, store):
        write = store.blobs.medium.write
        store.blobs.medium.write = lambda path, data, replace: write(path, data, replace=True)
        with pytest.raises(LayoutError, match="a task could run twice"):
            await store.check()

    async def test_a_claim_that_is_refused_with_no_holder_in_sight_is_left_open(self, store):
        def busy(path, data, replace):
            raise FileExistsError

        store.blobs.medium.write = busy
        with pytest.raises(StoreError, match="busy"):
            await attempt_of(store).claim("holder")


class TestFolder(StoreSuite):
    @pytest.fixture
    def folder(self, tmp_path):
        return tmp_path / "a store #1"

    @pytest.fixture
    def store(self, folder):
        return Store(folder.as_uri())

    async def test_a_claim_and_the_folders_made_for_it_are_synced(self, store, folder, monkeypatch):
        synced = set()
        monkeypatch.setattr(os, "fsync", lambda descriptor: synced.add(os.fstat(descriptor).st_ino))
        await attempt_of(store).claim("holder")
        assert {path.stat().st_ino for path in [folder, *folder.rglob("*")]} <= synced

    async def test_a_full_disk_does_not_keep_the_controller_from_starting(self, store, monkeypatch):
        def full(descriptor):
            raise OSError("No space left on device")

        await store.check()
        monkeypatch.setattr(os, "fsync", full)
        await store.check()
        with pytest.raises(StoreError, match="No space left"):
            await attempt_of(store).claim("holder")

    async def test_a_broken_folder_is_an_error_and_not_an_absence(self, store, folder):
        folder.write_text("")
        with pytest.raises(StoreError, match="Not a directory"):
            await store.namespace("uid").archive.get("run")
        with pytest.raises(StoreError, match="Not a directory"):
            await attempt_of(store).claim("holder")


@pytest.mark.parametrize("url", ["", "/data", "file://data", "file:data", "s3://", "ftp://localhost/x"])
def test_a_bad_url_is_refused_with_the_forms_that_work(url):
    with pytest.raises(LayoutError, match="write file:///folder, s3://bucket/prefix"):
        Store(url)
