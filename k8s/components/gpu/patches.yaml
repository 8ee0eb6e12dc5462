# Written from the chart by `make manifests`. Change k8s/templates, and not this file.
apiVersion: apps/v1
kind: Deployment
metadata: {name: fairverse-retrieval-augmented}
spec:
  template:
    spec:
      tolerations:
      - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
      containers:
      - name: main
        image: fairverse-retrieval-cuda:0.4.0
        resources:
          limits: {cpu: '4', memory: 8Gi, nvidia.com/gpu: 1}
          requests: {cpu: '2', memory: 4Gi}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: fairverse-retrieval-baseline}
spec:
  template:
    spec:
      tolerations:
      - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
      containers:
      - name: main
        image: fairverse-retrieval-cuda:0.4.0
        resources:
          limits: {cpu: '4', memory: 8Gi, nvidia.com/gpu: 1}
          requests: {cpu: '2', memory: 4Gi}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: fairverse-retrieval-augmented}
spec: {minReplicas: 1, maxReplicas: 2}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: fairverse-retrieval-baseline}
spec: {minReplicas: 1, maxReplicas: 2}
---
apiVersion: v1
kind: PodTemplate
metadata: {name: fairverse-candidate}
template:
  spec:
    tolerations:
    - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
    initContainers:
    - {name: prefetch-retrieval, image: 'fairverse-retrieval-cuda:0.4.0'}
    containers:
    - name: retrieval
      image: fairverse-retrieval-cuda:0.4.0
      resources:
        limits: {cpu: '4', memory: 8Gi, nvidia.com/gpu: 1}
        requests: {cpu: '2', memory: 4Gi}
