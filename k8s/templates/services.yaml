{{- $addresses := dict "FAIRVERSE_RETRIEVAL" "fairverse-retrieval-baseline:50051" "FAIRVERSE_RETRIEVAL_AUGMENTED" "fairverse-retrieval-augmented:50051" }}
{{- range list "sentiment" "styletransfer" "generator" "candidate" }}
{{- $_ := set $addresses (printf "FAIRVERSE_%s" (upper .)) (printf "fairverse-%s:50051" .) }}
{{- end }}
{{- range $name := list "gateway" "sentiment" "styletransfer" "generator" "retrieval-baseline" "retrieval-augmented" }}
{{- $parts := splitList "-" $name }}{{ $service := first $parts }}{{ $isGateway := eq $name "gateway" }}
{{- $own := include "fairverse.values" (list $ $service) | fromJson }}
{{- $labels := dict "app.kubernetes.io/name" $name "app.kubernetes.io/component" (ternary "gateway" "model" $isGateway) }}
{{- $selector := ternary (pick $labels "app.kubernetes.io/name") $labels $isGateway | toJson }}
{{- $pod := dict "name" "main" "service" $service "services" (list $service) "variant" (rest $parts | join "") "port" 50051 "fetched" $.Values.bundle.uri }}
{{- if eq $pod.variant "baseline" }}
{{- $_ := set $pod "variant" (prepend $.Values.extraVariants "baseline" | join ",") }}
{{- else if $isGateway }}
{{- $_ := merge $pod (dict "env" $addresses "follows" true "keyed" $.Values.apiKeys) }}
{{- end }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: fairverse-{{ $name }}
  labels: {{ toJson $labels }}
spec:
  selector:
    matchLabels: {{ $selector }}
  strategy:
    rollingUpdate: {maxUnavailable: 0}
  template:
    metadata:
      labels: {{ $selector }}
      {{- $annotations := dict }}
      {{- with $.Values.bundle.uri }}{{ $_ := set $annotations "fairverse/bundle" . }}{{ end }}
      {{- if and (eq $name "generator") $.Values.endpoint.url }}
      {{- $_ := set $annotations "fairverse/endpoint" (toJson $.Values.endpoint | sha256sum | trunc 16) }}
      {{- end }}
      {{- with $annotations }}
      annotations: {{ toJson . }}
      {{- end }}
    spec:
      {{- if $isGateway }}
      serviceAccountName: fairverse-gateway
      {{- else }}
      automountServiceAccountToken: false
      {{- end }}
      {{- include "fairverse.serving" (list $ $pod) | nindent 6 }}
      containers:
        - {{ include "fairverse.service" (list $ $pod) | indent 10 | trim }}
---
{{- /* Headless, so that gRPC clients balance between the replicas and Prometheus finds each. */}}
apiVersion: v1
kind: Service
metadata:
  name: fairverse-{{ $name }}
  labels: {{ toJson $labels }}
spec:
  clusterIP: None
  selector: {{ $selector }}
  ports:
    {{- if $isGateway }}
    - {name: http, port: 8080}
    {{- end }}
    - {name: grpc, port: 50051}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: fairverse-{{ $name }}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: fairverse-{{ $name }}}
  minReplicas: {{ $own.replicas.min }}
  maxReplicas: {{ $own.replicas.max }}
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: {type: Utilization, averageUtilization: {{ $own.replicas.utilization }}}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: fairverse-{{ $name }}
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {{ $selector }}
{{- end }}
---
apiVersion: v1
kind: Service
metadata:
  name: fairverse
spec:
  selector: {app.kubernetes.io/name: gateway}
  ports:
    - {name: http, port: 8080}
{{- with .Values.endpoint.url }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: fairverse-endpoint
data:
  FAIRVERSE_GENERATOR_URL: {{ quote . }}
  FAIRVERSE_GENERATOR_MODEL: {{ required "endpoint.url needs endpoint.model" $.Values.endpoint.model | quote }}
{{- end }}
