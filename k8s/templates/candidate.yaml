{{- /* `fairverse rollout start --bundle` makes a Deployment of this. Its services meet on loopback. */}}
{{- $services := list "gateway" "sentiment" "styletransfer" "retrieval" "generator" }}
apiVersion: v1
kind: PodTemplate
metadata:
  name: fairverse-candidate
template:
  metadata:
    labels: {app.kubernetes.io/name: candidate}
  spec:
    automountServiceAccountToken: false
    {{- include "fairverse.serving" (list $ (dict "services" $services "fetched" true)) | nindent 4 }}
    containers:
      {{- range $at, $service := $services }}
      {{- $own := dict "name" $service "service" $service "port" (add 50051 $at | int) "fetched" true }}
      - {{ include "fairverse.service" (list $ $own) | indent 8 | trim }}
      {{- end }}
---
apiVersion: v1
kind: Service
metadata:
  name: fairverse-candidate
  labels: {app.kubernetes.io/name: candidate, app.kubernetes.io/component: gateway}
spec:
  clusterIP: None
  selector: {app.kubernetes.io/name: candidate}
  ports:
    - {name: http, port: 8080}
    - {name: grpc, port: 50051}
