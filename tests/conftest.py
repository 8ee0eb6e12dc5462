import os

import httpx
import pytest
from hypothesis import settings

from fairverse.client import Client
from fairverse.fairness.groups import read_groups
from fairverse.fairness.mentions import Detector
from fairverse.serving.settings import STARTER
from rig import Served

settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=150, database=None
)
settings.load_profile("seeded")
# The warning for an old name begins with that name.
os.environ["PYTHONWARNINGS"] = "error:fairverse:DeprecationWarning"


@pytest.fixture(scope="session")
def detector():
    return Detector(read_groups())


@pytest.fixture(scope="session")
def pool():
    from fairverse_retrieval.pool import read_pool

    return read_pool(STARTER / "retrieval")[0]


@pytest.fixture(scope="session")
def server_log(tmp_path_factory):
    return tmp_path_factory.mktemp("served") / "log"


@pytest.fixture(scope="session")
def served(server_log):
    """The starter bundle's services. The generator goes on loading in the background."""
    with server_log.open("w") as log, Served(log=log) as running:
        yield running


@pytest.fixture(scope="session")
def client(served):
    with Client(served.grpc) as opened:
        yield opened


@pytest.fixture(scope="session")
def http(served):
    with httpx.Client(base_url=served.http, timeout=120, trust_env=False) as opened:
        yield opened
