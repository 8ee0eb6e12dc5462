# Written from the chart by `make manifests`. Change k8s/templates, and not this file.
apiVersion: v1
kind: ConfigMap
metadata: {name: fairverse-endpoint}
data: {FAIRVERSE_GENERATOR_URL: 'http://vllm.example:8000/v1', FAIRVERSE_GENERATOR_MODEL: your-model}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: generator-endpoint}
spec:
  podSelector:
    matchExpressions:
    - key: app.kubernetes.io/name
      operator: In
      values: [generator]
  policyTypes: [Egress]
  egress:
  - to:
    - namespaceSelector:
        matchLabels: {fairverse/endpoint: 'true'}
  - to:
    - namespaceSelector:
        matchLabels: {kubernetes.io/metadata.name: kube-system}
    ports:
    - {port: 53, protocol: UDP}
    - {port: 53, protocol: TCP}
