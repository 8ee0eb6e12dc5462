"""The chart, the overlays and the alerts, on a real API server: `make test-cluster`."""

import json
import re
import shutil
import subprocess
import sys

import pytest
import yaml

from deployed_rig import K8S, MODELS
from fairverse.serving.rpc.calls import MODEL_SERVICES
from rig import ROOT, eventually, program

pytestmark = pytest.mark.cluster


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


def test_the_committed_kustomize_bases_are_what_the_chart_writes(tmp_path):
    subprocess.run([sys.executable, K8S / "render.py", tmp_path], check=True)
    written = {path.relative_to(tmp_path): path.read_text() for path in tmp_path.rglob("*.yaml")}
    assert len(written) > 5
    assert written == {name: (K8S / name).read_text() for name in written}


def rendered(*values, namespace="second"):
    command = [program("helm"), "template", "x", K8S, "-n", namespace, "--set", ",".join(values)]
    return {own["kind"]: own for own in yaml.safe_load_all(subprocess.check_output(command))}


def test_a_second_install_from_the_chart_stands_beside_the_first(cluster):
    cluster.kubectl("create", "namespace", "second")
    levels = [f"pod-security.kubernetes.io/{kind}=restricted" for kind in ("enforce", "warn")]
    cluster.kubectl("label", "namespace", "second", *levels)
    values = (
        "image.registry=registry.example/team,gpu.enabled=true,monitoring.enabled=true,"
        "rollout.start=true,bundle.uri=/bundles/1,bundle.claim=bundles,apiKeys=keys,"
        "tracing.url=http://collector:4318,endpoint.url=http://llm/v1,endpoint.model=mine"
    )
    install = ["upgrade", "--install", "fairverse", K8S, "-n", "second", "--set", values]
    assert cluster.helm(*install).stderr == ""
    listed = cluster.kubectl("get", "deploy,job,podtemplate", "-n", "second", "-o", "yaml").stdout
    assert set(re.findall(r"image: (.*fairverse.*):", listed)) == {
        f"registry.example/team/fairverse-{name}"
        for name in "gateway sentiment styletransfer retrieval-cuda generator operate".split()
    }
    for own, other in (("fairverse", "second"), ("second", "fairverse")):
        account = f"--as=system:serviceaccount:{own}:fairverse-rollout"
        asked = ["auth", "can-i", "patch", "configmap/fairverse-rollout", account, "-n"]
        assert [cluster.kubectl(*asked, n, check=False).returncode for n in (own, other)] == [0, 1]
    state = ["configmap", "fairverse-rollout", "-n", "second"]
    cluster.kubectl("patch", *state, "-p", '{"data": {"weight": "25"}}')
    cluster.helm(*install, "--set", "services.gateway.replicas.max=3")
    assert cluster.get(*state)["data"] == {"weight": "25"}


@pytest.mark.parametrize("folder", ["overlays/gpu-monitoring", "overlays/bundle", "rollout"])
def test_the_registry_component_reaches_every_image(tmp_path, folder):
    copy = shutil.copytree(K8S, tmp_path / "k8s")
    registry = copy / "registry" / "kustomization.yaml"
    registry.write_text(registry.read_text().replace("newName: ", "newName: registry.example/"))
    built = subprocess.check_output([program("kubectl"), "kustomize", copy / folder], text=True)
    assert set(re.findall(r"image: (.*)fairverse-", built)) == {"registry.example/"}


def test_the_operators_rules_read_and_alert_for_their_own_namespace_alone(tmp_path):
    rules = rendered("monitoring.operator=true")["PrometheusRule"]["spec"]
    (tmp_path / "rules.yml").write_text(json.dumps(rules))

    def case(failing, alerts):
        series = {(namespace, "OK"): "0+60x20" for namespace in ("first", "second")}
        series[failing, "INTERNAL"] = "0+60x20"
        name = 'fairverse_requests_total{{namespace="{}", method="Score", code="{}"}}'
        return {
            "interval": "1m",
            "input_series": [{"series": name.format(*k), "values": v} for k, v in series.items()],
            "alert_rule_test": [
                {"eval_time": "15m", "alertname": "FairverseFailing", "exp_alerts": alerts}
            ],
        }

    firing = {
        "exp_labels": {"severity": "critical", "namespace": "second"},
        "exp_annotations": {"summary": "Over 2% of requests fail."},
    }
    tests = {"rule_files": ["rules.yml"], "tests": [case("first", []), case("second", [firing])]}
    (tmp_path / "test.yml").write_text(json.dumps(tests))
    subprocess.run([program("promtool"), "test", "rules", "test.yml"], cwd=tmp_path, check=True)


def test_the_api_server_accepts_the_job_that_argo_would_run(cluster, tmp_path):
    (metric,) = rendered("rollout.argo=true")["AnalysisTemplate"]["spec"]["metrics"]
    job = {"apiVersion": "batch/v1", "kind": "Job", "metadata": {"name": "analysis"}}
    (tmp_path / "job.json").write_text(json.dumps(job | metric["provider"]["job"]))
    assert cluster.kubectl("create", "--dry-run=server", "-f", tmp_path / "job.json").stderr == ""
