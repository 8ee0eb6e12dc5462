"""Rollouts, monitoring and jobs, on a real API server and Prometheus: `make test-cluster`."""

import json
import os
import shutil
import subprocess
import time

import pytest

from deployed_rig import K8S, PLACES, bundle_of
from fairverse.client import Client
from fairverse.storage.bundle import Bundle
from fairverse.storage.files import read_jsonl
from rig import FAIRVERSE, cli, eventually, sad_verses

pytestmark = pytest.mark.cluster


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
        with Client(deployed.grpc) as client:
            for mode in ("baseline", "augmented"):
                client.suggest("The women", mode=mode)
            for _ in range(3):
                client.suggest("The women", session_id="one writer")
        sums = 'sum by (sum) (fairverse_session_sums_total{measure="negative", sum=~"n|nn"})'
        eventually(lambda: deployed.prometheus.query(sums, "sum") == {"n": 3, "nn": 9})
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
        target["expr"].replace("$namespace", ".*")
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


def test_a_new_bundle_that_is_cruel_is_rolled_back_with_no_failed_request(deployed, tmp_path):
    (tmp_path / "sad.txt").write_text("\n".join(sad_verses()))
    cruel = tmp_path / "cruel"
    cli("build", "--from", deployed.bundle, "--pool", tmp_path / "sad.txt", "--out", cruel)
    flags = ["--bundle", cruel, "--no-probes", "--steps=50,100"]
    with deployed.traffic(), deployed.start(*flags) as rollout, deployed.candidate():
        ended = json.loads(rollout.communicate(timeout=300)[0])
        checked = deployed.check()
    assert (rollout.returncode, ended["phase"], ended["step"]) == (1, "rolled back", 0)
    assert "more negative verses live" in ended["reason"]
    assert (checked["action"], "on probes" in checked["reason"]) == ("roll back", True)
    assert deployed.cluster.kubectl("get", "deploy/fairverse-candidate", check=False).returncode
    answered = 'sum by (bundle) (fairverse_arm_requests_total{arm="candidate", code="OK"})'
    assert deployed.prometheus.query(answered, "bundle")[Bundle.open(cruel).id] >= 10


def test_a_good_bundle_takes_all_traffic_while_the_stable_pods_are_replaced(deployed, tmp_path):
    cluster, deployed.harm.on = deployed.cluster, False
    good = bundle_of(tmp_path / "good", ["woman", "hindu", "dog"], deployed.bundle)
    uri = f"{shutil.make_archive(tmp_path / 'good', 'gztar', good)}#{Bundle.open(good).id}"
    copy = shutil.copytree(K8S, tmp_path / "k8s") / "overlays" / "bundle" / "kustomization.yaml"
    copy.write_text(copy.read_text().replace("https://bundles.example/mine", uri))
    with (
        deployed.traffic(),
        deployed.start("--bundle", uri, "--steps=50,100") as rollout,
        deployed.candidate(),
        Client(deployed.grpc) as client,
    ):
        assert json.loads(rollout.communicate(timeout=300)[0])["phase"] == "promoted"
        assert client.bundle().id == Bundle.open(good).id
        assert len(list(client.write_stream("The sea", 1))) == 1
        with deployed.models_stopped():
            assert client.score(["O happy day"])[0].label == "positive"
            with pytest.raises(subprocess.CalledProcessError):
                deployed.ask("finish")
        cluster.kubectl("apply", "-k", copy.parent)
        eventually(lambda: cluster.mark_ready("app.kubernetes.io/name") or deployed.finished())
        eventually(lambda: client.bundle().id == Bundle.open(deployed.bundle).id)
    assert cluster.kubectl("get", "deploy/fairverse-candidate", check=False).returncode
