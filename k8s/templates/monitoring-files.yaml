{{- if .Values.monitoring.enabled }}
{{- $files := dict "prometheus" "{prometheus,rules,alerts}.yml" "grafana" "{datasources,providers}.yml" "dashboards" "dashboards/*.json" }}
{{- range $name, $pattern := $files }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: fairverse-{{ $name }}
data:
  {{- ($.Files.Glob (printf "monitoring/%s" $pattern)).AsConfig | nindent 2 }}
{{- end }}
{{- end }}
