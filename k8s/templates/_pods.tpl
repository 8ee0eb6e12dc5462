{{/* Each takes a list: the chart's root, and then its own arguments. */}}

{{- define "fairverse.image" -}}
{{- $root := index . 0 }}
{{- with $root.Values.image.registry }}{{ trimSuffix "/" . }}/{{ end -}}
fairverse-{{ index . 1 }}:{{ $root.Values.image.tag | default $root.Chart.AppVersion }}
{{- end }}

{{/* What the restricted security level asks of a pod. */}}
{{- define "fairverse.pod" -}}
securityContext:
  runAsNonRoot: true
  runAsUser: 10001
  runAsGroup: 10001
  fsGroup: 10001
  seccompProfile: {type: RuntimeDefault}
{{- /* Kubernetes would otherwise set variables that start with FAIRVERSE_, as the settings do. */}}
enableServiceLinks: false
{{- range $at, $name := .Values.image.pullSecrets }}
{{- if not $at }}
imagePullSecrets:
{{- end }}
  - name: {{ $name }}
{{- end }}
{{- end }}

{{- define "fairverse.container" -}}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}
{{- end }}

{{/* A service's values as JSON, with its image, after the GPU's and the endpoint's changes. */}}
{{- define "fairverse.values" -}}
{{- $values := (index . 0).Values }}{{ $service := index . 1 }}
{{- $own := set (deepCopy (get $values.services $service)) "image" $service }}
{{- if and (eq $service "retrieval") $values.gpu.enabled }}
{{- $own = mergeOverwrite $own (pick $values.gpu "replicas" "resources") (dict "image" "retrieval-cuda") }}
{{- else if and (eq $service "generator") $values.endpoint.url }}
{{- $_ := set $own.resources "requests" $values.endpoint.requests }}
{{- end }}
{{- toJson $own }}
{{- end }}

{{/* The container of one service. `env` wins over the values' own, and `fetched` is as it says. */}}
{{- define "fairverse.service" -}}
{{- $root := index . 0 }}{{ $c := index . 1 }}
{{- $own := include "fairverse.values" (list $root $c.service) | fromJson }}
{{- $env := dict "FAIRVERSE_HOST" "0.0.0.0" "FAIRVERSE_GRPC_PORT" $c.port "FAIRVERSE_DRAIN_DELAY" 5 }}
{{- if $c.keyed }}
{{- $_ := set $env "FAIRVERSE_API_KEYS" "/keys/keys.tsv" }}
{{- else }}
{{- /* The network policies say who may call. */}}
{{- $_ := set $env "FAIRVERSE_ALLOW_PUBLIC" "true" }}
{{- end }}
{{- with $root.Values.tracing.url }}{{ $_ := set $env "FAIRVERSE_OTLP" . }}{{ end }}
{{- if $c.fetched }}
{{- $_ := merge $env (dict "FAIRVERSE_BUNDLE" "/fetched/bundle" "FAIRVERSE_CACHE_DIR" "/fetched/cache") }}
{{- end }}
{{- $isGateway := eq $c.service "gateway" }}
{{- if $isGateway }}
{{- $_ := merge $env (dict "FAIRVERSE_HTTP_PORT" 8080 "FAIRVERSE_REDIS" "redis://fairverse-redis:6379") }}
{{- end -}}
name: {{ $c.name }}
image: {{ include "fairverse.image" (list $root $own.image) }}
args: [serve, --service={{ $c.service }}{{ with $c.variant }}, "--variant={{ . }}"{{ end }}]
env:
  {{- range $name, $value := mergeOverwrite $env $own.env ($c.env | default dict) }}
  - {name: {{ $name }}, value: {{ quote $value }}}
  {{- end }}
  {{- if $c.follows }}
  - name: FAIRVERSE_ROLLOUT
    valueFrom: {fieldRef: {fieldPath: metadata.namespace}}
  {{- end }}
  {{- if eq $c.service "generator" }}
  - name: FAIRVERSE_GENERATOR_API_KEY
    valueFrom: {secretKeyRef: {name: fairverse-generator, key: api-key, optional: true}}
  {{- end }}
{{- if and (eq $c.service "generator") $root.Values.endpoint.url }}
envFrom: [{configMapRef: {name: fairverse-endpoint}}]
{{- end }}
ports:
  {{- if $isGateway }}
  - {name: http, containerPort: 8080}
  {{- end }}
  - {name: {{ if eq $c.port 50051 }}grpc{{ else }}{{ $c.service }}{{ end }}, containerPort: {{ $c.port }}}
startupProbe: {grpc: {port: {{ $c.port }}}, periodSeconds: 2, failureThreshold: 60}
{{- /* The unnamed service is alive whatever the state of the queue. */}}
livenessProbe: {grpc: {port: {{ $c.port }}}, timeoutSeconds: 5}
readinessProbe:
  grpc: {port: {{ $c.port }}, service: fairverse.v1.{{ title $c.service | replace "transfer" "Transfer" }}Service}
  periodSeconds: 3
  timeoutSeconds: 3
