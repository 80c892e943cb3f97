"""The probes that Kubernetes restarts the controller by."""

import aiohttp

from dagpod_controller.cluster.memory import MemoryCluster
from dagpod_controller.local.control_plane import free_port
from dagpod_controller.operator.controller import Controller
from dagpod_controller.operator.health import serving_health
from dagpod_controller.operator.metrics import Metrics
from dagpod_controller.operator.settings import Settings
from dagpod_controller.store.root import Store


async def test_it_is_unhealthy_while_its_watches_stay_dead():
    store, port = Store("memory:///"), free_port()
    controller = Controller(Settings(store_url=store.url, metrics_port=port), MemoryCluster(), store)
    async with serving_health(controller, Metrics(controller.shared)), aiohttp.ClientSession() as http:
        for rounds, status in ((1, 200), (10, 503), (0, 200)):
            controller.resync.rounds_with_misses = rounds
            async with http.get(f"http://127.0.0.1:{port}/healthz") as response:
                assert response.status == status
