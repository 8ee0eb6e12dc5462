{{- if .Values.rollout.start }}
{{- $spec := include "fairverse.rollout" (list $ (prepend .Values.rollout.args "start")) }}
apiVersion: batch/v1
kind: Job
metadata:
  {{- /* A Job cannot be changed, so other flags make another. */}}
  name: fairverse-rollout{{ if .Values.rollout.args }}-{{ sha256sum $spec | trunc 8 }}{{ end }}
spec:
  {{- $spec | nindent 2 }}
{{- end }}
{{- if .Values.rollout.argo }}
{{- $args := list "check" "--gateway={{args.stable}}" "--candidate={{args.canary}}" "--step-seconds={{args.seconds}}" }}
---
apiVersion: argoproj.io/v1alpha1
kind: AnalysisTemplate
metadata:
  name: fairverse-bias
spec:
  args:
    - {name: stable}
    - {name: canary}
    - {name: seconds, value: "600"}
  metrics:
    - name: no-group-is-worse-off
      provider:
        job:
          spec:
            {{- include "fairverse.rollout" (list $ $args) | nindent 12 }}
{{- end }}
