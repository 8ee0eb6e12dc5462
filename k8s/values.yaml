# One release to a namespace: the objects' names are fixed.

image:
  # Where `make images` pushed to, such as registry.example/team.
  registry: ""
  # The chart's version, unless it is set.
  tag: ""
  pullSecrets: []
  redis: redis:7.4-alpine
  prometheus: prom/prometheus:v2.55.1
  grafana: grafana/grafana:11.6.0

bundle:
  # What `fairverse fetch` takes. With none, the pods serve the bundle in their images.
  uri: ""
  # A PersistentVolumeClaim of bundles, which the fetch sees at /bundles.
  claim: ""
  # Where the stable model pods may fetch a bundle and its base models from, beside DNS.
  egress:
    - ports: [{port: 443}]

services:
  gateway:
    replicas: {min: 2, max: 10, utilization: 80}
    resources:
      requests: {cpu: 500m, memory: 256Mi}
      limits: {cpu: "1", memory: 1Gi}
    env:
      # Until a rollout moves the traffic.
      FAIRVERSE_DEFAULT_MODE: baseline
      FAIRVERSE_PROBE_EVERY: "900"
  sentiment: &model
    replicas: {min: 2, max: 10, utilization: 70}
    resources:
      requests: {cpu: "1", memory: 512Mi}
      limits: {cpu: "2", memory: 1536Mi}
    env: {}
  styletransfer: *model
  retrieval: *model
  # Only Write needs it, so one replica will do until the load asks for more.
  generator:
    replicas: {min: 1, max: 10, utilization: 70}
    resources:
      requests: {cpu: "2", memory: 1Gi}
      limits: {cpu: "4", memory: 2Gi}
    env: {}

# The bundle's further variants, which the baseline's pods serve.
extraVariants: []

# A Secret whose keys.tsv is a table of API keys. With none, only network policies guard the gateway.
apiKeys: ""

# Retrieval on one GPU a pod.
gpu:
  enabled: false
  replicas: {min: 1, max: 2, utilization: 70}
  resources:
    requests: {cpu: "2", memory: 4Gi}
    limits: {cpu: "4", memory: 8Gi, nvidia.com/gpu: 1}

# Write with an OpenAI-compatible server, which is then sent the poems.
endpoint:
  url: ""
  model: ""
  requests: {cpu: 250m, memory: 512Mi}
  # For a server outside the cluster, put its ipBlock here.
  egress:
    - to: [{namespaceSelector: {matchLabels: {fairverse/endpoint: "true"}}}]

tracing:
  # An OTLP/HTTP collector, such as http://collector.observability:4318.
  url: ""
  egress:
    - ports: [{port: 4318}]

monitoring:
  # A Prometheus and a Grafana of this install's own.
  enabled: false
  # A ServiceMonitor and a PrometheusRule, with these labels, for the Prometheus Operator.
  operator: false
  labels: {}
  # What a rollout asks.
  prometheus: http://fairverse-prometheus:9090

rollout:
  # Runs `fairverse rollout start` as a Job, with these flags.
  start: false
  args: []
  # An AnalysisTemplate for Argo Rollouts.
  argo: false

# The volume of `fairverse augment --kubernetes`. With no size, there is none.
data:
  size: 20Gi
  storageClass: ""
