apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: generator-endpoint
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: generator}
  policyTypes: [Egress]
  egress:
    # For a server outside the cluster, put its ipBlock here.
    - to:
        - namespaceSelector:
            matchLabels: {fairverse/endpoint: "true"}
    - to:
        - namespaceSelector:
            matchLabels: {kubernetes.io/metadata.name: kube-system}
      ports: [{port: 53, protocol: UDP}, {port: 53, protocol: TCP}]
