"""The Deployments' own commands, run as local processes under a real control plane."""

import json
import signal
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from itertools import count

import grpc

from cluster_rig import answers, prometheus, running
from fairverse.api import GenerateResponse, WrittenVerse
from fairverse.client import Client
from fairverse.fairness.groups import DEFAULT_GROUPS
from fairverse.serving.host import cache_folder
from fairverse.serving.rpc.calls import GENERATE
from fairverse.serving.settings import STARTER
from fairverse.v1 import retrieval_pb2, retrieval_pb2_grpc
from fairverse_pipeline.rollout.observe import Prometheus
from rig import FAIRVERSE, ROOT, cli, eventually, free_port, redis_server
from scripted_rig import scripted

K8S = ROOT / "k8s"
MODELS = ("sentiment", "styletransfer", "retrieval-baseline", "retrieval-augmented")
PLACES = ("mill", "well", "shore", "gate", "bridge", "field", "wood")


def bundle_of(path, groups, base=STARTER):
    """With only these groups, a rollout has few probes to send."""
    header, *rows = DEFAULT_GROUPS.read_text().splitlines()
    table = path.with_suffix(".tsv")
    table.write_text("\n".join([header, *(r for r in rows if r.partition("\t")[0] in groups)]))
    cli("build", "--from", base, "--groups", table, "--out", path)
    return path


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

    def __init__(self, cluster, stack, bundle):
        self.cluster, self.bundle, folder = cluster, bundle, cluster.folder
        ports = {
            name: free_port() for name in (*MODELS, "harm", "redis", "prometheus", "candidate")
        }
        self._candidate_port, self._models = ports["candidate"], []
        gateways = [(free_port(), free_port()) for _ in range(2)]
        self.grpc = ",".join(f"127.0.0.1:{port}" for _, port in gateways)
        self.addresses = {
            f"fairverse-{name}:50051": f"127.0.0.1:{ports[name]}" for name in MODELS
        } | {
            "fairverse-retrieval-augmented:50051": f"127.0.0.1:{ports['harm']}",
            "fairverse-redis:6379": f"127.0.0.1:{ports['redis']}",
            "fairverse-prometheus:9090": f"127.0.0.1:{ports['prometheus']}",
            "fairverse-candidate:50051": f"127.0.0.1:{ports['candidate']}",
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
            command, environment = cluster.pod(spec, self.addresses, bundle=bundle, **settings)
            process = stack.enter_context(running(command, folder / f"{name}.log", env=environment))
            self._models += [process] * (name != "gateway")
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
            [*command, *quick, *map(str, flags)], env=environment, stdout=subprocess.PIPE, text=True
        )

    def ask(self, verb):
        return json.loads(
            subprocess.check_output([*FAIRVERSE, "rollout", verb, "--json"], env=self._rollout[1])
        )

    def finished(self):
        command = [*FAIRVERSE, "rollout", "finish"]
        return subprocess.run(command, env=self._rollout[1]).returncode == 0

    def check(self):
        """The verdict that Argo's job would get."""
        command = [*FAIRVERSE, "rollout", "check", "--step-seconds=0", "--timeout=30", "--json"]
        ran = subprocess.run(command, env=self._rollout[1], stdout=subprocess.PIPE)
        verdict = json.loads(ran.stdout)
        assert ran.returncode == (verdict["action"] != "promote")
        return verdict

    @contextmanager
    def models_stopped(self):
        for process in self._models:
            process.send_signal(signal.SIGSTOP)
        try:
            yield
        finally:
            for process in self._models:
                process.send_signal(signal.SIGCONT)

    @contextmanager
    def candidate(self):
        """Runs the pod that the controller makes, as a kubelet would, with the scripted generator."""
        cluster, selector = self.cluster, "app.kubernetes.io/name=candidate"
        pending = ["pods", "-l", selector, "--field-selector=status.phase=Pending"]
        pod = eventually(lambda: cluster.get(*pending)["items"])[0]
        spec, folder = pod["spec"], cluster.folder / pod["metadata"]["name"]
        ports = {name: free_port() for name in ("sentiment", "styletransfer", "retrieval")}
        shared = {
            "bundle_uri": pod["metadata"]["annotations"]["fairverse/bundle"],
            "bundle": folder / "bundle",
            "cache_dir": cache_folder("models").parent,
            "generator": self.addresses["fairverse-generator:50051"],
            "probe_every": 0,
            "http_port": (http := free_port()),
            **{name: f"127.0.0.1:{port}" for name, port in ports.items()},
        }

        def run(container, **settings):
            command, environment = cluster.pod(
                spec, self.addresses, container, **shared, **settings
            )
            command = [part.replace("/fetched", str(folder)) for part in command]
            return running(command, cluster.folder / "candidate.log", env=environment)

        for container in spec["initContainers"]:
            if container["name"] in ("fetch", "prefetch-sentiment"):
                with run(container) as process:
                    assert process.wait() == 0
        with ExitStack() as stack:
            for container in spec["containers"]:
                if port := (ports | {"gateway": self._candidate_port}).get(container["name"]):
                    stack.enter_context(run(container, grpc_port=port))
            eventually(lambda: answers(f"http://127.0.0.1:{http}/readyz"), 200)
            cluster.mark_ready(selector)
            yield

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
