"""The pods that serve a new bundle beside the deployed one. Each holds every service."""

from collections.abc import Callable
from typing import Any

from kubernetes import client

from fairverse.serving.cluster import TIMEOUT, connect, explained

NAME = "fairverse-candidate"
BUNDLE = "fairverse/bundle"
"""The annotation from which a pod's init container takes the bundle's URI."""
_STABLE = "app.kubernetes.io/component in (gateway, model)"
# Cluster DNS remembers for this long that the candidate's name had no address.
_READY_SECONDS = 30


class CandidatePods:
    def __init__(self, namespace: str) -> None:
        self._client, self._namespace = connect(), namespace
        self._apps = client.AppsV1Api(self._client)

    def ensure(self, uri: str) -> bool:
        """Makes their Deployment unless it is there. True once all its pods are ready."""
        with explained(f"make the Deployment {self._namespace}/{NAME}"):
            found = self._if_there(self._apps.read_namespaced_deployment)
            if found and _bundle_of(found) == uri:
                return _is_rolled_out(found)
            self.remove()
            self._apps.create_namespaced_deployment(
                self._namespace, self._deployment(uri), _request_timeout=TIMEOUT
            )
        return False

    def remove(self) -> None:
        with explained(f"delete the Deployment {self._namespace}/{NAME}"):
            self._if_there(self._apps.delete_namespaced_deployment)

    def lagging(self, uri: str) -> list[str]:
        """The stable Deployments that have a pod with another bundle, or one that is not ready."""
        with explained(f"list the Deployments in {self._namespace}"):
            return [
                own.metadata.name
                for own in self._stable()
                if _bundle_of(own) != uri or not _is_rolled_out(own)
            ]

    def _stable(self) -> Any:
        return self._apps.list_namespaced_deployment(
            self._namespace, label_selector=_STABLE, _request_timeout=TIMEOUT
        ).items

    def _deployment(self, uri: str) -> dict[str, Any]:
        """From the PodTemplate, with as many replicas as the busiest stable service has."""
        stored = client.CoreV1Api(self._client).read_namespaced_pod_template(
            NAME, self._namespace, _request_timeout=TIMEOUT
        )
        pod = self._client.sanitize_for_serialization(stored.template)
        pod["metadata"].setdefault("annotations", {})[BUNDLE] = uri
        owner = {
            "apiVersion": "v1",
            "kind": "PodTemplate",
            "name": NAME,
            "uid": stored.metadata.uid,
        }
        return {
            # So that it goes when Fairverse is uninstalled.
            "metadata": {"name": NAME, "ownerReferences": [owner]},
            "spec": {
                "replicas": max([1, *(own.spec.replicas for own in self._stable())]),
                "minReadySeconds": _READY_SECONDS,
                "selector": {"matchLabels": pod["metadata"]["labels"]},
                "template": pod,
            },
        }

    def _if_there(self, verb: Callable[..., Any]) -> Any:
        try:
            return verb(NAME, self._namespace, _request_timeout=TIMEOUT)
        except client.ApiException as error:
            if error.status != 404:
                raise
        return None


def _bundle_of(deployment: Any) -> str | None:
    return dict(deployment.spec.template.metadata.annotations or {}).get(BUNDLE)


def _is_rolled_out(deployment: Any) -> bool:
    status = deployment.status
    counts = {status.replicas, status.updated_replicas, status.available_replicas}
    is_current = status.observed_generation == deployment.metadata.generation
    return bool(is_current and counts == {deployment.spec.replicas})
