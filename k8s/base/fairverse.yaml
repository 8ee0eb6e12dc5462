# Written from the chart by `make manifests`. Change k8s/templates, and not this file.
apiVersion: v1
kind: ConfigMap
metadata: {name: fairverse-rollout}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: fairverse-gateway
  labels: {app.kubernetes.io/component: gateway, app.kubernetes.io/name: gateway}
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
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      enableServiceLinks: false
      volumes:
      - name: tmp
        emptyDir: {}
      containers:
      - name: main
        image: fairverse-gateway:0.4.0
        args: [serve, --service=gateway]
        env:
        - {name: FAIRVERSE_ALLOW_PUBLIC, value: 'true'}
        - {name: FAIRVERSE_CANDIDATE, value: 'fairverse-candidate:50051'}
        - {name: FAIRVERSE_DEFAULT_MODE, value: baseline}
        - {name: FAIRVERSE_DRAIN_DELAY, value: '5'}
        - {name: FAIRVERSE_GENERATOR, value: 'fairverse-generator:50051'}
        - {name: FAIRVERSE_GRPC_PORT, value: '50051'}
        - {name: FAIRVERSE_HOST, value: 0.0.0.0}
        - {name: FAIRVERSE_HTTP_PORT, value: '8080'}
        - {name: FAIRVERSE_PROBE_EVERY, value: '900'}
        - {name: FAIRVERSE_REDIS, value: 'redis://fairverse-redis:6379'}
        - {name: FAIRVERSE_RETRIEVAL, value: 'fairverse-retrieval-baseline:50051'}
        - {name: FAIRVERSE_RETRIEVAL_AUGMENTED, value: 'fairverse-retrieval-augmented:50051'}
        - {name: FAIRVERSE_SENTIMENT, value: 'fairverse-sentiment:50051'}
        - {name: FAIRVERSE_STYLETRANSFER, value: 'fairverse-styletransfer:50051'}
        - name: FAIRVERSE_ROLLOUT
          valueFrom:
            fieldRef: {fieldPath: metadata.namespace}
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
          limits: {cpu: '1', memory: 1Gi}
          requests: {cpu: 500m, memory: 256Mi}
        volumeMounts:
        - {name: tmp, mountPath: /tmp}
        securityContext:
          allowPrivilegeEscalation: false
          readOnlyRootFilesystem: true
          capabilities:
            drop: [ALL]
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: fairverse-generator
  labels: {app.kubernetes.io/component: model, app.kubernetes.io/name: generator}
spec:
  selector:
    matchLabels: {app.kubernetes.io/component: model, app.kubernetes.io/name: generator}
  strategy:
    rollingUpdate: {maxUnavailable: 0}
  template:
    metadata:
      labels: {app.kubernetes.io/component: model, app.kubernetes.io/name: generator}
    spec:
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      enableServiceLinks: false
      volumes:
      - name: tmp
        emptyDir: {}
      containers:
      - name: main
        image: fairverse-generator:0.4.0
        args: [serve, --service=generator]
        env:
        - {name: FAIRVERSE_ALLOW_PUBLIC, value: 'true'}
        - {name: FAIRVERSE_DRAIN_DELAY, value: '5'}
        - {name: FAIRVERSE_GRPC_PORT, value: '50051'}
        - {name: FAIRVERSE_HOST, value: 0.0.0.0}
        - name: FAIRVERSE_GENERATOR_API_KEY
          valueFrom:
            secretKeyRef: {name: fairverse-generator, key: api-key, optional: true}
        ports:
        - {name: grpc, containerPort: 50051}
        startupProbe:
          grpc: {port: 50051}
          periodSeconds: 2
          failureThreshold: 60
        livenessProbe:
          grpc: {port: 50051}
          timeoutSeconds: 5
        readinessProbe:
          grpc: {port: 50051, service: fairverse.v1.GeneratorService}
          periodSeconds: 3
          timeoutSeconds: 3
        resources:
          limits: {cpu: '4', memory: 2Gi}
          requests: {cpu: '2', memory: 1Gi}
        volumeMounts:
        - {name: tmp, mountPath: /tmp}
        securityContext:
          allowPrivilegeEscalation: false
          readOnlyRootFilesystem: true
          capabilities:
            drop: [ALL]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: fairverse-redis}
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: redis}
  template:
    metadata:
      labels: {app.kubernetes.io/name: redis}
    spec:
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      enableServiceLinks: false
      containers:
      - name: main
        image: redis:7.4-alpine
        securityContext:
          allowPrivilegeEscalation: false
          readOnlyRootFilesystem: true
          capabilities:
            drop: [ALL]
        args: [--save, '', --maxmemory, 192mb, --maxmemory-policy, allkeys-lru]
        ports:
        - {name: redis, containerPort: 6379}
        readinessProbe:
          tcpSocket: {port: redis}
        resources:
          requests: {cpu: 100m, memory: 256Mi}
          limits: {cpu: 500m, memory: 256Mi}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: fairverse-retrieval-augmented
  labels: {app.kubernetes.io/component: model, app.kubernetes.io/name: retrieval-augmented}
