# Written from the chart by `make manifests`. Change k8s/templates, and not this file.
apiVersion: apps/v1
kind: Deployment
metadata: {name: fairverse-grafana}
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: grafana}
  template:
    metadata:
      labels: {app.kubernetes.io/name: grafana}
      annotations: {fairverse/config: 40dbb9ab583f8187}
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
        image: grafana/grafana:11.6.0
        securityContext:
          allowPrivilegeEscalation: false
          readOnlyRootFilesystem: true
          capabilities:
            drop: [ALL]
        env:
        - {name: GF_AUTH_ANONYMOUS_ENABLED, value: 'true'}
        - {name: GF_SECURITY_DISABLE_INITIAL_ADMIN_CREATION, value: 'true'}
        ports:
        - {name: http, containerPort: 3000}
        readinessProbe:
          httpGet: {path: /api/health, port: http}
        resources:
          requests: {cpu: 100m, memory: 256Mi}
          limits: {cpu: '1', memory: 512Mi}
        volumeMounts:
        - {name: config, mountPath: /etc/grafana/provisioning/datasources/fairverse.yml, subPath: datasources.yml}
        - {name: config, mountPath: /etc/grafana/provisioning/dashboards/fairverse.yml, subPath: providers.yml}
        - {name: dashboards, mountPath: /etc/fairverse/dashboards}
        - {name: data, mountPath: /var/lib/grafana}
        - {name: tmp, mountPath: /tmp}
      volumes:
      - name: config
        configMap: {name: fairverse-grafana}
      - name: dashboards
        configMap: {name: fairverse-dashboards}
      - name: data
        emptyDir: {}
      - name: tmp
        emptyDir: {}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: fairverse-prometheus}
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: prometheus}
  strategy: {type: Recreate}
  template:
    metadata:
      labels: {app.kubernetes.io/name: prometheus}
      annotations: {fairverse/config: 3306540e342e4b2d}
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
        image: prom/prometheus:v2.55.1
        securityContext:
          allowPrivilegeEscalation: false
          readOnlyRootFilesystem: true
          capabilities:
            drop: [ALL]
        ports:
        - {name: http, containerPort: 9090}
        readinessProbe:
          httpGet: {path: /-/ready, port: http}
        resources:
          requests: {cpu: 200m, memory: 512Mi}
          limits: {cpu: '1', memory: 1Gi}
        volumeMounts:
        - {name: config, mountPath: /etc/prometheus}
        - {name: data, mountPath: /prometheus}
      volumes:
      - name: config
        configMap: {name: fairverse-prometheus}
      - name: data
        persistentVolumeClaim: {claimName: fairverse-prometheus}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: prometheus}
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: prometheus}
  policyTypes: [Ingress]
  ingress:
  - from:
    - podSelector:
        matchExpressions:
        - key: app.kubernetes.io/name
          operator: In
          values: [grafana, rollout]
    ports:
    - {port: 9090}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: fairverse-prometheus}
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests: {storage: 10Gi}
---
apiVersion: v1
kind: Service
metadata: {name: fairverse-prometheus}
spec:
  selector: {app.kubernetes.io/name: prometheus}
  ports:
  - {name: http, port: 9090}
