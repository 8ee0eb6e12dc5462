"""A Kubernetes client, and the ConfigMap in which a rollout keeps its state."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from kubernetes import client, config
from urllib3.exceptions import HTTPError

from fairverse.errors import FairverseError, Unavailable
from fairverse.serving.split import ROLLOUT as ROLLOUT
from fairverse.serving.split import WEIGHT as WEIGHT
from fairverse.serving.split import Split

TIMEOUT = 5


def connect() -> Any:
    """With the pod's service account inside a cluster, and otherwise as `kubectl` would."""
    settings = client.Configuration()
    try:
        if "KUBERNETES_SERVICE_HOST" in os.environ and "KUBECONFIG" not in os.environ:
            config.load_incluster_config(settings)
        else:
            config.load_kube_config(os.environ.get("KUBECONFIG"), client_configuration=settings)
    except config.ConfigException as error:
        raise Unavailable("no Kubernetes cluster is configured; set KUBECONFIG") from error
    settings.retries = 1
    return client.ApiClient(settings)


@contextmanager
def explained(action: str) -> Iterator[None]:
    try:
        yield
    except client.ApiException as error:
        kind = Unavailable if not error.status or error.status >= 429 else FairverseError
        raise kind(f"the cluster refused to {action}: {error.status} {error.reason}") from error
    except HTTPError as error:
        raise Unavailable(f"the cluster cannot be reached to {action}") from error


class RolloutMap:
    def __init__(self, namespace: str) -> None:
        self._api, self._namespace = client.CoreV1Api(connect()), namespace

    def read(self) -> tuple[dict[str, str], str]:
        """Its data, and the version to give to `write`."""
        with explained(f"read the ConfigMap {self._namespace}/{ROLLOUT}"):
            found = self._api.read_namespaced_config_map(
                ROLLOUT, self._namespace, _request_timeout=TIMEOUT
            )
        return found.data or {}, found.metadata.resource_version

    def read_split(self) -> Split:
        return Split.of(self.read()[0])

    def read_weight(self) -> float | None:
        return self.read_split().weight

    def write(self, data: dict[str, str], version: str) -> bool:
        """False, with nothing written, if someone else has written since `version` was read."""
        patch = {"metadata": {"resourceVersion": version}, "data": data}
        with explained(f"change the ConfigMap {self._namespace}/{ROLLOUT}"):
            try:
                self._api.patch_namespaced_config_map(
                    ROLLOUT, self._namespace, patch, _request_timeout=TIMEOUT
                )
            except client.ApiException as error:
                if error.status == 409:
                    return False
                raise
        return True