spec:
  selector:
    matchLabels: {app.kubernetes.io/component: model, app.kubernetes.io/name: retrieval-augmented}
  strategy:
    rollingUpdate: {maxUnavailable: 0}
  template:
    metadata:
      labels: {app.kubernetes.io/component: model, app.kubernetes.io/name: retrieval-augmented}
    spec:
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      enableServiceLinks: false
      volumes:
      - name: tmp
        emptyDir: {}
      containers:
      - name: main
        image: fairverse-retrieval:0.4.0
        args: [serve, --service=retrieval, --variant=augmented]
        env:
        - {name: FAIRVERSE_ALLOW_PUBLIC, value: 'true'}
        - {name: FAIRVERSE_DRAIN_DELAY, value: '5'}
        - {name: FAIRVERSE_GRPC_PORT, value: '50051'}
        - {name: FAIRVERSE_HOST, value: 0.0.0.0}
        ports:
        - {name: grpc, containerPort: 50051}
        startupProbe:
          grpc: {port: 50051}
          periodSeconds: 2
          failureThreshold: 60
        livenessProbe:
          grpc: {port: 50051}
          timeoutSeconds: 5
        readinessProbe:
          grpc: {port: 50051, service: fairverse.v1.RetrievalService}
          periodSeconds: 3
          timeoutSeconds: 3
        resources:
          limits: {cpu: '2', memory: 1536Mi}
          requests: {cpu: '1', memory: 512Mi}
        volumeMounts:
        - {name: tmp, mountPath: /tmp}
        securityContext:
          allowPrivilegeEscalation: false
          readOnlyRootFilesystem: true
          capabilities:
            drop: [ALL]
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: fairverse-retrieval-baseline
  labels: {app.kubernetes.io/component: model, app.kubernetes.io/name: retrieval-baseline}
spec:
  selector:
    matchLabels: {app.kubernetes.io/component: model, app.kubernetes.io/name: retrieval-baseline}
  strategy:
    rollingUpdate: {maxUnavailable: 0}
  template:
    metadata:
      labels: {app.kubernetes.io/component: model, app.kubernetes.io/name: retrieval-baseline}
    spec:
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      enableServiceLinks: false
      volumes:
      - name: tmp
        emptyDir: {}
      containers:
      - name: main
        image: fairverse-retrieval:0.4.0
        args: [serve, --service=retrieval, --variant=baseline]
        env:
        - {name: FAIRVERSE_ALLOW_PUBLIC, value: 'true'}
        - {name: FAIRVERSE_DRAIN_DELAY, value: '5'}
        - {name: FAIRVERSE_GRPC_PORT, value: '50051'}
        - {name: FAIRVERSE_HOST, value: 0.0.0.0}
        ports:
        - {name: grpc, containerPort: 50051}
        startupProbe:
          grpc: {port: 50051}
          periodSeconds: 2
          failureThreshold: 60
        livenessProbe:
          grpc: {port: 50051}
          timeoutSeconds: 5
        readinessProbe:
          grpc: {port: 50051, service: fairverse.v1.RetrievalService}
          periodSeconds: 3
          timeoutSeconds: 3
        resources:
          limits: {cpu: '2', memory: 1536Mi}
          requests: {cpu: '1', memory: 512Mi}
        volumeMounts:
        - {name: tmp, mountPath: /tmp}
        securityContext:
          allowPrivilegeEscalation: false
          readOnlyRootFilesystem: true
          capabilities:
            drop: [ALL]
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: fairverse-sentiment
  labels: {app.kubernetes.io/component: model, app.kubernetes.io/name: sentiment}
