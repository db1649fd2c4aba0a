apiVersion: v1
kind: ConfigMap
metadata: {{- include "aia.metadata" (list $ "gateway") | nindent 2 }}
data:
  gateway.yaml: {{ toYaml .Values.config | quote }}
