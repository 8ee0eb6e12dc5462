"""Writes the Kustomize bases from the Helm chart: python k8s/render.py FOLDER"""

import subprocess
import sys
from pathlib import Path
from typing import Any

import yaml

_CHART = Path(__file__).parent
_HEADER = "# Written from the chart by `make manifests`. Change k8s/templates, and not this file.\n"
# The values that turn each one on. Overlays replace the placeholders.
_COMPONENTS = {
    "gpu": "gpu.enabled=true",
    "endpoint": "endpoint.url=http://vllm.example:8000/v1,endpoint.model=your-model",
    "bundle": "bundle.uri=https://bundles.example/mine",
}

Objects = dict[tuple[str, str], Any]


def _rendered(values: str = "", template: str = "") -> Objects:
    flags = [f"--set={values}"] * bool(values) + [f"--show-only=templates/{template}"] * bool(
        template
    )
    text = subprocess.check_output(["helm", "template", "fairverse", _CHART, *flags], text=True)
    found = {(own["kind"], own["metadata"]["name"]): own for own in yaml.safe_load_all(text) if own}
    return dict(sorted(found.items()))


def _added(before: Any, after: Any) -> Any:
    """A strategic merge patch, for objects from which nothing is removed."""
    if isinstance(before, dict) and isinstance(after, dict):
        return {k: _added(before.get(k), v) for k, v in after.items() if before.get(k) != v}
    if isinstance(before, list) and all("name" in item for item in before):
        old = {item["name"]: item for item in before}
        # A volume's mounts are merged by their path.
        return [
            {key: item[key] for key in ("name", "mountPath") if key in item}
            | _added(old.get(item["name"], {}), item)
            for item in after
            if item not in before
        ]
    return after


def _write(path: Path, objects: list[Any]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    text = yaml.safe_dump_all(objects, sort_keys=False, default_flow_style=None, width=120)
    path.write_text(_HEADER + text, encoding="utf-8")


def main(out: Path) -> None:
    base = _rendered()
    _write(out / "base/fairverse.yaml", [*base.values()])
    _write(out / "rollout/job.yaml", [*_rendered("rollout.start=true", "rollout.yaml").values()])
    servers = _rendered("monitoring.enabled=true", "monitoring.yaml")
    _write(out / "monitoring/servers.yaml", [*servers.values()])
    for name, values in _COMPONENTS.items():
        folder, own = out / "components" / name, _rendered(values)
        component = {"apiVersion": "kustomize.config.k8s.io/v1alpha1", "kind": "Component"}
        patches = [
            {"apiVersion": own[key]["apiVersion"], "kind": key[0], "metadata": {"name": key[1]}}
            | _added(base[key], own[key])
            for key in base
            if own[key] != base[key]
        ]
        _write(folder / "patches.yaml", patches)
        files: dict[str, Any] = {"patches": [{"path": "patches.yaml"}]}
        if new := [own[key] for key in own if key not in base]:
            _write(folder / "resources.yaml", new)
            files["resources"] = ["resources.yaml"]
        _write(folder / "kustomization.yaml", [component | files])


if __name__ == "__main__":
    main(Path(sys.argv[1]))