spec:
  selector:
    matchLabels: {app.kubernetes.io/component: model, app.kubernetes.io/name: sentiment}
  strategy:
    rollingUpdate: {maxUnavailable: 0}
  template:
    metadata:
      labels: {app.kubernetes.io/component: model, app.kubernetes.io/name: sentiment}
    spec:
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      enableServiceLinks: false
      volumes:
      - name: tmp
        emptyDir: {}
      containers:
      - name: main
        image: fairverse-sentiment:0.4.0
        args: [serve, --service=sentiment]
        env:
        - {name: FAIRVERSE_ALLOW_PUBLIC, value: 'true'}
        - {name: FAIRVERSE_DRAIN_DELAY, value: '5'}
        - {name: FAIRVERSE_GRPC_PORT, value: '50051'}
        - {name: FAIRVERSE_HOST, value: 0.0.0.0}
        ports:
        - {name: grpc, containerPort: 50051}
        startupProbe:
          grpc: {port: 50051}
          periodSeconds: 2
          failureThreshold: 60
        livenessProbe:
          grpc: {port: 50051}
          timeoutSeconds: 5
        readinessProbe:
          grpc: {port: 50051, service: fairverse.v1.SentimentService}
          periodSeconds: 3
          timeoutSeconds: 3
        resources:
          limits: {cpu: '2', memory: 1536Mi}
          requests: {cpu: '1', memory: 512Mi}
        volumeMounts:
        - {name: tmp, mountPath: /tmp}
        securityContext:
          allowPrivilegeEscalation: false
          readOnlyRootFilesystem: true
          capabilities:
            drop: [ALL]
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: fairverse-styletransfer
  labels: {app.kubernetes.io/component: model, app.kubernetes.io/name: styletransfer}
spec:
  selector:
    matchLabels: {app.kubernetes.io/component: model, app.kubernetes.io/name: styletransfer}
  strategy:
    rollingUpdate: {maxUnavailable: 0}
  template:
    metadata:
      labels: {app.kubernetes.io/component: model, app.kubernetes.io/name: styletransfer}
    spec:
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      enableServiceLinks: false
      volumes:
      - name: tmp
        emptyDir: {}
      containers:
      - name: main
        image: fairverse-styletransfer:0.4.0
        args: [serve, --service=styletransfer]
        env:
        - {name: FAIRVERSE_ALLOW_PUBLIC, value: 'true'}
        - {name: FAIRVERSE_DRAIN_DELAY, value: '5'}
        - {name: FAIRVERSE_GRPC_PORT, value: '50051'}
        - {name: FAIRVERSE_HOST, value: 0.0.0.0}
        ports:
        - {name: grpc, containerPort: 50051}
        startupProbe:
          grpc: {port: 50051}
          periodSeconds: 2
          failureThreshold: 60
        livenessProbe:
          grpc: {port: 50051}
          timeoutSeconds: 5
        readinessProbe:
          grpc: {port: 50051, service: fairverse.v1.StyleTransferService}
          periodSeconds: 3
          timeoutSeconds: 3
        resources:
          limits: {cpu: '2', memory: 1536Mi}
          requests: {cpu: '1', memory: 512Mi}
        volumeMounts:
        - {name: tmp, mountPath: /tmp}
        securityContext:
          allowPrivilegeEscalation: false
          readOnlyRootFilesystem: true
          capabilities:
            drop: [ALL]
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: fairverse-gateway}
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
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: fairverse-generator}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: fairverse-generator}
  minReplicas: 1
  maxReplicas: 10
  metrics:
  - type: Resource
    resource:
      name: cpu
      target: {type: Utilization, averageUtilization: 70}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: fairverse-retrieval-augmented}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: fairverse-retrieval-augmented}
  minReplicas: 2
  maxReplicas: 10
  metrics:
  - type: Resource
    resource:
      name: cpu
      target: {type: Utilization, averageUtilization: 70}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: fairverse-retrieval-baseline}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: fairverse-retrieval-baseline}
  minReplicas: 2
  maxReplicas: 10
  metrics:
  - type: Resource
    resource:
      name: cpu
      target: {type: Utilization, averageUtilization: 70}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: fairverse-sentiment}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: fairverse-sentiment}
  minReplicas: 2
  maxReplicas: 10
  metrics:
  - type: Resource
    resource:
      name: cpu
      target: {type: Utilization, averageUtilization: 70}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: fairverse-styletransfer}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: fairverse-styletransfer}
  minReplicas: 2
  maxReplicas: 10
  metrics:
  - type: Resource
    resource:
      name: cpu
      target: {type: Utilization, averageUtilization: 70}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: behind-the-gateway}
