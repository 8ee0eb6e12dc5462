{{- if .Values.monitoring.operator }}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: fairverse
  labels: {{ toJson .Values.monitoring.labels }}
spec:
  selector:
    matchLabels: {app.kubernetes.io/component: gateway}
  endpoints:
    - port: http
      interval: 15s
      relabelings:
        - {action: replace, targetLabel: job, replacement: fairverse}
---
{{- /* One Prometheus may hold several installs, so each rule reads and writes this namespace alone. */}}
{{- $groups := list }}
{{- range list "rules" "alerts" }}
{{- $groups = concat $groups ($.Files.Get (printf "monitoring/%s.yml" .) | fromYaml).groups }}
{{- end }}
{{- $scoped := printf "${1}{namespace=%q}" .Release.Namespace }}
{{- range $groups }}
{{- range .rules }}
{{- $_ := set . "expr" (regexReplaceAll `(fairverse_[\w:]+|\bup\b)` .expr $scoped | replace "}{" ", ") }}
{{- $_ := set . "labels" (merge (dict "namespace" $.Release.Namespace) (.labels | default dict)) }}
{{- end }}
{{- end }}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: fairverse
  labels: {{ toJson .Values.monitoring.labels }}
spec:
  groups: {{ toYaml $groups | nindent 4 }}
{{- end }}
