"""The process node, on both clusters."""

import asyncio
import itertools
import json
import random
import re
import subprocess
import sys
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path

import psutil
import pytest

from dagpod_controller.cluster.background import in_background
from dagpod_controller.cluster.interface import CLAIMS, CONFIG_MAPS, PODS, SECRETS, Key, key_of
from dagpod_controller.cluster.memory import MemoryCluster
from dagpod_controller.local.environment import expand
from dagpod_controller.local.kubelet_api import serve_logs
from dagpod_controller.local.node import ProcessNode
from tests.support.clusters import fresh_namespace
from tests.support.processes import is_alive
from tests.support.waiting import eventually

ESCAPE = "import subprocess; print(subprocess.Popen(['sleep', '300'], start_new_session=True).pid)"
"""Leaves the process group and the session, and is orphaned at once."""
on_both = pytest.mark.parametrize("backend", ["memory", "real"], indirect=True)


class Bench:
    def __init__(self, cluster, namespace, folder, plane):
        self.cluster, self.namespace, self.folder, self.plane = cluster, namespace, folder, plane
        self.names = (f"pod-{number}" for number in itertools.count())

    @asynccontextmanager
    async def node(self, **options):
        node = ProcessNode(
            self.cluster, self.folder, name=self.namespace, namespace=self.namespace, **options
        )
        async with AsyncExitStack() as stack:
            if self.plane:
                await stack.enter_async_context(serve_logs(node, self.cluster, self.plane.folder))
            else:
                self.cluster.log_source = node.read_log
            await stack.enter_async_context(in_background(node.run()))
            await node.ready.wait()
            yield

    async def make(self, kind, name, **fields):
        return await self.cluster.create(
            kind, {"metadata": {"namespace": self.namespace, "name": name}, **fields}
        )

    async def start(self, script, spec=None, **container):
        container = {"name": "task", "image": "i", "command": ["sh", "-c", script]} | container
        metadata = {
            "namespace": self.namespace,
            "name": next(self.names),
            "finalizers": ["dagpod.io/outcome"],
        }
        spec = {"restartPolicy": "Never", "containers": [container], **(spec or {})}
        return key_of(await self.cluster.create(PODS, {"metadata": metadata, "spec": spec}))

    async def state(self, key, name):
        async def check():
            statuses = (await self.cluster.get(PODS, key))["status"].get("containerStatuses")
            return statuses and statuses[0]["state"].get(name)

        return await eventually(check)

    async def ended(self, key):
        async def check():
            status = (await self.cluster.get(PODS, key))["status"]
            return status["phase"] in ("Succeeded", "Failed") and status

        return await eventually(check)

    async def log(self, key, **options):
        return b"".join([chunk async for chunk in self.cluster.pod_log(key, "task", **options)]).decode()

    async def words(self, key, count):
        """Waits until a running pod has printed so many."""
        await self.state(key, "running")

        async def check():
            return len(words := (await self.log(key)).split()) >= count and words

        return await eventually(check)

    async def output(self, script, spec=None, **container):
        key = await self.start(script, spec, **container)
        status = await self.ended(key)
        assert status["phase"] == "Succeeded", (status, await self.log(key))
        return await self.log(key)


@pytest.fixture
def backend(request):
    if getattr(request, "param", "memory") == "memory":
        return MemoryCluster(), None
    return request.getfixturevalue("api"), request.getfixturevalue("control_plane")


@pytest.fixture
async def idle(backend, tmp_path):
    cluster, plane = backend
    return Bench(cluster, await fresh_namespace(cluster), tmp_path / "node", plane)


@pytest.fixture
async def bench(idle):
    async with idle.node():
        yield idle


@on_both
@pytest.mark.parametrize(
    ("script", "phase", "code"),
    [("true", "Succeeded", 0), ("exit 3", "Failed", 3), ("kill -9 $$$$", "Failed", 137)],
)
async def test_the_exit_code_decides(bench, script, phase, code):
    key = await bench.start(script)
    assert (await bench.ended(key))["phase"] == phase
    assert (await bench.state(key, "terminated"))["exitCode"] == code


