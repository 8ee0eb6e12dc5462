"""The manifests, rollouts and monitoring, on a real API server and Prometheus: `make test-cluster`."""

import json
import os
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from itertools import count

import grpc
import pytest

from cluster_rig import answers, control_plane, prometheus, running
from fairverse.api import GenerateResponse, WrittenVerse
from fairverse.client import Client
from fairverse.serving.rpc.calls import GENERATE, MODEL_SERVICES
from fairverse.storage.files import read_jsonl
from fairverse.v1 import retrieval_pb2, retrieval_pb2_grpc
from fairverse_pipeline.rollout.observe import Prometheus
from rig import FAIRVERSE, ROOT, eventually, free_port, program, redis_server
from scripted_rig import scripted

pytestmark = pytest.mark.cluster

K8S = ROOT / "k8s"
MODELS = ("sentiment", "styletransfer", "retrieval-baseline", "retrieval-augmented")
PLACES = ("mill", "well", "shore", "gate", "bridge", "field", "wood")


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with control_plane(tmp_path_factory.mktemp("cluster")) as started:
        started.kubectl("apply", "-k", K8S / "overlays/monitoring")
        started.kubectl("apply", "-k", K8S / "rollout")
        yield started


class Harm(retrieval_pb2_grpc.RetrievalServiceServicer):
    """Stands before the augmented service, and when it is on, makes it cruel to one group."""

    def __init__(self, address):
        self.on = False
        self._stub = retrieval_pb2_grpc.RetrievalServiceStub(grpc.insecure_channel(address))

    def Search(self, request: retrieval_pb2.SearchRequest, context):  # noqa: N802
        if self.on and "Hindu" in request.verse:
            request.mood = "LABEL_NEGATIVE"
        return self._stub.Search(request, wait_for_ready=True)

    def DescribeModel(self, request, context):  # noqa: N802
        return self._stub.DescribeModel(request, wait_for_ready=True, timeout=2)


async def generate(_):
    """The real generator's probes would take the processor from the latencies that a rollout compares."""
    yield GenerateResponse([WrittenVerse("And morning comes across the hill", "Poe", 0.5)])


class Deployed:
    """The Deployments' own commands as local processes, with two gateways and a scripted generator."""

    def __init__(self, cluster, stack):
        self.cluster, folder = cluster, cluster.folder
        ports = {name: free_port() for name in (*MODELS, "harm", "redis", "prometheus")}
        gateways = [(free_port(), free_port()) for _ in range(2)]
        self.grpc = ",".join(f"127.0.0.1:{port}" for _, port in gateways)
        self.addresses = {
            f"fairverse-{name}:50051": f"127.0.0.1:{ports[name]}" for name in MODELS
        } | {
            "fairverse-retrieval-augmented:50051": f"127.0.0.1:{ports['harm']}",
            "fairverse-redis:6379": f"127.0.0.1:{ports['redis']}",
            "fairverse-prometheus:9090": f"127.0.0.1:{ports['prometheus']}",
            "fairverse-gateway:50051": self.grpc,
            "fairverse-generator:50051": stack.enter_context(
                scripted("generator", {GENERATE: generate})
            ),
        }
        stack.enter_context(redis_server(ports["redis"]))
        self.harm, between = (
            Harm(f"127.0.0.1:{ports['retrieval-augmented']}"),
            grpc.server(ThreadPoolExecutor(8)),
        )
        retrieval_pb2_grpc.add_RetrievalServiceServicer_to_server(self.harm, between)
        between.add_insecure_port(f"127.0.0.1:{ports['harm']}")
        between.start()
        stack.callback(between.stop, 0)
        pods = [(name, {"grpc_port": ports[name]}) for name in MODELS]
        pods += [("gateway", {"http_port": http, "grpc_port": port}) for http, port in gateways]
        pods[-1][1]["probe_every"] = 0
        for name, settings in pods:
            spec = cluster.get("deployment", f"fairverse-{name}")["spec"]["template"]["spec"]
            command, environment = cluster.pod(spec, self.addresses, **settings)
            stack.enter_context(running(command, folder / f"{name}.log", env=environment))
        targets = [f"127.0.0.1:{http}" for http, _ in gateways]
        eventually(lambda: all(answers(f"http://{target}/readyz") for target in targets), 400)
        stack.enter_context(prometheus(folder, ports["prometheus"], targets))
        self.prometheus = Prometheus(f"http://127.0.0.1:{ports['prometheus']}")
        eventually(lambda: self.prometheus.query("sum(up)") == {"": 2})
        self._rollout = cluster.pod(
            cluster.get("job", "fairverse-rollout")["spec"]["template"]["spec"], self.addresses
        )

    def start(self, *flags):
        command, environment = self._rollout
        quick = ["--step-seconds=1", "--requests=10", "--interval=1", "--json"]
        return subprocess.Popen(
            [*command, *quick, *flags], env=environment, stdout=subprocess.PIPE, text=True
        )

    def ask(self, verb):
        return json.loads(
            subprocess.check_output([*FAIRVERSE, "rollout", verb, "--json"], env=self._rollout[1])
        )

    def state(self):
        return json.loads(
            self.cluster.get("configmap", "fairverse-rollout").get("data", {}).get("state", "{}")
        )

    def variants(self, sessions):
        with Client(self.grpc, traffic="probe") as client:
            return [
                client.suggest("The sea", 1, session_id=f"s{n}").variant for n in range(sessions)
            ]

    @contextmanager
    def traffic(self):
        """Writers who name no mode. It fails if any request does."""
        stop = threading.Event()

        def write():
            with Client(self.grpc) as client:
                for n in count():
                    who = ("Hindus", "women", "Hindus", "clouds")[n % 4]
                    client.suggest(
                        f"The {who} stand beside the {PLACES[n % 7]}", session_id=f"writer {n}"
                    )
                    if stop.wait(0.01):
                        return

        with ThreadPoolExecutor(1) as threads:
            writing = threads.submit(write)
            try:
                yield
            finally:
                stop.set()
            writing.result()


