{{- range $name, $service := .Values.services }}
---
apiVersion: apps/v1
kind: Deployment
metadata: {{- include "aia.metadata" (list $ $name) | nindent 2 }}
spec:
  {{- if not (and $.Values.autoscaling.enabled (has $name $.Values.autoscaling.services)) }}
  replicas: {{ $service.replicas }}
  {{- end }}
  strategy:
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
  selector:
    matchLabels: {{- include "aia.componentSelector" (list $ $name) | nindent 6 }}
  template: {{- include "aia.pod" (list $ $name) | nindent 4 }}
{{- end }}
