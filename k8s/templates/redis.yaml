# A cache, so one replica with no disk will do: the gateways answer without it.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: fairverse-redis
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: redis}
  template:
    metadata:
      labels: {app.kubernetes.io/name: redis}
    spec:
      automountServiceAccountToken: false
      {{- include "fairverse.pod" . | nindent 6 }}
      containers:
        - name: main
          image: {{ .Values.image.redis }}
          {{- include "fairverse.container" . | nindent 10 }}
          args: [--save, "", --maxmemory, 192mb, --maxmemory-policy, allkeys-lru]
          ports:
            - {name: redis, containerPort: 6379}
          readinessProbe:
            tcpSocket: {port: redis}
          resources:
            requests: {cpu: 100m, memory: 256Mi}
            limits: {cpu: 500m, memory: 256Mi}
---
apiVersion: v1
kind: Service
metadata:
  name: fairverse-redis
spec:
  selector: {app.kubernetes.io/name: redis}
  ports:
    - {name: redis, port: 6379}
