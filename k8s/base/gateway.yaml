apiVersion: apps/v1
kind: Deployment
metadata:
  name: fairverse-gateway
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: gateway}
  strategy:
    rollingUpdate: {maxUnavailable: 0}
  template:
    metadata:
      labels: {app.kubernetes.io/name: gateway}
    spec:
      serviceAccountName: fairverse-gateway
      containers:
        - name: main
          image: fairverse-gateway:0.4.0
          args: [serve, --service=gateway]
          env:
            - {name: FAIRVERSE_HOST, value: 0.0.0.0}
            - {name: FAIRVERSE_HTTP_PORT, value: "8080"}
            - {name: FAIRVERSE_GRPC_PORT, value: "50051"}
            # The network policy lets in only the namespaces that you label. Before you expose it
            # further, mount a table of keys and set FAIRVERSE_API_KEYS in place of this.
            - {name: FAIRVERSE_ALLOW_PUBLIC, value: "true"}
            - {name: FAIRVERSE_DRAIN_DELAY, value: "5"}
            - {name: FAIRVERSE_SENTIMENT, value: "fairverse-sentiment:50051"}
            - {name: FAIRVERSE_STYLETRANSFER, value: "fairverse-styletransfer:50051"}
            - {name: FAIRVERSE_GENERATOR, value: "fairverse-generator:50051"}
            - {name: FAIRVERSE_RETRIEVAL, value: "fairverse-retrieval-baseline:50051"}
            - {name: FAIRVERSE_RETRIEVAL_AUGMENTED, value: "fairverse-retrieval-augmented:50051"}
            - {name: FAIRVERSE_REDIS, value: "redis://fairverse-redis:6379"}
            # Until a rollout moves the traffic.
            - {name: FAIRVERSE_DEFAULT_MODE, value: baseline}
            - name: FAIRVERSE_ROLLOUT
              valueFrom:
                fieldRef: {fieldPath: metadata.namespace}
            - {name: FAIRVERSE_PROBE_EVERY, value: "900"}
          ports:
            - {name: http, containerPort: 8080}
            - {name: grpc, containerPort: 50051}
          startupProbe:
            grpc: {port: 50051}
            periodSeconds: 2
            failureThreshold: 60
          livenessProbe:
            grpc: {port: 50051}
            timeoutSeconds: 5
          readinessProbe:
            grpc: {port: 50051, service: fairverse.v1.GatewayService}
            periodSeconds: 3
            timeoutSeconds: 3
          resources:
            requests: {cpu: 500m, memory: 256Mi}
            limits: {cpu: "1", memory: 1Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: fairverse
spec:
  selector: {app.kubernetes.io/name: gateway}
  ports:
    - {name: http, port: 8080}
---
# Headless, so that gRPC clients balance between the gateways and Prometheus finds each.
apiVersion: v1
kind: Service
metadata:
  name: fairverse-gateway
spec:
  clusterIP: None
  selector: {app.kubernetes.io/name: gateway}
  ports:
    - {name: http, port: 8080}
    - {name: grpc, port: 50051}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: fairverse-gateway
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: fairverse-gateway}
  minReplicas: 2
  maxReplicas: 10
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: {type: Utilization, averageUtilization: 80}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: fairverse-gateway
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/name: gateway}
