# The generator writes with your own OpenAI-compatible server, which is then sent the poems.
# Set its URL and model below, label its namespace fairverse/endpoint=true, and if it asks for a key:
#   kubectl -n fairverse create secret generic fairverse-generator --from-file=api-key
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: fairverse
resources: [../../base]
components: [../../components/endpoint, ../../registry]
patches:
  - target: {kind: ConfigMap, name: fairverse-endpoint}
    patch: |
      - op: replace
        path: /data
        value:
          FAIRVERSE_GENERATOR_URL: http://vllm.example:8000/v1
          FAIRVERSE_GENERATOR_MODEL: your-model
