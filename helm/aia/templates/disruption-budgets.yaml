{{- range $name, $_ := .Values.services }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {{- include "aia.metadata" (list $ $name) | nindent 2 }}
spec:
  maxUnavailable: 1
  # An outage of Kafka or MongoDB makes every pod unready, and must not block a node's drain.
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {{- include "aia.componentSelector" (list $ $name) | nindent 6 }}
{{- end }}
