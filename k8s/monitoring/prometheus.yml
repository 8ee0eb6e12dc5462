global:
  scrape_interval: 15s
  evaluation_interval: 30s
rule_files: [rules.yml, alerts.yml]
scrape_configs:
  - job_name: fairverse
    dns_sd_configs:
      - {names: [fairverse-gateway, fairverse-candidate], type: A, port: 8080, refresh_interval: 15s}
