{{- range $name, $_ := .Values.services }}
---
apiVersion: v1
kind: Service
metadata: {{- include "aia.metadata" (list $ $name) | nindent 2 }}
spec:
  {{- if ne $name "gateway" }}
  # Only Prometheus looks these up, and it wants every pod.
  clusterIP: None
  {{- end }}
  selector: {{- include "aia.componentSelector" (list $ $name) | nindent 4 }}
  ports:
    - {name: http, port: {{ include "aia.port" $name }}, targetPort: http}
{{- end }}
