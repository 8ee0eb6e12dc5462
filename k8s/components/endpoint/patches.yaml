# Written from the chart by `make manifests`. Change k8s/templates, and not this file.
apiVersion: apps/v1
kind: Deployment
metadata: {name: fairverse-generator}
spec:
  template:
    metadata:
      annotations: {fairverse/endpoint: 7b510323c9f696fc}
    spec:
      containers:
      - name: main
        envFrom:
        - configMapRef: {name: fairverse-endpoint}
        resources:
          requests: {cpu: 250m, memory: 512Mi}
---
apiVersion: v1
kind: PodTemplate
metadata: {name: fairverse-candidate}
template:
  spec:
    containers:
    - name: generator
      envFrom:
      - configMapRef: {name: fairverse-endpoint}
      resources:
        requests: {cpu: 250m, memory: 512Mi}
