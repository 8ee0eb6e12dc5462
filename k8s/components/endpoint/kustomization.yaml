# Written from the chart by `make manifests`. Change k8s/templates, and not this file.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
- {path: patches.yaml}
resources: [resources.yaml]
