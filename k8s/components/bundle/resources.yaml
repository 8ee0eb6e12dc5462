# Written from the chart by `make manifests`. Change k8s/templates, and not this file.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: fetch-bundle}
spec:
  podSelector:
    matchExpressions:
    - key: app.kubernetes.io/name
      operator: In
      values: [sentiment, styletransfer, generator, retrieval-baseline, retrieval-augmented]
  policyTypes: [Egress]
  egress:
  - ports:
    - {port: 443}
  - to:
    - namespaceSelector:
        matchLabels: {kubernetes.io/metadata.name: kube-system}
    ports:
    - {port: 53, protocol: UDP}
    - {port: 53, protocol: TCP}
