{{/* Short enough for the longest suffix, "-behavior-judge", to fit in 63 characters. */}}
{{- define "aia.name" -}}
{{- ternary .Release.Name (printf "%s-aia" .Release.Name) (contains "aia" .Release.Name) | trunc 47 | trimSuffix "-" -}}
{{- end }}

{{- define "aia.selector" -}}
app.kubernetes.io/name: aia
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "aia.labels" -}}
{{ include "aia.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}

{{/* The next two take (list $ COMPONENT). */}}
{{- define "aia.componentSelector" -}}
{{ include "aia.selector" (first .) }}
app.kubernetes.io/component: {{ last . }}
{{- end }}

{{- define "aia.metadata" -}}
name: {{ include "aia.name" (first .) }}-{{ last . }}
namespace: {{ (first .).Release.Namespace | quote }}
labels:
  {{- include "aia.labels" (first .) | nindent 2 }}
  app.kubernetes.io/component: {{ last . }}
{{- end }}

{{- define "aia.port" -}}
{{ eq . "gateway" | ternary 8080 8000 }}
{{- end }}
