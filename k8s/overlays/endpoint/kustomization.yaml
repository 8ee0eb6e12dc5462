# The generator writes with your own OpenAI-compatible server, which is then sent the poems.
# Set its URL and model below, label its namespace fairverse/endpoint=true, and if it asks for a key:
#   kubectl -n fairverse create secret generic fairverse-generator --from-file=api-key
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: fairverse
resources: [../../base, network.yaml]
patches:
  - target: {kind: Deployment, name: fairverse-generator}
    patch: |
      - op: add
        path: /spec/template/spec/containers/0/env/-
        value: {name: FAIRVERSE_GENERATOR_URL, value: "http://vllm.example:8000/v1"}
      - op: add
        path: /spec/template/spec/containers/0/env/-
        value: {name: FAIRVERSE_GENERATOR_MODEL, value: your-model}
      - op: replace
        path: /spec/template/spec/containers/0/resources/requests
        value: {cpu: 250m, memory: 512Mi}
