{{- if .Values.data.size }}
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
    {{- include "fairverse.pod" . | nindent 4 }}
    containers:
      - name: main
        image: {{ include "fairverse.image" (list $ "operate") }}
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
        {{- include "fairverse.container" . | nindent 8 }}
    volumes:
      - name: data
        persistentVolumeClaim: {claimName: fairverse-data}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: fairverse-data
  annotations: {helm.sh/resource-policy: keep}
spec:
  accessModes: [ReadWriteMany]
  {{- with .Values.data.storageClass }}
  storageClassName: {{ . }}
  {{- end }}
  resources:
    requests: {storage: {{ .Values.data.size }}}
{{- end }}