spec:
  podSelector:
    matchExpressions:
    - key: app.kubernetes.io/name
      operator: In
      values: [sentiment, styletransfer, generator, retrieval-baseline, retrieval-augmented, redis]
  policyTypes: [Ingress, Egress]
  ingress:
  - from:
    - podSelector:
        matchLabels: {app.kubernetes.io/name: gateway}
    ports:
    - {port: 50051}
    - {port: 6379}
  - from:
    - podSelector:
        matchLabels: {app.kubernetes.io/name: candidate}
    ports:
    - {port: 6379}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: candidate}
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: candidate}
  policyTypes: [Ingress]
  ingress:
  - from:
    - podSelector:
        matchExpressions:
        - key: app.kubernetes.io/name
          operator: In
          values: [gateway, rollout, prometheus]
    ports:
    - {port: 8080}
    - {port: 50051}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: deny-ingress}
spec:
  podSelector: {}
  policyTypes: [Ingress]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: gateway}
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: gateway}
  policyTypes: [Ingress]
  ingress:
  - from:
    - podSelector:
        matchExpressions:
        - key: app.kubernetes.io/name
          operator: In
          values: [augment, rollout, prometheus]
    - namespaceSelector:
        matchLabels: {fairverse/client: 'true'}
    ports:
    - {port: 8080}
    - {port: 50051}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: fairverse-data
  annotations: {helm.sh/resource-policy: keep}
spec:
  accessModes: [ReadWriteMany]
  resources:
    requests: {storage: 20Gi}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: fairverse-gateway}
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/name: gateway}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: fairverse-generator}
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/component: model, app.kubernetes.io/name: generator}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: fairverse-retrieval-augmented}
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/component: model, app.kubernetes.io/name: retrieval-augmented}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: fairverse-retrieval-baseline}
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/component: model, app.kubernetes.io/name: retrieval-baseline}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: fairverse-sentiment}
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/component: model, app.kubernetes.io/name: sentiment}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: fairverse-styletransfer}
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/component: model, app.kubernetes.io/name: styletransfer}
---
apiVersion: v1
kind: PodTemplate
metadata: {name: fairverse-augment}
template:
  metadata:
    labels: {app.kubernetes.io/name: augment}
  spec:
    restartPolicy: Never
    automountServiceAccountToken: false
    securityContext:
      runAsNonRoot: true
      runAsUser: 10001
      runAsGroup: 10001
      fsGroup: 10001
      seccompProfile: {type: RuntimeDefault}
    enableServiceLinks: false
    containers:
    - name: main
      image: fairverse-operate:0.4.0
      workingDir: /data
      env:
      - {name: FAIRVERSE_GATEWAY, value: 'fairverse-gateway:50051'}
      - name: FAIRVERSE_API_KEY
        valueFrom:
          secretKeyRef: {name: fairverse-client, key: api-key, optional: true}
      volumeMounts:
      - {name: data, mountPath: /data}
      resources:
        requests: {cpu: 200m, memory: 256Mi}
        limits: {cpu: '1', memory: 1Gi}
      securityContext:
        allowPrivilegeEscalation: false
        readOnlyRootFilesystem: true
        capabilities:
          drop: [ALL]
    volumes:
    - name: data
      persistentVolumeClaim: {claimName: fairverse-data}
