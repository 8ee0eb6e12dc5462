from contextlib import ExitStack

import pytest

from cluster_rig import control_plane
from deployed_rig import K8S, Deployed, bundle_of


@pytest.fixture(scope="package")
def cluster(tmp_path_factory):
    with control_plane(tmp_path_factory.mktemp("cluster")) as started:
        started.kubectl("apply", "-k", K8S / "overlays/monitoring")
        started.kubectl("apply", "-k", K8S / "rollout")
        yield started


@pytest.fixture(scope="package")
def deployed(cluster):
    with ExitStack() as stack:
        yield Deployed(cluster, stack, bundle_of(cluster.folder / "stable", ["woman", "hindu"]))
