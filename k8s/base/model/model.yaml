apiVersion: apps/v1
kind: Deployment
metadata:
  name: fairverse
spec:
  selector:
    matchLabels: {app.kubernetes.io/component: model}
  strategy:
    rollingUpdate: {maxUnavailable: 0}
  template:
    metadata:
      labels: {app.kubernetes.io/component: model}
    spec:
      automountServiceAccountToken: false
      containers:
        - name: main
          image: model
          args: [serve]
          env:
            - {name: FAIRVERSE_HOST, value: 0.0.0.0}
            - {name: FAIRVERSE_GRPC_PORT, value: "50051"}
            # The network policy lets only the gateway in.
            - {name: FAIRVERSE_ALLOW_PUBLIC, value: "true"}
            - {name: FAIRVERSE_DRAIN_DELAY, value: "5"}
          ports:
            - {name: grpc, containerPort: 50051}
          startupProbe:
            grpc: {port: 50051}
            periodSeconds: 2
            failureThreshold: 60
          # The unnamed service is alive whatever the state of the queue.
          livenessProbe:
            grpc: {port: 50051}
            timeoutSeconds: 5
          readinessProbe:
            grpc: {port: 50051}
            periodSeconds: 3
            timeoutSeconds: 3
          resources:
            requests: {cpu: "1", memory: 512Mi}
            limits: {cpu: "2", memory: 1536Mi}
---
# Headless, so that the gateway sees each replica and balances its calls between them.
apiVersion: v1
kind: Service
metadata:
  name: fairverse
spec:
  clusterIP: None
  selector: {app.kubernetes.io/component: model}
  ports:
    - {name: grpc, port: 50051}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: fairverse
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: fairverse}
  minReplicas: 2
  maxReplicas: 10
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: {type: Utilization, averageUtilization: 70}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: fairverse
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/component: model}
