apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: fairverse
resources: [servers.yaml]
configMapGenerator:
  - name: fairverse-prometheus
    files: [prometheus.yml, rules.yml, alerts.yml]
  - name: fairverse-grafana
    files: [datasources.yml, providers.yml]
  - name: fairverse-dashboards
    files: [dashboards/health.json, dashboards/groups.json, dashboards/variants.json]
