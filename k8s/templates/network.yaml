{{- $models := list "sentiment" "styletransfer" "generator" "retrieval-baseline" "retrieval-augmented" }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: deny-ingress
spec:
  podSelector: {}
  policyTypes: [Ingress]
---
{{- /* The models and Redis answer the gateways alone, and call no one. */}}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: behind-the-gateway
spec:
  podSelector:
    matchExpressions:
      - {key: app.kubernetes.io/name, operator: In, values: {{ append $models "redis" | toJson }}}
  policyTypes: [Ingress, Egress]
  ingress:
    - from: [{podSelector: {matchLabels: {app.kubernetes.io/name: gateway}}}]
      ports: [{port: 50051}, {port: 6379}]
    - from: [{podSelector: {matchLabels: {app.kubernetes.io/name: candidate}}}]
      ports: [{port: 6379}]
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
---
{{- /* It asks for no API key, so clients may not reach it. */}}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: candidate
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: candidate}
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector:
            matchExpressions:
              - {key: app.kubernetes.io/name, operator: In, values: [gateway, rollout, prometheus]}
      ports: [{port: 8080}, {port: 50051}]
{{- if .Values.monitoring.operator }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: scraping
spec:
  podSelector:
    matchExpressions:
      - {key: app.kubernetes.io/name, operator: In, values: [gateway, candidate]}
  policyTypes: [Ingress]
  ingress:
    - from: [{namespaceSelector: {matchLabels: {fairverse/monitoring: "true"}}}]
      ports: [{port: 8080}]
{{- end }}
{{- $calls := list
  (list "generator-endpoint" .Values.endpoint.url (list "generator") .Values.endpoint.egress)
  (list "fetch-bundle" .Values.bundle.uri $models .Values.bundle.egress)
  (list "tracing" .Values.tracing.url $models .Values.tracing.egress) }}
{{- range $calls }}
{{- if index . 1 }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: {{ index . 0 }}
spec:
  podSelector:
    matchExpressions:
      - {key: app.kubernetes.io/name, operator: In, values: {{ index . 2 | toJson }}}
  policyTypes: [Egress]
  egress:
    {{- toYaml (index . 3) | nindent 4 }}
    - to: [{namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: kube-system}}}]
      ports: [{port: 53, protocol: UDP}, {port: 53, protocol: TCP}]
{{- end }}
{{- end }}