@on_both
async def test_the_environment_is_resolved_like_the_kubelets(bench):
    await bench.make(SECRETS, "secret", stringData={"a": "$(PLAIN) é", "b": "2"})
    await bench.make(CONFIG_MAPS, "map", data={"a": "from the map"})
    env = [
        {"name": "PLAIN", "value": "$(T_b) $$(T_b) $(LATER) $(PATH) $$ $"},
        {"name": "LATER", "valueFrom": {"secretKeyRef": {"name": "secret", "key": "a"}}},
        {"name": "T_a", "valueFrom": {"configMapKeyRef": {"name": "map", "key": "a"}}},
        {"name": "NO_KEY", "valueFrom": {"secretKeyRef": {"name": "secret", "key": "z", "optional": True}}},
        {"name": "NAME", "valueFrom": {"fieldRef": {"fieldPath": "metadata.name"}}},
    ]
    sources = [
        {"prefix": "T_", "secretRef": {"name": "secret"}},
        {"configMapRef": {"name": "z", "optional": True}},
    ]
    dump = (
        "import json, os, sys; print(json.dumps({**os.environ, 'argv': sys.argv[1:], 'python': sys.prefix}))"
    )
    seen = json.loads(
        await bench.output("", command=["python3", "-c", dump], args=["$(NAME)"], env=env, envFrom=sources)
    )
    assert "NO_KEY" not in seen
    assert seen["PLAIN"] == "2 $(T_b) $(LATER) $(PATH) $ $"
    assert (seen["LATER"], seen["T_a"], seen["argv"]) == ("$(PLAIN) é", "from the map", ["pod-0"])
    assert seen["python"] == sys.prefix


def test_doubling_each_dollar_keeps_any_text():
    rng = random.Random(0)
    for _ in range(2000):
        text = "".join(rng.choices(["$", "(", ")", "A", "$(A)", "\n"], k=rng.randint(0, 8)))
        assert expand(text.replace("$", "$$"), {"A": "x"}) == text


@on_both
async def test_a_pod_waits_for_its_gate_and_its_secret(bench):
    env = [{"name": "A", "valueFrom": {"secretKeyRef": {"name": "late", "key": "a"}}}]
    key = await bench.start("echo $A", {"schedulingGates": [{"name": "dagpod.io/gate"}]}, env=env)
    await bench.output("true")
    assert "nodeName" not in (await bench.cluster.get(PODS, key))["spec"]
    await bench.cluster.patch(PODS, key, {"spec": {"schedulingGates": None}})
    waiting = await bench.state(key, "waiting")
    assert waiting == {"reason": "CreateContainerConfigError", "message": 'secret "late" not found'}
    await bench.make(SECRETS, "late", stringData={"a": "here"})
    await bench.ended(key)
    assert await bench.log(key) == "here\n"


@pytest.mark.parametrize("target", ["/dev/termination-log", '"$DAGPOD_TERMINATION_LOG"'])
async def test_the_termination_message_is_its_last_4096_bytes(bench, target):
    key = await bench.start(f"printf '%05000d' 7 > {target}")
    assert (await bench.state(key, "terminated"))["message"] == "0" * 4095 + "7"


@pytest.mark.parametrize(("code", "lines"), [(0, []), (1, range(21, 101))])
async def test_a_failure_with_no_message_can_fall_back_to_its_log(bench, code, lines):
    key = await bench.start(f"seq 100; exit {code}", terminationMessagePolicy="FallbackToLogsOnError")
    assert (await bench.state(key, "terminated")).get("message", "").split() == list(map(str, lines))


@on_both
@pytest.mark.parametrize(
    ("command", "message"), [(None, "states no `command`"), (["/no/such"], "images are ignored.*/no/such")]
)
async def test_what_cannot_start_says_why(bench, command, message):
    ending = await bench.state(await bench.start("", command=command), "terminated")
    assert (ending["reason"], ending["exitCode"]) == ("StartError", 128)
    assert re.search(message, ending["message"])


@on_both
async def test_a_log_is_followed_to_its_end(bench, tmp_path):
    script = (
        f"echo one; until [ -e {tmp_path}/go ]; do sleep 0.02; done; printf '%0200000d\\n' 2 >&2; printf 3"
    )
    key = await bench.start(script)
    await bench.words(key, 1)
    chunks = bench.cluster.pod_log(key, "task", follow=True)
    first = await anext(chunks)
    (tmp_path / "go").touch()
    whole = first + b"".join([chunk async for chunk in chunks])
    assert whole == b"one\n" + b"0" * 199_999 + b"2\n3"
    stamped = await bench.log(key, timestamps=True)
    assert re.subn(r"(?m)^[-0-9]{10}T[:0-9]{8}\.[0-9]{9}Z ", "", stamped) == (whole.decode(), 3)


@on_both
async def test_deletion_asks_first_and_then_kills_the_whole_family(bench):
    polite = await bench.start("trap 'exit 0' TERM; echo up; sleep 300 & wait")
    stubborn = await bench.start(f"trap '' TERM; sleep 300 & echo $!; python3 -c \"{ESCAPE}\"; wait")
    await bench.words(polite, 1)
    children = await bench.words(stubborn, 2)
    await bench.cluster.delete(PODS, polite)
    await bench.cluster.delete(PODS, stubborn, grace_seconds=1)
    assert (await bench.state(polite, "terminated"))["exitCode"] == 0
    assert (await bench.state(stubborn, "terminated"))["exitCode"] == 137
    await eventually(lambda: not any(map(is_alive, children)), seconds=10)
    for key in (polite, stubborn):
        await bench.cluster.patch(PODS, key, {"metadata": {"finalizers": None}})

    async def is_clean():
        pods = await bench.cluster.list(PODS, bench.namespace)
        return not pods.items and not any((bench.folder / "pods").iterdir())

    await eventually(is_clean)