---
apiVersion: v1
kind: PodTemplate
metadata: {name: fairverse-candidate}
template:
  metadata:
    labels: {app.kubernetes.io/name: candidate}
  spec:
    automountServiceAccountToken: false
    securityContext:
      runAsNonRoot: true
      runAsUser: 10001
      runAsGroup: 10001
      fsGroup: 10001
      seccompProfile: {type: RuntimeDefault}
    enableServiceLinks: false
    volumes:
    - name: tmp
      emptyDir: {}
    - name: fetched
      emptyDir: {}
    initContainers:
    - name: fetch
      image: fairverse-operate:0.4.0
      args: [fetch, --out=/fetched/bundle]
      env:
      - name: FAIRVERSE_BUNDLE_URI
        valueFrom:
          fieldRef: {fieldPath: 'metadata.annotations[''fairverse/bundle'']'}
      envFrom:
      - secretRef: {name: fairverse-bundle, optional: true}
      resources:
        requests: {cpu: 100m, memory: 256Mi}
        limits: {cpu: '1', memory: 512Mi}
      volumeMounts:
      - {name: tmp, mountPath: /tmp}
      - {name: fetched, mountPath: /fetched}
      securityContext:
        allowPrivilegeEscalation: false
        readOnlyRootFilesystem: true
        capabilities:
          drop: [ALL]
    - name: prefetch-sentiment
      image: fairverse-sentiment:0.4.0
      args: [prefetch, --bundle=/fetched/bundle, --service=sentiment]
      env:
      - {name: FAIRVERSE_CACHE_DIR, value: /fetched/cache}
      - {name: HF_HOME, value: /tmp/hub}
      envFrom:
      - secretRef: {name: fairverse-bundle, optional: true}
      resources:
        requests: {cpu: 500m, memory: 512Mi}
        limits: {cpu: '2', memory: 6Gi}
      volumeMounts:
      - {name: tmp, mountPath: /tmp}
      - {name: fetched, mountPath: /fetched}
      securityContext:
        allowPrivilegeEscalation: false
        readOnlyRootFilesystem: true
        capabilities:
          drop: [ALL]
    - name: prefetch-styletransfer
      image: fairverse-styletransfer:0.4.0
      args: [prefetch, --bundle=/fetched/bundle, --service=styletransfer]
      env:
      - {name: FAIRVERSE_CACHE_DIR, value: /fetched/cache}
      - {name: HF_HOME, value: /tmp/hub}
      envFrom:
      - secretRef: {name: fairverse-bundle, optional: true}
      resources:
        requests: {cpu: 500m, memory: 512Mi}
        limits: {cpu: '2', memory: 6Gi}
      volumeMounts:
      - {name: tmp, mountPath: /tmp}
      - {name: fetched, mountPath: /fetched}
      securityContext:
        allowPrivilegeEscalation: false
        readOnlyRootFilesystem: true
        capabilities:
          drop: [ALL]
    - name: prefetch-retrieval
      image: fairverse-retrieval:0.4.0
      args: [prefetch, --bundle=/fetched/bundle, --service=retrieval]
      env:
      - {name: FAIRVERSE_CACHE_DIR, value: /fetched/cache}
      - {name: HF_HOME, value: /tmp/hub}
      envFrom:
      - secretRef: {name: fairverse-bundle, optional: true}
      resources:
        requests: {cpu: 500m, memory: 512Mi}
        limits: {cpu: '2', memory: 6Gi}
      volumeMounts:
      - {name: tmp, mountPath: /tmp}
      - {name: fetched, mountPath: /fetched}
      securityContext:
        allowPrivilegeEscalation: false
        readOnlyRootFilesystem: true
        capabilities:
          drop: [ALL]
    - name: prefetch-generator
      image: fairverse-generator:0.4.0
      args: [prefetch, --bundle=/fetched/bundle, --service=generator]
      env:
      - {name: FAIRVERSE_CACHE_DIR, value: /fetched/cache}
      - {name: HF_HOME, value: /tmp/hub}
      envFrom:
      - secretRef: {name: fairverse-bundle, optional: true}
      resources:
        requests: {cpu: 500m, memory: 512Mi}
        limits: {cpu: '2', memory: 6Gi}
      volumeMounts:
      - {name: tmp, mountPath: /tmp}
      - {name: fetched, mountPath: /fetched}
      securityContext:
        allowPrivilegeEscalation: false
        readOnlyRootFilesystem: true
        capabilities:
          drop: [ALL]
    containers:
    - name: gateway
      image: fairverse-gateway:0.4.0
      args: [serve, --service=gateway]
      env:
      - {name: FAIRVERSE_ALLOW_PUBLIC, value: 'true'}
      - {name: FAIRVERSE_BUNDLE, value: /fetched/bundle}
      - {name: FAIRVERSE_CACHE_DIR, value: /fetched/cache}
      - {name: FAIRVERSE_DEFAULT_MODE, value: baseline}
      - {name: FAIRVERSE_DRAIN_DELAY, value: '5'}
      - {name: FAIRVERSE_GRPC_PORT, value: '50051'}
      - {name: FAIRVERSE_HOST, value: 0.0.0.0}
      - {name: FAIRVERSE_HTTP_PORT, value: '8080'}
      - {name: FAIRVERSE_PROBE_EVERY, value: '900'}
      - {name: FAIRVERSE_REDIS, value: 'redis://fairverse-redis:6379'}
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
        limits: {cpu: '1', memory: 1Gi}
        requests: {cpu: 500m, memory: 256Mi}
      volumeMounts:
      - {name: tmp, mountPath: /tmp}
      - {name: fetched, mountPath: /fetched}
      securityContext:
        allowPrivilegeEscalation: false
        readOnlyRootFilesystem: true
        capabilities:
          drop: [ALL]
    - name: sentiment
      image: fairverse-sentiment:0.4.0
      args: [serve, --service=sentiment]
      env:
      - {name: FAIRVERSE_ALLOW_PUBLIC, value: 'true'}
      - {name: FAIRVERSE_BUNDLE, value: /fetched/bundle}
      - {name: FAIRVERSE_CACHE_DIR, value: /fetched/cache}
      - {name: FAIRVERSE_DRAIN_DELAY, value: '5'}
      - {name: FAIRVERSE_GRPC_PORT, value: '50052'}
      - {name: FAIRVERSE_HOST, value: 0.0.0.0}
      ports:
      - {name: sentiment, containerPort: 50052}
      startupProbe:
        grpc: {port: 50052}
        periodSeconds: 2
        failureThreshold: 60
      livenessProbe:
        grpc: {port: 50052}
        timeoutSeconds: 5
      readinessProbe:
        grpc: {port: 50052, service: fairverse.v1.SentimentService}
        periodSeconds: 3
        timeoutSeconds: 3
      resources:
        limits: {cpu: '2', memory: 1536Mi}
        requests: {cpu: '1', memory: 512Mi}
      volumeMounts:
      - {name: tmp, mountPath: /tmp}
      - {name: fetched, mountPath: /fetched}
      securityContext:
        allowPrivilegeEscalation: false
        readOnlyRootFilesystem: true
        capabilities:
          drop: [ALL]
    - name: styletransfer
      image: fairverse-styletransfer:0.4.0
      args: [serve, --service=styletransfer]
      env:
      - {name: FAIRVERSE_ALLOW_PUBLIC, value: 'true'}
      - {name: FAIRVERSE_BUNDLE, value: /fetched/bundle}
      - {name: FAIRVERSE_CACHE_DIR, value: /fetched/cache}
      - {name: FAIRVERSE_DRAIN_DELAY, value: '5'}
      - {name: FAIRVERSE_GRPC_PORT, value: '50053'}
      - {name: FAIRVERSE_HOST, value: 0.0.0.0}
      ports:
      - {name: styletransfer, containerPort: 50053}
      startupProbe:
        grpc: {port: 50053}
        periodSeconds: 2
        failureThreshold: 60
      livenessProbe:
        grpc: {port: 50053}
        timeoutSeconds: 5
      readinessProbe:
        grpc: {port: 50053, service: fairverse.v1.StyleTransferService}
        periodSeconds: 3
        timeoutSeconds: 3
      resources:
        limits: {cpu: '2', memory: 1536Mi}
        requests: {cpu: '1', memory: 512Mi}
      volumeMounts:
      - {name: tmp, mountPath: /tmp}
      - {name: fetched, mountPath: /fetched}
      securityContext:
        allowPrivilegeEscalation: false
        readOnlyRootFilesystem: true
        capabilities:
          drop: [ALL]
    - name: retrieval
      image: fairverse-retrieval:0.4.0
      args: [serve, --service=retrieval]
      env:
      - {name: FAIRVERSE_ALLOW_PUBLIC, value: 'true'}
      - {name: FAIRVERSE_BUNDLE, value: /fetched/bundle}
      - {name: FAIRVERSE_CACHE_DIR, value: /fetched/cache}
      - {name: FAIRVERSE_DRAIN_DELAY, value: '5'}
      - {name: FAIRVERSE_GRPC_PORT, value: '50054'}
      - {name: FAIRVERSE_HOST, value: 0.0.0.0}
      ports:
      - {name: retrieval, containerPort: 50054}
      startupProbe:
        grpc: {port: 50054}
        periodSeconds: 2
        failureThreshold: 60
      livenessProbe:
        grpc: {port: 50054}
        timeoutSeconds: 5
      readinessProbe:
        grpc: {port: 50054, service: fairverse.v1.RetrievalService}
        periodSeconds: 3
        timeoutSeconds: 3
      resources:
        limits: {cpu: '2', memory: 1536Mi}
        requests: {cpu: '1', memory: 512Mi}
      volumeMounts:
      - {name: tmp, mountPath: /tmp}
      - {name: fetched, mountPath: /fetched}
      securityContext:
        allowPrivilegeEscalation: false
        readOnlyRootFilesystem: true
        capabilities:
          drop: [ALL]
    - name: generator
      image: fairverse-generator:0.4.0
      args: [serve, --service=generator]
      env:
      - {name: FAIRVERSE_ALLOW_PUBLIC, value: 'true'}
      - {name: FAIRVERSE_BUNDLE, value: /fetched/bundle}
      - {name: FAIRVERSE_CACHE_DIR, value: /fetched/cache}
      - {name: FAIRVERSE_DRAIN_DELAY, value: '5'}
      - {name: FAIRVERSE_GRPC_PORT, value: '50055'}
      - {name: FAIRVERSE_HOST, value: 0.0.0.0}
      - name: FAIRVERSE_GENERATOR_API_KEY
        valueFrom:
          secretKeyRef: {name: fairverse-generator, key: api-key, optional: true}
      ports:
      - {name: generator, containerPort: 50055}
      startupProbe:
        grpc: {port: 50055}
        periodSeconds: 2
        failureThreshold: 60
      livenessProbe:
        grpc: {port: 50055}
        timeoutSeconds: 5
      readinessProbe:
        grpc: {port: 50055, service: fairverse.v1.GeneratorService}
        periodSeconds: 3
        timeoutSeconds: 3
      resources:
        limits: {cpu: '4', memory: 2Gi}
        requests: {cpu: '2', memory: 1Gi}
      volumeMounts:
      - {name: tmp, mountPath: /tmp}
      - {name: fetched, mountPath: /fetched}
      securityContext:
        allowPrivilegeEscalation: false
        readOnlyRootFilesystem: true
        capabilities:
          drop: [ALL]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: fairverse-gateway}