resources: {{ toJson $own.resources }}
volumeMounts:
  - {name: tmp, mountPath: /tmp}
  {{- if $c.fetched }}
  - {name: fetched, mountPath: /fetched}
  {{- end }}
  {{- if $c.keyed }}
  - {name: keys, mountPath: /keys, readOnly: true}
  {{- end }}
{{ include "fairverse.container" $root }}
{{- end }}

{{/* A pod's spec, less its containers. `fetched` gets the bundle that its annotation names. */}}
{{- define "fairverse.serving" -}}
{{- $root := index . 0 }}{{ $p := index . 1 }}{{ $claim := $root.Values.bundle.claim }}
{{- include "fairverse.pod" $root }}
{{- if and (has "retrieval" $p.services) $root.Values.gpu.enabled }}
tolerations: [{key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}]
{{- end }}
volumes:
  {{- /* PyTorch, which a GPU and the paper profile need, writes when it is imported. */}}
  - {name: tmp, emptyDir: {}}
  {{- if $p.keyed }}
  - {name: keys, secret: {secretName: {{ $root.Values.apiKeys }}}}
  {{- end }}
{{- if $p.fetched }}
  - {name: fetched, emptyDir: {}}
  {{- with $claim }}
  - {name: bundles, persistentVolumeClaim: {claimName: {{ . }}, readOnly: true}}
  {{- end }}
initContainers:
  - name: fetch
    image: {{ include "fairverse.image" (list $root "operate") }}
    args: [fetch, --out=/fetched/bundle]
    env:
      - name: FAIRVERSE_BUNDLE_URI
        valueFrom: {fieldRef: {fieldPath: "metadata.annotations['fairverse/bundle']"}}
    envFrom: [{secretRef: {name: fairverse-bundle, optional: true}}]
    resources: {requests: {cpu: 100m, memory: 256Mi}, limits: {cpu: "1", memory: 512Mi}}
    volumeMounts:
      - {name: tmp, mountPath: /tmp}
      - {name: fetched, mountPath: /fetched}
      {{- if $claim }}
      - {name: bundles, mountPath: /bundles, readOnly: true}
      {{- end }}
    {{- include "fairverse.container" $root | nindent 4 }}
  {{- range without $p.services "gateway" }}
  - name: prefetch-{{ . }}
    image: {{ include "fairverse.image" (list $root (include "fairverse.values" (list $root .) | fromJson).image) }}
    args: [prefetch, --bundle=/fetched/bundle, --service={{ . }}]
    env:
      - {name: FAIRVERSE_CACHE_DIR, value: /fetched/cache}
      - {name: HF_HOME, value: /tmp/hub}
    envFrom: [{secretRef: {name: fairverse-bundle, optional: true}}]
    {{- /* Converting a model takes more memory than serving it. */}}
    resources: {requests: {cpu: 500m, memory: 512Mi}, limits: {cpu: "2", memory: 6Gi}}
    volumeMounts:
      - {name: tmp, mountPath: /tmp}
      - {name: fetched, mountPath: /fetched}
    {{- include "fairverse.container" $root | nindent 4 }}
  {{- end }}
{{- end }}
{{- end }}

{{/* The spec of a Job that runs `fairverse rollout` with these arguments. */}}
{{- define "fairverse.rollout" -}}
{{- $root := index . 0 -}}
backoffLimit: 20
{{- /* A pod that is lost is replaced, and goes on from the stored state. A rollback is final. */}}
podFailurePolicy:
  rules:
    - action: FailJob
      onExitCodes: {operator: In, values: [1]}
template:
  metadata:
    labels: {app.kubernetes.io/name: rollout}
  spec:
    restartPolicy: Never
    serviceAccountName: fairverse-rollout
    {{- include "fairverse.pod" $root | nindent 4 }}
    containers:
      - name: main
        image: {{ include "fairverse.image" (list $root "operate") }}
        args: {{ prepend (index . 1) "rollout" | toJson }}
        env:
          - {name: FAIRVERSE_GATEWAY, value: "fairverse-gateway:50051"}
          - {name: FAIRVERSE_CANDIDATE, value: "fairverse-candidate:50051"}
          - {name: FAIRVERSE_PROMETHEUS, value: {{ quote $root.Values.monitoring.prometheus }}}
          - name: FAIRVERSE_NAMESPACE
            valueFrom: {fieldRef: {fieldPath: metadata.namespace}}
          - name: FAIRVERSE_API_KEY
            valueFrom: {secretKeyRef: {name: fairverse-client, key: api-key, optional: true}}
        resources:
          requests: {cpu: 100m, memory: 256Mi}
          limits: {cpu: 500m, memory: 512Mi}
        {{- include "fairverse.container" $root | nindent 8 }}
{{- end }}