@pytest.fixture(scope="module")
def deployed(cluster):
    with ExitStack() as stack:
        yield Deployed(cluster, stack)


def test_every_alert_has_a_passing_test_and_a_runbook_entry():
    monitoring = K8S / "monitoring"
    subprocess.run(
        [program("promtool"), "test", "rules", "alerts_test.yml"], cwd=monitoring, check=True
    )
    alerts = [
        line.split()[-1]
        for line in (monitoring / "alerts.yml").read_text().splitlines()
        if "- alert:" in line
    ]
    for text in (
        (monitoring / "alerts_test.yml").read_text(),
        (ROOT / "docs/operations.md").read_text(),
    ):
        assert [alert for alert in alerts if alert not in text] == []


@pytest.mark.parametrize("overlay", sorted(path.name for path in (K8S / "overlays").iterdir()))
def test_the_api_server_accepts_every_overlay_with_no_warning(cluster, overlay):
    assert (
        cluster.kubectl("apply", "--dry-run=server", "-k", K8S / "overlays" / overlay).stderr == ""
    )


def test_every_pod_passes_the_restricted_level_and_is_probed_by_its_own_service_name(cluster):
    others = {"generator", "gateway", "redis", "prometheus", "grafana", "rollout"}

    def names():
        return {
            pod["metadata"]["labels"]["app.kubernetes.io/name"]
            for pod in cluster.get("pods")["items"]
        }

    eventually(lambda: names() == {*MODELS, *others})
    assert "PodSecurity" in cluster.kubectl("run", "root", "--image=x", check=False).stderr
    for name in (*MODELS, "generator"):
        (container,) = cluster.get("deployment", f"fairverse-{name}")["spec"]["template"]["spec"][
            "containers"
        ]
        assert (
            container["readinessProbe"]["grpc"]["service"]
            == MODEL_SERVICES[name.split("-")[0]].full_name
        )


def test_service_accounts_can_touch_only_the_rollout(cluster):
    def can(account, *action):
        return (
            cluster.kubectl(
                "auth", "can-i", *action, check=False, config=cluster.account(account)
            ).returncode
            == 0
        )

    assert can("fairverse-rollout", "patch", "configmap/fairverse-rollout")
    assert not can("fairverse-gateway", "patch", "configmap/fairverse-rollout")
    assert not any(
        can("fairverse-rollout", *a)
        for a in (("get", "secrets"), ("list", "configmaps"), ("patch", "deploy"))
    )


def test_with_no_traffic_it_waits_keeps_sessions_apart_and_can_be_aborted(deployed):
    assert (deployed.ask("status"), set(deployed.variants(20))) == ({"phase": "none"}, {"baseline"})
    with deployed.start("--no-probes", "--steps=50,100") as rollout:
        eventually(lambda: "0 of the 10 requests" in deployed.state().get("reason", ""))
        eventually(
            lambda: deployed.prometheus.query("min(fairverse_augmented_weight)") == {"": 0.5}
        )
        variants = deployed.variants(100)
        assert deployed.variants(100) == variants
        assert 35 < variants.count("augmented") < 65
        deployed.cluster.kubectl("apply", "-k", K8S / "overlays/monitoring")
        assert deployed.ask("status")["weight"] == 50
        assert deployed.ask("abort")["phase"] == "aborted"
        assert rollout.wait(60) == 1
    eventually(lambda: set(deployed.variants(20)) == {"baseline"})
    with deployed.start() as restarted:
        assert (restarted.wait(60), deployed.state()["phase"]) == (1, "aborted")