async def test_nothing_outlives_a_container(bench):
    children = (await bench.output(f'env -i sleep 300 & echo $!; python3 -c "{ESCAPE}"')).split()
    assert len(children) == 2
    await eventually(lambda: not any(map(is_alive, children)), seconds=10)


@on_both
async def test_a_pod_that_a_stopped_node_ran_is_lost_and_not_run_again(idle, tmp_path):
    async with idle.node():
        key = await idle.start(f"echo ran >> {tmp_path}/runs; echo $$$$; exec sleep 300")
        (pid,) = await idle.words(key, 1)
    assert not is_alive(pid)
    async with idle.node():
        status = await idle.ended(key)
    assert status["phase"] == "Failed"
    assert {"DisruptionTarget"} <= {condition["type"] for condition in status["conditions"]}
    assert (tmp_path / "runs").read_text() == "ran\n"


async def test_nothing_outlives_a_killed_node(tmp_path):
    container = {
        "name": "task",
        "command": ["sh", "-c", f'python3 -c "{ESCAPE}" > pids; echo $$$$ >> pids; sleep 300'],
    }
    pod = {"metadata": {"namespace": "a", "name": "a"}, "spec": {"containers": [container]}}
    script = f"""if True:
        import asyncio, pathlib
        from dagpod_controller.local.node import PODS, ProcessNode
        from dagpod_controller.cluster.memory import MemoryCluster
        asyncio.run((cluster := MemoryCluster()).create(PODS, {pod!r}))
        asyncio.run(ProcessNode(cluster, pathlib.Path("node"), workspace=pathlib.Path()).run())
    """
    pids = tmp_path / "pids"
    with subprocess.Popen([sys.executable, "-c", script], cwd=tmp_path) as node:
        try:
            await eventually(lambda: pids.exists() and len(pids.read_text().split()) == 2)
            family = [
                *pids.read_text().split(),
                *(child.pid for child in psutil.Process(node.pid).children(True)),
            ]
        finally:
            node.kill()
    await eventually(lambda: not any(map(is_alive, family)))


def at_home(folder, **container):
    return {"workingDir": folder, "env": [{"name": "HOME", "value": folder}], **container}


async def test_each_pod_has_its_own_scratch_folder(bench):
    script = 'touch mine && test -e "$HOME/mine" && pwd'
    folders = [Path((await bench.output(script, **at_home("/tmp"))).strip()) for _ in range(2)]
    assert folders[0] != folders[1]
    assert all(folder.is_relative_to(bench.folder) for folder in folders)


@on_both
async def test_a_claim_is_a_folder_that_pods_share_until_it_is_deleted(bench):
    size = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}}
    await bench.make(CLAIMS, "shared", spec=size)
    volumes = {"volumes": [{"name": "w", "persistentVolumeClaim": {"claimName": "shared"}}]}
    mounted = at_home("/workspace", volumeMounts=[{"name": "w", "mountPath": "/workspace"}])
    folder = Path((await bench.output("echo handed > ~/file; pwd", volumes, **mounted)).strip())
    assert await bench.output("cat file", volumes, **mounted) == "handed\n"
    await bench.cluster.delete(CLAIMS, Key(bench.namespace, "shared"))
    await eventually(lambda: not folder.exists())


async def test_a_users_workspace_is_used_and_never_removed(idle, tmp_path):
    async with idle.node(workspace=tmp_path / "mine"):
        await idle.output("echo kept > file", **at_home("/tmp"))
        await idle.cluster.patch(
            PODS, key := Key(idle.namespace, "pod-0"), {"metadata": {"finalizers": None}}
        )
        await idle.cluster.delete(PODS, key)
        await eventually(lambda: not any((idle.folder / "pods").iterdir()))
    assert (tmp_path / "mine" / "file").read_text() == "kept\n"


@on_both
async def test_init_containers_come_first_and_sidecars_end_with_the_task(bench):
    def initial(script, **more):
        return {"name": f"c{len(script)}", "image": "i", "command": ["sh", "-c", script], **more}

    first = [initial("exec sleep 300", restartPolicy="Always"), initial("echo prepared > file")]
    assert await bench.output("cat file", {"initContainers": first}) == "prepared\n"
    status = await bench.ended(await bench.start("true", {"initContainers": [initial("false")]}))
    assert (status["phase"], list(status["containerStatuses"][0]["state"])) == ("Failed", ["waiting"])


async def test_many_pods_at_once_keep_their_own_output(bench):
    outputs = await asyncio.gather(*(bench.output(f"echo {number}") for number in range(30)))
    assert outputs == [f"{number}\n" for number in range(30)]
