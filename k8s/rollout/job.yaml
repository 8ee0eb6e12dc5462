# Written from the chart by `make manifests`. Change k8s/templates, and not this file.
apiVersion: batch/v1
kind: Job
metadata: {name: fairverse-rollout}
spec:
  backoffLimit: 20
  podFailurePolicy:
    rules:
    - action: FailJob
      onExitCodes:
        operator: In
        values: [1]
  template:
    metadata:
      labels: {app.kubernetes.io/name: rollout}
    spec:
      restartPolicy: Never
      serviceAccountName: fairverse-rollout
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
        args: [rollout, start]
        env:
        - {name: FAIRVERSE_GATEWAY, value: 'fairverse-gateway:50051'}
        - {name: FAIRVERSE_CANDIDATE, value: 'fairverse-candidate:50051'}
        - {name: FAIRVERSE_PROMETHEUS, value: 'http://fairverse-prometheus:9090'}
        - name: FAIRVERSE_NAMESPACE
          valueFrom:
            fieldRef: {fieldPath: metadata.namespace}
        - name: FAIRVERSE_API_KEY
          valueFrom:
            secretKeyRef: {name: fairverse-client, key: api-key, optional: true}
        resources:
          requests: {cpu: 100m, memory: 256Mi}
          limits: {cpu: 500m, memory: 512Mi}
        securityContext:
          allowPrivilegeEscalation: false
          readOnlyRootFilesystem: true
          capabilities:
            drop: [ALL]
