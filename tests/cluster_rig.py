"""A real control plane and a real Prometheus on loopback, and pods run as local processes."""

import json
import os
import re
import subprocess
from contextlib import ExitStack, contextmanager

import httpx
import trustme
import yaml

from rig import FAIRVERSE, ROOT, eventually, free_port, program

CONTROLLERS = "deployment,replicaset,job,serviceaccount,garbagecollector,namespace,disruption"


@contextmanager
def running(command, log, **options):
    with (
        log.open("a") as stream,
        subprocess.Popen(
            list(map(str, command)), stdout=stream, stderr=stream, **options
        ) as process,
    ):
        try:
            yield process
        finally:
            process.kill()


class Cluster:
    def __init__(self, folder, port):
        self.folder, self._port = folder, port
        self.admin = self.kubeconfig("admin", "admin-token")

    def kubeconfig(self, name, token):
        server = {
            "server": f"https://127.0.0.1:{self._port}",
            "certificate-authority": str(self.folder / "ca.crt"),
        }
        config = {
            "apiVersion": "v1",
            "kind": "Config",
            "clusters": [{"name": "local", "cluster": server}],
            "users": [{"name": name, "user": {"token": token}}],
            "contexts": [
                {
                    "name": name,
                    "context": {"cluster": "local", "user": name, "namespace": "fairverse"},
                }
            ],
            "current-context": name,
        }
        (path := self.folder / f"{name}.conf").write_text(json.dumps(config))
        return path

    def kubectl(self, *arguments, check=True, config=None):
        command = [
            program("kubectl"),
            f"--kubeconfig={config or self.admin}",
            f"--cache-dir={self.folder}/cache",
        ]
        ran = subprocess.run([*command, *map(str, arguments)], capture_output=True, text=True)
        assert not check or ran.returncode == 0, ran.stderr
        return ran

    def get(self, *what):
        return json.loads(self.kubectl("get", *what, "-o", "json").stdout)

    def account(self, name):
        """A kubeconfig with no more rights than a pod of this service account has."""
        return self.kubeconfig(name, self.kubectl("create", "token", name).stdout.strip())

    def helm(self, *arguments):
        command = [program("helm"), f"--kubeconfig={self.admin}", *map(str, arguments)]
        home = {"HOME": str(self.folder)}
        ran = subprocess.run(command, capture_output=True, text=True, env=os.environ | home)
        assert ran.returncode == 0, ran.stderr
        return ran

    def mark_ready(self, selector):
        """As a kubelet would, had the pods been ready for long."""
        ready = {"type": "Ready", "status": "True", "lastTransitionTime": "2020-01-01T00:00:00Z"}
        status = json.dumps({"status": {"phase": "Running", "conditions": [ready]}})
        pending = ["-l", selector, "--field-selector=status.phase=Pending", "-o", "name"]
        if pods := self.kubectl("get", "pods", *pending).stdout.split():
            self.kubectl("patch", *pods, "--subresource=status", "-p", status, check=False)

    def pod(self, spec, addresses, container=None, **settings):
        """The command and environment of a pod's container, with loopback addresses for the cluster's."""
        container, environment = container or spec["containers"][0], {}
        for variable in container.get("env", ()):
            if "value" in variable:
                environment[variable["name"]] = re.sub(
                    r"fairverse-[\w-]+:\d+", lambda m: addresses[m[0]], variable["value"]
                )
            elif variable["valueFrom"].get("fieldRef", {}).get("fieldPath") == "metadata.namespace":
                environment[variable["name"]] = "fairverse"
        if account := spec.get("serviceAccountName"):
            environment["KUBECONFIG"] = str(self.account(account))
        own = {
            f"FAIRVERSE_{name.upper()}": str(value)
            for name, value in {"host": "127.0.0.1", **settings}.items()
        }
        return [*FAIRVERSE, *container["args"]], os.environ | environment | own


@contextmanager
def control_plane(folder):
    etcd, peer, port = free_port(), free_port(), free_port()
    authority = trustme.CA()
    served = authority.issue_cert("127.0.0.1")
    authority.cert_pem.write_to_path(folder / "ca.crt")
    served.cert_chain_pems[0].write_to_path(folder / "tls.crt")
    served.private_key_pem.write_to_path(folder / "tls.key")
    (folder / "tokens.csv").write_text("admin-token,admin,1,system:masters\n")
    cluster, store, peers = (
        Cluster(folder, port),
        f"http://127.0.0.1:{etcd}",
        f"http://127.0.0.1:{peer}",
    )
    flags = {
        "etcd": f"--listen-client-urls={store} --advertise-client-urls={store} --listen-peer-urls={peers} "
        f"--initial-advertise-peer-urls={peers} --initial-cluster=default={peers} --unsafe-no-fsync",
        "kube-apiserver": f"--etcd-servers={store} --bind-address=127.0.0.1 --advertise-address=127.0.0.1 "
        f"--secure-port={port} --endpoint-reconciler-type=none "
        "--tls-cert-file=tls.crt --tls-private-key-file=tls.key "
        "--service-cluster-ip-range=10.96.0.0/24 --authorization-mode=RBAC --token-auth-file=tokens.csv "
        "--service-account-issuer=https://localhost --service-account-key-file=tls.key "
        "--service-account-signing-key-file=tls.key",
        "kube-controller-manager": f"--kubeconfig={cluster.admin} --secure-port=0 "
        f"--leader-elect=false --controllers={CONTROLLERS}",
    }
    with ExitStack() as stack:
        for name, own in flags.items():
            stack.enter_context(
                running([program(name), *own.split()], folder / f"{name}.log", cwd=folder)
            )
            if name == "kube-apiserver":
                eventually(
                    lambda: cluster.kubectl("get", "--raw=/readyz", check=False).returncode == 0,
                    180,
                )
        yield cluster


def answers(url):
    try:
        return httpx.get(url, trust_env=False).status_code == 200
    except httpx.TransportError:
        return False


@contextmanager
def prometheus(folder, port, targets):
    """With the deployment's own rules, but scraping these addresses every second."""
    source = ROOT / "k8s" / "monitoring"
    config = yaml.safe_load((source / "prometheus.yml").read_text())
    config["global"] = {"scrape_interval": "1s", "evaluation_interval": "2s"}
    config["rule_files"] = [str(source / name) for name in config["rule_files"]]
    (job,) = config["scrape_configs"]
    config["scrape_configs"] = [
        {"job_name": job["job_name"], "static_configs": [{"targets": targets}]}
    ]
    (folder / "prometheus.yml").write_text(json.dumps(config))
    flags = [f"--config.file={folder}/prometheus.yml", f"--storage.tsdb.path={folder}/tsdb"]
    with running(
        [program("prometheus"), *flags, f"--web.listen-address=127.0.0.1:{port}"],
        folder / "prometheus.log",
    ):
        eventually(lambda: answers(f"http://127.0.0.1:{port}/-/ready"))
        yield
