{{- if .Values.dashboards.enabled }}
{{- $files := .Files.Glob "files/dashboards/*.json" }}
{{- if not $files }}
  {{- fail "files/dashboards must be a link to infra/grafana/dashboards." }}
{{- end }}
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "aia.metadata" (list $ "dashboards") | nindent 2 }}
    {{- with .Values.dashboards.labels }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
data:
  {{- range $path, $_ := $files }}
  {{- /* The sidecar puts the files of all ConfigMaps in one folder. */}}
  aia-{{ base $path }}: {{ $.Files.Get $path | toJson }}
  {{- end }}
{{- end }}