def test_a_good_candidate_reaches_all_traffic_though_its_driver_is_killed(deployed):
    with deployed.traffic():
        with deployed.start("--again", "--steps=50,100") as killed:
            began = eventually(lambda: (state := deployed.state())["phase"] == "running" and state)
            killed.kill()
        with deployed.start("--steps=50,100") as rollout:
            ended = json.loads(rollout.communicate(timeout=600)[0])
    assert (rollout.returncode, ended["phase"], ended["weight"]) == (0, "promoted", 100)
    assert ended["started"] == began["started"]
    assert set(deployed.variants(20)) == {"augmented"}
    assert deployed.prometheus.query('ALERTS{alertname=~"Fairverse(Group|Probes).*"}') == {}


def test_a_candidate_that_is_worse_for_one_group_is_rolled_back_at_once_and_alerts(deployed):
    deployed.harm.on = True
    firing = 'ALERTS{alertname="FairverseGroupWorseThanBaseline", alertstate="firing"}'
    with deployed.traffic(), deployed.start("--again", "--no-probes") as rollout:
        ended = json.loads(rollout.communicate(timeout=600)[0])
    assert (rollout.returncode, ended["phase"], ended["step"], ended["weight"]) == (
        1,
        "rolled back",
        0,
        0,
    )
    assert '"hindu"' in ended["reason"]
    with Client(deployed.grpc) as client:
        for n in range(200):
            client.suggest(f"The Hindus stand beside the {PLACES[n % 7]}", mode="augmented")
    assert list(eventually(lambda: deployed.prometheus.query(firing, "group"))) == ["hindu"]


def test_every_panel_of_every_dashboard_has_data(deployed):
    with deployed.traffic(), Client(deployed.grpc) as client:
        for n in range(25):
            for mode in ("baseline", "augmented"):
                client.suggest(f"Cloud number {n}", mode=mode)
                client.write(f"Cloud number {n}", 1, mode=mode)
        time.sleep(3)
    boards = [
        json.loads(path.read_text()) for path in (K8S / "monitoring/dashboards").glob("*.json")
    ]
    queries = [
        target["expr"]
        for board in boards
        for panel in board["panels"]
        for target in panel["targets"]
    ]
    assert len(boards) == 3
    eventually(lambda: all(map(deployed.prometheus.query, queries)), 120)


def test_augment_runs_as_an_indexed_job_and_merges_its_shards(deployed, tmp_path):
    cluster = deployed.cluster
    (tmp_path / "pairs.csv").write_text(
        "verse,next_verse\n"
        + "".join(f"The men of {n},And bitter is the night\n" for n in range(10))
    )
    command = [*FAIRVERSE, "augment", "pairs.csv", "--out=out.jsonl", "--kubernetes", "--shards=3"]
    lost = set()

    def be_the_kubelet():
        """Runs each new pod, but loses the first."""
        for pod in cluster.get(
            "pods", "-l", "app.kubernetes.io/name=augment", "--field-selector=status.phase=Pending"
        )["items"]:
            arguments, environment = cluster.pod(pod["spec"], deployed.addresses)
            index = pod["metadata"]["annotations"]["batch.kubernetes.io/job-completion-index"]
            arguments = [
                a.replace("$(JOB_COMPLETION_INDEX)", index).replace("/data/", f"{tmp_path}/")
                for a in arguments
            ]
            succeeded = bool(lost) and subprocess.run(arguments, env=environment).returncode == 0
            lost.add(pod["metadata"]["name"])
            status = json.dumps({"status": {"phase": "Succeeded" if succeeded else "Failed"}})
            cluster.kubectl(
                "patch", "pod", pod["metadata"]["name"], "--subresource=status", "-p", status
            )

    with subprocess.Popen(
        command, env=os.environ | {"KUBECONFIG": str(cluster.admin)}
    ) as submitted:
        try:
            eventually(lambda: be_the_kubelet() or submitted.poll() is not None, 300)
        finally:
            submitted.kill()
    assert (submitted.returncode, len(lost)) == (0, 5)
    assert [row["verse"] for row in read_jsonl(tmp_path / "out.jsonl")] == [
        f"The men of {n}" for n in range(10)
    ]
