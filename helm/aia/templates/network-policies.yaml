{{- define "aia.egressRule" -}}
- ports:
    {{- range .ports }}
    - {port: {{ . }}, protocol: TCP}
    {{- end }}
  {{- with .to }}
  to: {{- toYaml . | nindent 4 }}
  {{- end }}
{{- end }}

{{- $policy := .Values.networkPolicy }}
{{- if $policy.enabled }}
{{- $kafkaPorts := toStrings $policy.kafka.ports }}
{{- range splitList "," .Values.kafka.bootstrapServers }}
  {{- $kafkaPorts = append $kafkaPorts (splitList ":" . | last | trim) }}
{{- end }}
{{- range $name := append (keys .Values.services | sortAlpha) "setup" }}
{{- $callers := $policy.metricsFrom }}
{{- if eq $name "gateway" }}
  {{- $callers = concat $callers $policy.gatewayFrom }}
{{- end }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {{- include "aia.metadata" (list $ $name) | nindent 2 }}
spec:
  podSelector:
    matchLabels: {{- include "aia.componentSelector" (list $ $name) | nindent 6 }}
  policyTypes: [Ingress, Egress]
  {{- /* A rule with no peers would admit everyone, and one with no ports would open them all. */}}
  {{- if and $callers (ne $name "setup") }}
  ingress:
    - from: {{- toYaml $callers | nindent 8 }}
      ports:
        - {port: {{ include "aia.port" $name }}, protocol: TCP}
  {{- end }}
  egress:
    - ports:
        - {port: 53, protocol: UDP}
        - {port: 53, protocol: TCP}
    {{- include "aia.egressRule" $policy.mongo | nindent 4 }}
    {{- if ne $name "gateway" }}
    {{- include "aia.egressRule" (dict "to" $policy.kafka.to "ports" (uniq $kafkaPorts)) | nindent 4 }}
    {{- end }}
    {{- if and $policy.endpoints.ports (not (has $name (list "gateway" "interpreter" "setup"))) }}
    {{- include "aia.egressRule" $policy.endpoints | nindent 4 }}
    {{- end }}
{{- end }}
{{- end }}