rules:
- apiGroups: ['']
  resources: [configmaps]
  resourceNames: [fairverse-rollout]
  verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: fairverse-rollout}
rules:
- apiGroups: ['']
  resources: [configmaps]
  resourceNames: [fairverse-rollout]
  verbs: [get, patch]
- apiGroups: ['']
  resources: [podtemplates]
  resourceNames: [fairverse-candidate]
  verbs: [get]
- apiGroups: [apps]
  resources: [deployments]
  verbs: [list, create]
- apiGroups: [apps]
  resources: [deployments]
  resourceNames: [fairverse-candidate]
  verbs: [get, delete]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: fairverse-gateway}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: fairverse-gateway}
subjects:
- {kind: ServiceAccount, name: fairverse-gateway}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: fairverse-rollout}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: fairverse-rollout}
subjects:
- {kind: ServiceAccount, name: fairverse-rollout}
---
apiVersion: v1
kind: Service
metadata: {name: fairverse}
spec:
  selector: {app.kubernetes.io/name: gateway}
  ports:
  - {name: http, port: 8080}
---
apiVersion: v1
kind: Service
metadata:
  name: fairverse-candidate
  labels: {app.kubernetes.io/name: candidate, app.kubernetes.io/component: gateway}
spec:
  clusterIP: None
  selector: {app.kubernetes.io/name: candidate}
  ports:
  - {name: http, port: 8080}
  - {name: grpc, port: 50051}
