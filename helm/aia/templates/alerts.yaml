{{- if .Values.alerts.enabled }}
{{- $rules := .Files.Get "files/alerts.yml" | fromYaml }}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  {{- include "aia.metadata" (list $ "alerts") | nindent 2 }}
    {{- with .Values.alerts.labels }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
spec:
  groups: {{- required "files/alerts.yml must be a link to infra/prometheus/alerts.yml." $rules.groups | toYaml | nindent 4 }}
{{- end }}
