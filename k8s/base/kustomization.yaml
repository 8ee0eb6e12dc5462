apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: fairverse
resources:
  - namespace.yaml
  - sentiment
  - styletransfer
  - generator
  - retrieval-baseline
  - retrieval-augmented
  - gateway.yaml
  - redis.yaml
  - augment.yaml
  - rollout.yaml
  - network.yaml
components: [../restricted]
