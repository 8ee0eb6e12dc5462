# docker compose up --build: the composer on port 8080, Prometheus on 9090 and Grafana on 3000.
name: fairverse

x-service: &service
  read_only: true
  restart: unless-stopped
  # Only the gateway's ports are published, and only on loopback.
  environment: &open
    FAIRVERSE_HOST: 0.0.0.0
    FAIRVERSE_ALLOW_PUBLIC: "true"

services:
  sentiment:
    <<: *service
    build: {context: ., dockerfile: services/sentiment/Dockerfile}
  styletransfer:
    <<: *service
    build: {context: ., dockerfile: services/styletransfer/Dockerfile}
  retrieval:
    <<: *service
    build: {context: ., dockerfile: services/retrieval/Dockerfile}
  generator:
    <<: *service
    build: {context: ., dockerfile: services/generator/Dockerfile}
    environment:
      <<: *open
      # To write with an OpenAI-compatible endpoint, set these in your shell. It is sent the poems.
      FAIRVERSE_GENERATOR_URL:
      FAIRVERSE_GENERATOR_MODEL:
      FAIRVERSE_GENERATOR_API_KEY:
  fairverse-gateway:
    <<: *service
    build: {context: ., dockerfile: services/gateway/Dockerfile}
    environment:
      <<: *open
      FAIRVERSE_SENTIMENT: sentiment:50052
      FAIRVERSE_STYLETRANSFER: styletransfer:50053
      FAIRVERSE_RETRIEVAL: retrieval:50054
      FAIRVERSE_GENERATOR: generator:50055
      FAIRVERSE_REDIS: redis://redis:6379
      FAIRVERSE_PROBE_EVERY: "900"
    ports: ["127.0.0.1:8080:8080", "127.0.0.1:50051:50051"]
  redis:
    image: redis:7.4-alpine
    command: [--save, "", --maxmemory, 192mb, --maxmemory-policy, allkeys-lru]
  fairverse-prometheus:
    image: prom/prometheus:v2.55.1
    volumes: ["./k8s/monitoring:/etc/prometheus:ro"]
    ports: ["127.0.0.1:9090:9090"]
  grafana:
    image: grafana/grafana:11.6.0
    environment:
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_SECURITY_DISABLE_INITIAL_ADMIN_CREATION: "true"
    volumes:
      - ./k8s/monitoring/datasources.yml:/etc/grafana/provisioning/datasources/fairverse.yml:ro
      - ./k8s/monitoring/providers.yml:/etc/grafana/provisioning/dashboards/fairverse.yml:ro
      - ./k8s/monitoring/dashboards:/etc/fairverse/dashboards:ro
    ports: ["127.0.0.1:3000:3000"]
