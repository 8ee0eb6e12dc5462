# `fairverse augment --kubernetes` makes its Jobs from this, and adds the arguments.
apiVersion: v1
kind: PodTemplate
metadata:
  name: fairverse-augment
template:
  metadata:
    labels: {app.kubernetes.io/name: augment}
  spec:
    restartPolicy: Never
    automountServiceAccountToken: false
    enableServiceLinks: false
    securityContext:
      runAsNonRoot: true
      runAsUser: 10001
      fsGroup: 10001
      seccompProfile: {type: RuntimeDefault}
    containers:
      - name: main
        image: fairverse-operate:0.4.0
        workingDir: /data
        env:
          - {name: FAIRVERSE_GATEWAY, value: "fairverse-gateway:50051"}
          - name: FAIRVERSE_API_KEY
            valueFrom:
              secretKeyRef: {name: fairverse-client, key: api-key, optional: true}
        volumeMounts:
          - {name: data, mountPath: /data}
        resources:
          requests: {cpu: 200m, memory: 256Mi}
          limits: {cpu: "1", memory: 1Gi}
        securityContext:
          allowPrivilegeEscalation: false
          readOnlyRootFilesystem: true
          capabilities: {drop: [ALL]}
    volumes:
      - name: data
        persistentVolumeClaim: {claimName: fairverse-data}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: fairverse-data
spec:
  accessModes: [ReadWriteMany]
  resources:
    requests: {storage: 20Gi}
