apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: deny-ingress
spec:
  podSelector: {}
  policyTypes: [Ingress]
---
# The models and Redis answer the gateway alone, and call no one.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: behind-the-gateway
spec:
  podSelector:
    matchExpressions:
      - key: app.kubernetes.io/name
        operator: In
        values: [sentiment, styletransfer, generator, retrieval-baseline, retrieval-augmented, redis]
  policyTypes: [Ingress, Egress]
  ingress:
    - from:
        - podSelector:
            matchLabels: {app.kubernetes.io/name: gateway}
      ports: [{port: 50051}, {port: 6379}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: gateway
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: gateway}
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector:
            matchExpressions:
              - {key: app.kubernetes.io/name, operator: In, values: [augment, rollout, prometheus]}
        - namespaceSelector:
            matchLabels: {fairverse/client: "true"}
      ports: [{port: 8080}, {port: 50051}]