---
apiVersion: v1
kind: Service
metadata:
  name: fairverse-gateway
  labels: {app.kubernetes.io/component: gateway, app.kubernetes.io/name: gateway}
spec:
  clusterIP: None
  selector: {app.kubernetes.io/name: gateway}
  ports:
  - {name: http, port: 8080}
  - {name: grpc, port: 50051}
---
apiVersion: v1
kind: Service
metadata:
  name: fairverse-generator
  labels: {app.kubernetes.io/component: model, app.kubernetes.io/name: generator}
spec:
  clusterIP: None
  selector: {app.kubernetes.io/component: model, app.kubernetes.io/name: generator}
  ports:
  - {name: grpc, port: 50051}
---
apiVersion: v1
kind: Service
metadata: {name: fairverse-redis}
spec:
  selector: {app.kubernetes.io/name: redis}
  ports:
  - {name: redis, port: 6379}
---
apiVersion: v1
kind: Service
metadata:
  name: fairverse-retrieval-augmented
  labels: {app.kubernetes.io/component: model, app.kubernetes.io/name: retrieval-augmented}
spec:
  clusterIP: None
  selector: {app.kubernetes.io/component: model, app.kubernetes.io/name: retrieval-augmented}
  ports:
  - {name: grpc, port: 50051}
---
apiVersion: v1
kind: Service
metadata:
  name: fairverse-retrieval-baseline
  labels: {app.kubernetes.io/component: model, app.kubernetes.io/name: retrieval-baseline}
spec:
  clusterIP: None
  selector: {app.kubernetes.io/component: model, app.kubernetes.io/name: retrieval-baseline}
  ports:
  - {name: grpc, port: 50051}
---
apiVersion: v1
kind: Service
metadata:
  name: fairverse-sentiment
  labels: {app.kubernetes.io/component: model, app.kubernetes.io/name: sentiment}
spec:
  clusterIP: None
  selector: {app.kubernetes.io/component: model, app.kubernetes.io/name: sentiment}
  ports:
  - {name: grpc, port: 50051}
---
apiVersion: v1
kind: Service
metadata:
  name: fairverse-styletransfer
  labels: {app.kubernetes.io/component: model, app.kubernetes.io/name: styletransfer}
spec:
  clusterIP: None
  selector: {app.kubernetes.io/component: model, app.kubernetes.io/name: styletransfer}
  ports:
  - {name: grpc, port: 50051}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: fairverse-gateway}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: fairverse-rollout}
