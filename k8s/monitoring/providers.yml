apiVersion: 1
providers:
  - {name: Fairverse, folder: Fairverse, options: {path: /etc/fairverse/dashboards}}
